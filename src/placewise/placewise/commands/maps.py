"""`placewise map build` and `placewise map info`."""

from argparse import Namespace

import numpy as np

from placewise_core.inference.identity import TRUNK_ID
from placewise_core.inference.perception import Perception
from placewise_core.recordings import open_recording
from placewise_core.storage import check_writable
from sbow_localizer.keyframe_map import KeyframeMap
from sbow_localizer.mapping import build_map


def build(options: Namespace) -> None:
    check_writable(options.output)
    recordings = [open_recording(path, options.image_topic) for path in options.recordings]
    options.output.parent.mkdir(parents=True, exist_ok=True)
    keyframe_map = build_map(
        recordings, Perception(device=options.device), not options.no_pictures, options.output.parent
    )
    keyframe_map.save(options.output)
    print(f"{options.output}: {_summary(keyframe_map)}")


def info(options: Namespace) -> None:
    keyframe_map = KeyframeMap.load(options.map)
    print(f"{options.map}: {_summary(keyframe_map)}")
    for name, count in zip(keyframe_map.recordings, np.bincount(keyframe_map.sources), strict=True):
        print(f"recording: {name}, {count} keyframes")
    print(f"words: {len(keyframe_map.vocabulary.words)}")
    print(f"calibration: {'yes' if keyframe_map.camera else 'no'}")
    print(f"pictures: {len(keyframe_map.pictures) / 1e6:.1f} MB of {options.map.stat().st_size / 1e6:.1f} MB")
    print(f"trunk: {TRUNK_ID}")


def _summary(keyframe_map: KeyframeMap) -> str:
    if not keyframe_map.is_metric:
        return f"route map of {len(keyframe_map)} keyframes; without poses, x is the keyframe's number"
    width, depth = np.ptp(keyframe_map.poses[:, :2], axis=0)
    return f"metric map of {len(keyframe_map)} keyframes over {width:.1f} x {depth:.1f} m"
