"""Sizes and rates beyond which input is refused. Each is far above real use."""

MAX_PIXELS = 8192 * 8192
MAX_FRAME_RATE = 1000.0  # frames a second
MAX_KEYFRAMES = 1_000_000
