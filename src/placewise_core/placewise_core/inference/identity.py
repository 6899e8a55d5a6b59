"""What defines the trunks. Maps and models record an identity; changing anything here needs a new one."""

from typing import NamedTuple


class Weights(NamedTuple):
    name: str  # on Hugging Face
    revision: str
    digest: str  # of the values at half precision, so that any faithful copy passes
    folder_variable: str


WEIGHTS = Weights(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "15a5e8a5b9c7a0c4",
    "PLACEWISE_TRUNK_FOLDER",
)
FAST_WEIGHTS = Weights(
    "timm/mobilenetv3_large_100.ra_in1k",
    "96f46a1c52932f27492dff66c72378eb99b443a7",
    "ff9586ccbc74baa1",
    "PLACEWISE_FAST_TRUNK_FOLDER",
)

INPUT_WIDTH, INPUT_HEIGHT = 448, 336  # the transformer sees half of this, the pole head all of it
GRID_COLUMNS, GRID_ROWS = 16, 12
FAST_WIDTH, FAST_HEIGHT = 16 * GRID_COLUMNS, 16 * GRID_ROWS
EDGE_WIDTH, EDGE_HEIGHT = 320, 240  # of the localizer's edge maps
CHANNELS = 384
BLOCKS = 12
LOCAL_BLOCK = 8

TRUNK_ID = f"dinov2-small/{GRID_COLUMNS}x{GRID_ROWS}/local{LOCAL_BLOCK}/scene{BLOCKS}"
FAST_TRUNK_ID = f"mobilenetv3-large/{GRID_COLUMNS}x{GRID_ROWS}"


def input_sizes(local_trunk: str, has_heads: bool) -> list[tuple[int, int]]:
    """The width and height of each picture that the network takes: for the local features, then for heads."""
    whole, half = (INPUT_WIDTH, INPUT_HEIGHT), (INPUT_WIDTH // 2, INPUT_HEIGHT // 2)
    if local_trunk == FAST_TRUNK_ID:
        return [(FAST_WIDTH, FAST_HEIGHT)] + [half, whole] * has_heads
    return [half] + [whole] * has_heads


def trunk_of(preset: str | None) -> str:
    """The one that gives the localizer its features. The heads always sit on DINOv2."""
    return FAST_TRUNK_ID if preset == "fast" else TRUNK_ID
