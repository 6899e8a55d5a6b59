"""What defines the trunk. Maps and models record TRUNK_ID; changing anything here needs a new one."""

HUB_NAME = "facebook/dinov2-small"
HUB_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
WEIGHTS_DIGEST = "15a5e8a5b9c7a0c4"  # of the values at half precision, so that any faithful copy passes

INPUT_WIDTH, INPUT_HEIGHT = 448, 336  # the transformer sees half of this, the pole head all of it
GRID_COLUMNS, GRID_ROWS = 16, 12
CHANNELS = 384
BLOCKS = 12
LOCAL_BLOCK = 8

TRUNK_ID = f"dinov2-small/{GRID_COLUMNS}x{GRID_ROWS}/local{LOCAL_BLOCK}/scene{BLOCKS}"
