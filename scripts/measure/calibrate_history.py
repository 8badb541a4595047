#!/usr/bin/env python3
"""Measures how often `bench history` is right on a folder of real runs of one unchanged build.

It replays them as nights, in shuffled orders: as they are, and with one series' times scaled up
from some night on. It exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import Any

EARLIER_RUNS, LASTING_NIGHTS = 10, 20

Run = dict[str, Any]


def read_run(file: Path) -> Run:
    run: Run = json.loads(file.read_text())
    run["results"] = [row | {"samples": []} for row in run["results"] if row["seconds"]]
    return run


def slowed(run: Run, series: int, factor: float) -> Run:
    rows = [dict(row) for row in run["results"]]
    for name in ("seconds", "seconds_low", "seconds_high"):
        rows[series][name] *= factor
    if rows[series]["peak_fraction"]:
        rows[series]["peak_fraction"] /= factor
    return run | {"results": rows}


def red_series(bench: Path, runs: list[Run], nights: range | list[int]) -> list[list[Run]]:
    """For each of those nights, the series that the gate calls slower."""
    red = []
    with tempfile.TemporaryDirectory() as folder:
        for night, run in enumerate(runs[: max(nights) + 1]):
            name = f"{date(2026, 1, 1) + timedelta(night)}T02:00:00Z"
            Path(folder, name).mkdir()
            Path(folder, name, "run.json").write_text(json.dumps(run | {"started": name}))
            if night in nights:
                command = [str(bench), "history", folder, "--format", "json"]
                judged = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
                red.append([each for each in judged["series"] if each["verdict"] == "slower"])
    return red


def is_found(
    bench: Path, runs: list[Run], first: int, factor: float, ages: list[int]
) -> list[bool]:
    series = random.randrange(len(runs[0]["results"]))
    row = runs[0]["results"][series]
    planted = runs[:first] + [slowed(run, series, factor) for run in runs[first:]]
    return [
        any(all(each[part] == row[part] for part in ("case", "threads", "backend")) for each in red)
        for red in red_series(bench, planted, [first + age for age in ages])
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder, such as build/conda")
    parser.add_argument("runs", type=Path, help="a folder of at least 31 runs")
    parser.add_argument("--orders", type=int, default=100)
    arguments = parser.parse_args()
    bench = arguments.build / "bin/bench"
    runs = [read_run(file) for file in sorted(arguments.runs.glob("*/run.json"))]
    if len(runs) <= EARLIER_RUNS + LASTING_NIGHTS:
        parser.error(f"{arguments.runs} has only {len(runs)} runs")
    random.seed(0)
    hits: Counter[str] = Counter()
    trials: Counter[str] = Counter()

    def count(name: str, hit: bool) -> None:
        hits[name] += hit
        trials[name] += 1

    for order in range(arguments.orders):
        random.shuffle(runs)
        if order % 4 == 0:
            for red in red_series(bench, runs, range(EARLIER_RUNS, len(runs))):
                count("nights without a false alarm", not red)
        first = random.randrange(EARLIER_RUNS, len(runs) - LASTING_NIGHTS)
        at_once, later = is_found(bench, runs, first, 1.5, [0, LASTING_NIGHTS])
        is_busy = any(finding["id"] == "busy-machine" for finding in runs[first]["findings"])
        count("50% found on its first night", at_once)
        count(f"50% found on a first night that was {'busy' if is_busy else 'calm'}", at_once)
        count("50% red after 20 nights", later)
        *early, later = is_found(bench, runs, first, 1.2, [*range(5), LASTING_NIGHTS])
        count("20% found within five nights", any(early))
        count("20% red after 20 nights", later)
    missed = False
    for name in sorted(trials):
        target = 0.96 if "false alarm" in name else 0 if "that was" in name else 0.9
        is_met = hits[name] >= target * trials[name]
        print(f"{name}: {hits[name]} of {trials[name]}{'' if is_met else '  MISSED'}")
        missed |= not is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
