#!/usr/bin/env python3
"""Measures the CPU back ends on each kind of work, and prints the figures as a Markdown table.

Run scripts/test first. Every figure comes from the paired rounds of one `bench run`. Each row
has a named case, and the range over other shapes of its kind.
"""

import argparse
from pathlib import Path

from measure.paired_runs import Bench
from measure.performance_sections import SECTIONS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--section", action="append", choices=list(SECTIONS), help="default: all")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build/conda")
    parser.add_argument("--pytorch", default="", metavar="ENV", help="default: that of python3")
    parser.add_argument("--mkl", default="mkl", metavar="BACKEND", help="such as blas@FILE")
    parser.add_argument(
        "--time", type=float, default=1, metavar="SECONDS", help="for a case; large ones get more"
    )
    options = parser.parse_args()
    if not (options.build / "bin/bench").exists():
        parser.error(f"{options.build} has no build: run scripts/test, or name one with --build")
    bench = Bench(options.build, options.pytorch, options.mkl, options.time)
    print("| Work | Measure | Measured | Three other shapes |\n|---|---|---|---|")
    for name in options.section or SECTIONS:
        SECTIONS[name](bench)


if __name__ == "__main__":
    main()
