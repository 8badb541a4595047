#!/usr/bin/env python3
"""Measures how the time, memory and open files of a run grow with its number of small cases."""

import argparse
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path


def measure(bench: str, backend: str, cases: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jobs = folder / "jobs"
        jobs.mkdir()
        shapes = folder / "cases.txt"
        shapes.write_text(
            "".join(
                f"gemm:m={8 + i % 20},n={8 + i // 20 % 10},k={8 + i // 200}\n" for i in range(cases)
            )
        )
        command = [bench, "--backend", backend, "--shapes", shapes, "--time", "0.001"]
        began = time.monotonic()
        run = subprocess.Popen(
            [*command, "--threads", "1", "--out", folder / "run"],
            env={**os.environ, "TMPDIR": str(jobs)},
            stdout=subprocess.DEVNULL,
        )
        descriptors = 0
        while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
            with suppress(OSError):
                descriptors = max(descriptors, len(list(Path(f"/proc/{run.pid}/fd").iterdir())))
            with suppress(OSError, IndexError):
                status = Path(f"/proc/{run.pid}/status").read_text()
                kibibytes = int(status.split("VmHWM:")[1].split()[0])
            time.sleep(0.002 if (folder / "run/run.json").exists() else 0.05)
        if ended[1] != 0:
            raise SystemExit(f"bench ended with status {ended[1]}")
        return (
            f"{cases} cases: {time.monotonic() - began:.1f} s, {kibibytes / 1024:.0f} MiB, "
            f"at most {descriptors} descriptors, {len(list(jobs.iterdir()))} files left"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", help="the program")
    parser.add_argument("--backend", default="eigen-generic")
    parser.add_argument("--cases", type=int, nargs="+", default=[200, 2000])
    arguments = parser.parse_args()
    for cases in arguments.cases:
        print(measure(arguments.bench, arguments.backend, cases), flush=True)


if __name__ == "__main__":
    main()
