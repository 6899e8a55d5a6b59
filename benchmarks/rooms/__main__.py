"""The room model's figures.

./run python benchmarks/rooms DATA [--only PART...] [--cache FOLDER]
"""

import argparse
import tempfile
from pathlib import Path

import normalizations
import training_time
import unseen_homes

PARTS = {
    "unseen": unseen_homes.without_nyu,
    "shipped": unseen_homes.cross_validated,
    "normalizations": normalizations.table,
    "time": training_time.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cache", type=Path, help="keeps features for later runs")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch, options.cache = Path(scratch), options.cache or Path(scratch)
        for part in options.only:
            PARTS[part](options)


if __name__ == "__main__":
    main()
