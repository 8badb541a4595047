#!/usr/bin/env python3
"""gpu_table.py FOLDER: the GPU's times in gpu-check's runs, as a table for the manual."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]
OWN = ("cuda", "cuda-graph")


def key_of(record: Record) -> tuple[str, int, int]:
    return record["case"], record["threads"], record.get("ranks", 1)


def duration(seconds: float) -> str:
    unit, name = (1, "s") if seconds >= 1 else (1e-3, "ms") if seconds >= 1e-3 else (1e-6, "µs")
    return f"{seconds / unit:.3g} {name}"


def against_pytorch(run: Record, row: Record) -> str:
    """From paired rounds, so only for the run's baseline."""
    peers = [
        it
        for it in run.get("comparisons", [])
        if key_of(it) == key_of(row)
        and it["baseline"] == row["backend"]
        and it["candidate"].startswith("torch")
        and it.get("speedup")
    ]
    if not peers:
        return ""
    best = max(peers, key=lambda it: float(it["speedup"]))
    ratio, low, high = (1 / best[it] for it in ("speedup", "speedup_high", "speedup_low"))
    return f"{ratio:.2f}x ({low:.2f} to {high:.2f}) `{best['candidate'].partition('+')[0]}`"


def table_lines(run: Record) -> list[str]:
    lines = []
    for row in run["results"] + run.get("other_precisions", []):
        if row["backend"].partition("+")[0] not in OWN or row["status"] == "skipped":
            continue
        cells = [
            f"`{row['case']}`" + (f" on {row['ranks']} ranks" if row.get("ranks", 1) > 1 else ""),
            f"`{row['backend']}`",
            duration(row["seconds"]) if row["seconds"] else row["status"],
            f"{row['peak_fraction']:.0%}" if row.get("peak_fraction") else "",
            against_pytorch(run, row),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def main(folder: Path) -> None:
    files = sorted(folder.glob("*.json"), key=lambda it: it.stat().st_mtime)
    runs = [json.loads(it.read_text(encoding="utf-8")) for it in files]
    runs = [it for it in runs if it.get("kind") == "run" and table_lines(it)]
    if not runs:
        print("No row has run on the GPU.")
        return
    machines = {
        ", ".join(
            [it["details"]["device"], *(f"{of['name']} {of['version']}" for of in it["libraries"])]
        )
        for run in runs
        for it in run["environment"]["backends"]
        if "device" in it["details"]
    }
    print(*sorted(machines), "", sep="\n")
    print("| Case | Back end | Time | Of the peak | Speed against the faster PyTorch |")
    print("|---|---|---|---|---|")
    for run in runs:
        print(*table_lines(run), sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
