"""Recognizes camera topics that carry a video stream instead of single images."""

import re

VIDEO_TYPES = {
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
    "foxglove_msgs/msg/CompressedVideo",
    "theora_image_transport/msg/Packet",
}
CODECS = {
    "H.264": rb"[hx]\.?264|\bavc",
    "H.265": rb"[hx]\.?265|hevc",
    "AV1": rb"\bav1|aom-av1|svtav1",
    "VP9": rb"vp9",
    "VP8": rb"vp8|libvpx",
    "Theora": rb"theora",
}
START_CODE = re.compile(rb"\x00{2,3}\x01")  # of H.264 and H.265
NAMED_WITHIN = 200  # bytes from either end of a serialized message


def video_codec(label: str, data: bytes) -> str | None:
    """From a message's format or type, or else from its bytes."""
    for text in (label.encode(), data[:NAMED_WITHIN], data[-NAMED_WITHIN:]):
        for codec, pattern in CODECS.items():
            if re.search(pattern, text, re.IGNORECASE):
                return codec
    return "H.264 or H.265" if START_CODE.match(data) else None


def video_remedy(codec: str) -> str:
    return (
        f"the images are {codec} video, which Placewise does not decode; have the camera publish raw or JPEG "
        "images, or decode the video with `ros2 run image_transport republish` and the codec's plugin"
    )
