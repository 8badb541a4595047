#!/usr/bin/env python3
"""Measures `bench report` over a year of nightly copies of a saved run, and over ten years."""

import argparse
import datetime
import json
import os
import tempfile
import time
from pathlib import Path


def save_nights(run_file: Path, nights: int, folder: Path) -> None:
    run = json.loads(run_file.read_text())
    for night in range(nights):
        day = datetime.date(2026, 1, 1) + datetime.timedelta(days=night)
        run["id"] = run["started"] = f"{day}T02:00:00Z"
        run["environment"]["kernel"] = f"6.{night // 30}"
        (folder / str(day)).mkdir()
        (folder / str(day) / "run.json").write_text(json.dumps(run, indent=1))


def measure(command: list[str]) -> str:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status != 0:
        raise SystemExit(f"failed: {command}")
    return f"{time.perf_counter() - start:6.2f} s {usage.ru_maxrss / 1024:6.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", help="the built program")
    parser.add_argument("run", type=Path, help="a run.json")
    parser.add_argument("--nights", type=int, nargs="+", default=[365, 3650])
    parser.add_argument("--formats", nargs="+", default=["html", "csv", "json", "prometheus"])
    options = parser.parse_args()
    for nights in options.nights:
        with tempfile.TemporaryDirectory() as folder:
            save_nights(options.run, nights, Path(folder))
            for name in options.formats:
                output = ["--format", name, "--output", f"{folder}/output"]
                cost = measure([options.bench, "report", folder, *output])
                print(f"{nights:5} runs  {name:<11}{cost}", flush=True)


if __name__ == "__main__":
    main()
