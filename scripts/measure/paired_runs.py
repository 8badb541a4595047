"""Runs `bench run`, and reads ratios and shares of the peak from its JSON."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Run:
    saved: dict[str, Any]

    def best_speed(self, case: str, backends: Sequence[str]) -> float:
        """Relative to the run's baseline, which is the one back end that no comparison names."""
        rows = [row for row in self.saved["comparisons"] if row["case"] == case]
        speeds = {rows[0]["baseline"]: 1.0} | {row["candidate"]: row["speedup"] for row in rows}
        return float(max(speeds[backend] for backend in backends))

    def ratio(self, ours: Sequence[str], peers: Sequence[str]) -> Callable[[str], str]:
        return lambda case: f"{self.best_speed(case, ours) / self.best_speed(case, peers):.2f}x"

    def peak(self, backends: Sequence[str]) -> Callable[[str], str]:
        def share(case: str) -> str:
            rows = [row for row in self.saved["results"] if row["case"] == case]
            return f"{max(row['peak_fraction'] for row in rows if row['backend'] in backends):.0%}"

        return share


@dataclass
class Bench:
    build: Path
    pytorch: str
    mkl: str
    seconds: float

    def run(
        self, cases: Sequence[str], backends: Sequence[str], threads: int = 1, longer: int = 1
    ) -> Run:
        command = [str(self.build / "bin/bench"), "run", "--format=json", f"--threads={threads}"]
        command += [f"--case={case}" for case in cases] + [f"--backend={b}" for b in backends]
        with tempfile.TemporaryDirectory() as folder:
            command += [f"--time={longer * self.seconds}", f"--out={folder}/run"]
            done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.returncode)
        run = Run(json.loads(done.stdout))
        for row in run.saved["results"]:
            if row["status"] != "ok":
                sys.exit(f"{row['backend']} has no time for {row['case']}: {row['reason']}")
        return run

    def torch(self, name: str = "torch") -> str:
        return f"{name}@{self.pytorch}" if self.pytorch else name
