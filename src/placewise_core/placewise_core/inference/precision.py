"""Chooses the CPU's arithmetic: the fastest that its instructions make worthwhile."""

import os
from functools import cache
from pathlib import Path

from placewise_core.errors import PlacewiseError

VARIABLE = "PLACEWISE_PRECISION"
INT8, BF16, F32 = PRECISIONS = ("int8", "bf16", "f32")
CPU_INFO = Path("/proc/cpuinfo")


@cache
def instructions() -> set[str]:
    """As Linux names them."""
    return set(CPU_INFO.read_text().split()) if CPU_INFO.exists() else set()


def has_bfloat16() -> bool:
    """OpenVINO would use it even when oneDNN has been limited to older instructions."""
    return "avx512_bf16" in instructions() and "ONEDNN_MAX_CPU_ISA" not in os.environ


def choose_precision(wanted: str | None = None) -> str:
    """The integer path has been measured on x86 alone."""
    best = INT8 if "avx2" in instructions() else F32
    if (precision := wanted or os.environ.get(VARIABLE) or best) not in PRECISIONS:
        raise PlacewiseError(f"{VARIABLE}={precision}: expected one of {', '.join(PRECISIONS)}")
    return precision
