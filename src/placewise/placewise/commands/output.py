"""What commands share: options and tables."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from placewise_core.drafts import replacing
from placewise_core.tables import write_csv


def given(options: Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the user has set."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def print_columns(rows: Sequence[Sequence[object]]) -> None:
    """The first column is aligned left and the others right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *others in cells:
        print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep="  ", flush=True)


def print_summary(options: Namespace, lines: Mapping[str, str]) -> None:
    """Kept apart from a table on standard output."""
    for name, text in lines.items():
        print(f"{name}: {text}", file=sys.stdout if options.csv else sys.stderr)


def write_table(options: Namespace, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if options.csv is None:
        write_csv(sys.stdout, columns, rows)
        return
    with (
        replacing(options.csv) as draft,
        draft.open("w", newline="", encoding="utf-8", errors="replace") as file,
    ):
        write_csv(file, columns, rows)
