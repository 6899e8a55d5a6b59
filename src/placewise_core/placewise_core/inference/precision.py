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
    """As Linux names them, without those that oneDNN has been told to do without."""
    flags = set(CPU_INFO.read_text().split()) if CPU_INFO.exists() else set()
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
    if limit.startswith("AVX2"):
        return flags & {"avx_vnni"} if "VNNI" in limit else set()
    return flags


def has_bfloat16() -> bool:
    return "avx512_bf16" in instructions()


def choose_precision(wanted: str | None = None) -> str:
    """Without dot-product instructions, 8 bits are hardly faster than 32."""
    best = INT8 if instructions() & {"avx512_vnni", "avx_vnni"} else F32
    if (precision := wanted or os.environ.get(VARIABLE) or best) not in PRECISIONS:
        raise PlacewiseError(f"{VARIABLE}={precision}: expected one of {', '.join(PRECISIONS)}")
    return precision
