"""Reads the tables that users supply and writes CSV files that spreadsheets can open safely."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from placewise_core.errors import FileError

SEPARATORS = str.maketrans(',;"', "   ")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise FileError(path, "is not UTF-8 text; save it as UTF-8") from error


def read_numbers(path: Path, text: str, columns: int, may_have_more: bool = False) -> np.ndarray:
    """Rows separated by commas, semicolons or white space. `path` is where the text came from."""
    expected = f"expected rows of {columns} numbers"
    try:
        rows = (
            np.loadtxt(text.translate(SEPARATORS).splitlines(), ndmin=2) if text.strip() else np.zeros((0, 0))
        )
    except ValueError as error:
        raise FileError(path, f"{expected}: {str(error).partition(';')[0]}") from error
    if rows.shape[1] < columns or (rows.shape[1] > columns and not may_have_more):
        raise FileError(path, expected)
    return rows


def write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, str) and value.startswith(FORMULA_STARTS):
        return "'" + value
    return round(value, 6) if isinstance(value, float) else value
