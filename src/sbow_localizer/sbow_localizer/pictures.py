"""Draws a view beside its keyframe, with the corners that match."""

import cv2
import numpy as np

from placewise_core.decoding import decode_bytes
from placewise_core.drawing import draw_poles, with_caption
from placewise_core.frames import Frame
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.tracking.fix import Fix

MATCH_COLOUR, MOST_LINES = (0, 220, 255), 25


def draw_match(frame: Frame, keyframes: Keyframes, fix: Fix) -> np.ndarray:
    picture = draw_poles(frame, ())
    size, summary = picture.shape[1::-1], fix.summary
    with_caption(picture, f"{fix.state}, {summary.reason}, {summary.confidence:.0%}")
    theirs, ours = fix.matches[:, :2], fix.matches[:, 2:]
    if frame.rectifier and len(ours):
        ours = frame.rectifier.to_source(ours)
    starts, ends = ((points * size).round().astype(int).tolist() for points in (ours, np.add(theirs, [1, 0])))
    if stored := keyframes.pictures[fix.keyframe]:
        caption = f"{keyframes.recording(fix.keyframe)}/{keyframes.names[fix.keyframe]}"
        picture = np.hstack([picture, with_caption(cv2.resize(decode_bytes(stored).image, size), caption)])
        for start, end in list(zip(starts, ends, strict=True))[:MOST_LINES]:
            cv2.line(picture, start, end, MATCH_COLOUR, 1, cv2.LINE_AA)
    for point in starts + ends:
        cv2.circle(picture, point, 3, MATCH_COLOUR, 1, cv2.LINE_AA)
    return picture
