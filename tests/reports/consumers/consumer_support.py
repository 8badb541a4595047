"""What the tests with real consumers share. `.ci/run` installs those programs."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ["BENCH_BUILD_DIR"])
RUNS = BUILD / "tests/reports/runs"
# With the members that need counters of energy, or several cores.
STORED = ROOT / "tests/stored/schema-1-sweeps"
KINDS = [
    "run",
    "verify",
    "compare",
    "compare-saved",
    "self-check",
    "train",
    "play",
    "advise",
    "model",
    "layers",
    "sweep",
]
CAN_SPREAD = (BUILD / "libexec/trainbench/libtrainbench-mpi.so").exists()
if CAN_SPREAD and len(os.sched_getaffinity(0)) > 1:
    KINDS.append("ranks")
# Users' text, with whatever means something in one of the formats.
AWKWARD = """=1+1 <b id='planted'>"x"</b> \\n \\| `a` *b* @someone [c](d) é\nnext"""


def skip_for_want_of(name):
    print(f"{name} is not installed")
    sys.exit(1 if "BENCH_STRICT_TESTS" in os.environ else 77)


if sys.version_info < (3, 11):
    skip_for_want_of("Python 3.11")


def require_program(name, folder=ROOT / ".deps/servers/usr/bin"):
    return shutil.which(name, path=folder) or shutil.which(name) or skip_for_want_of(name)


def require_module(name):
    if importlib.util.find_spec(name) is None:
        skip_for_want_of(f"Python's {name}")


def output_of(*command, given=None):
    result = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    assert result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result.stdout


def bench(*arguments):
    return output_of(BUILD / "bin/bench", *arguments)


def saved(name):
    return json.loads((RUNS / name / "run.json").read_text())
