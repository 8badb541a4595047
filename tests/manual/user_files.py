"""The files and folders that the manual's commands take a reader to have."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from pages import PAGES, ROOT, blocks

TORCH = Path(os.environ.get("BENCH_TORCH_PREFIX", ROOT / ".deps/torch")).absolute()
STORED = ROOT / "tests/stored/schema-1"
TINY = ["--backend", "onednn", "--case", "gemm:m=8,n=8,k=8", "--threads", "1"]


def save_nights(folder: Path) -> None:
    """Enough of them for `bench history` to judge."""
    run = json.loads((STORED / "run/run.json").read_text(encoding="utf-8"))
    for night in range(10, 22):
        run.update(id=f"night-{night}", started=f"2020-01-{night}T02:00:00Z")
        (folder / run["id"]).mkdir(parents=True, exist_ok=True)
        (folder / run["id"] / "run.json").write_text(json.dumps(run), encoding="utf-8")


def save_run(bench: Path, folder: Path) -> None:
    subprocess.run(
        [bench, *TINY, "--time", "0.01", "--out", folder], capture_output=True, check=True
    )


def interrupt_run(bench: Path, folder: Path) -> None:
    journal = folder / "journal.jsonl"
    command = [bench, *TINY, "--time", "0.6", "--out", folder]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not (journal.exists() and journal.stat().st_size):
            time.sleep(0.005)
        run.send_signal(signal.SIGINT)


def provide(bench: Path, folder: Path, snippet: str) -> None:
    """Makes in the folder whatever the snippet names."""

    def link(target: Path) -> Callable[[Path], None]:
        return lambda path: path.symlink_to(target)

    def write(text: str) -> Callable[[Path], object]:
        return lambda path: path.write_text(text, encoding="utf-8")

    makers = {
        "mynet.py": write(blocks(PAGES[0], "python")[0]),
        "hosts": write("node1 slots=2\nnode2 slots=2\n"),
        "metrics": Path.mkdir,
        "build.log": link(ROOT / "tests/doctor/reports/module-libstdcxx.log"),
        "job.log": link(ROOT / "tests/shapes/samples/atari-onednn.log"),
        "checkpoint.safetensors": link(STORED / "checkpoint.safetensors"),
        "tests/vectors": link(ROOT / "tests/vectors"),
        "../custom": link(bench.parents[1]),
        ".venv": link(TORCH),
        "OpenBLAS/libopenblas.so": link(TORCH / "lib/libopenblas.so.0"),
        "runs": save_nights,
        "bench-results": save_nights,
        "bench-results/interrupted": lambda path: interrupt_run(bench, path),
        "results/monday": lambda path: save_run(bench, path),
        "results/tuesday": lambda path: shutil.copytree(path.with_name("monday"), path),
    }
    for name, make in makers.items():
        if name in snippet:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            make(folder / name)
