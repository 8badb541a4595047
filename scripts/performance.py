#!/usr/bin/env python3
"""Measures the CPU targets of docs/performance.md, and prints them as rows of its table.

Run scripts/test first. Every figure comes from the paired rounds of one `bench run`.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

LIBRARIES = ["eigen-avx2", "onednn"]
OTHER_NETWORKS = [
    "ppo:obs=13,act=3,hidden=131x127,batch=67",
    "ppo:obs=31,act=7,hidden=200x100x50,batch=100,activation=elu",
    "ppo:obs=24,act=5,hidden=400x300,batch=256,updates=2,activation=relu,head=categorical",
    "ppo:obs=8,act=2,hidden=512x512,batch=32,updates=2",
]
SQUARE_1024 = "gemm:m=1024,n=1024,k=1024"
SQUARE_2048 = "gemm:m=2048,n=2048,k=2048"


@dataclass
class Run:
    saved: dict[str, Any]

    def best_speed(self, case: str, backends: Sequence[str]) -> float:
        """Relative to the run's baseline, which is the one back end that no comparison names."""
        rows = self.saved["comparisons"]
        speeds = {row["candidate"]: row["speedup"] for row in rows if row["case"] == case}
        return float(max(speeds.get(backend, 1.0) for backend in backends))

    def ratio(self, cases: Sequence[str], ours: Sequence[str], peers: Sequence[str]) -> float:
        return geometric_mean(self.best_speed(c, ours) / self.best_speed(c, peers) for c in cases)

    def peak(self, case: str, backends: Sequence[str]) -> float:
        rows = [row for row in self.saved["results"] if row["case"] == case]
        return float(max(row["peak_fraction"] for row in rows if row["backend"] in backends))


@dataclass
class Bench:
    build: Path
    pytorch: list[str]
    seconds: str
    every: int

    def json(self, *arguments: str) -> Any:
        command = [str(self.build / "bin/bench"), *arguments, "--format", "json"]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.returncode)
        return json.loads(done.stdout)

    def run(self, cases: Sequence[str], backends: Sequence[str], threads: int = 1) -> Run:
        options = [f"--case={case}" for case in cases] + [f"--backend={b}" for b in backends]
        return Run(self.json("run", *options, f"--threads={threads}", f"--time={self.seconds}"))

    def suite(self, name: str) -> list[str]:
        return [row["case"] for row in self.json("list", "--suite", name)["cases"]][:: self.every]


def show(work: str, measure: str, target: float, measured: float, form: str = "{:.2f}x") -> None:
    figures = " | ".join(form.format(figure) for figure in (target, measured))
    print(f"| {work} | {measure} | {figures} | {'met' if measured >= target else '**missed**'} |")


def show_peak(work: str, who: str, target: float, measured: float) -> None:
    show(work, f"{who}, share of peak", target, measured, "{:.0%}")


def presets(bench: Bench) -> None:
    targets = {"ppo:3dball": 9, "ppo:halfcheetah": 22, "ppo:walker": 1.5}
    run = bench.run(list(targets), ["fused", *bench.pytorch])
    for case, target in targets.items():
        ratio = run.ratio([case], ["fused"], bench.pytorch)
        show(f"`{case}`", "`fused` over PyTorch", target, ratio)
    for case, target in {"ppo:3dball": 0.6, "ppo:walker": 0.75}.items():
        show_peak(f"`{case}`", "`fused`", target, run.peak(case, ["fused"]))
    run = bench.run(["ppo:walker"], ["fused"], threads=2)
    show_peak("`ppo:walker`, two threads", "`fused`", 0.7, run.peak("ppo:walker", ["fused"]))


def networks(bench: Bench) -> None:
    run = bench.run(["ppo:3dball", *OTHER_NETWORKS], ["fused", *LIBRARIES])
    for case, target in {"ppo:3dball": 1.3, **dict.fromkeys(OTHER_NETWORKS, 1.15)}.items():
        ratio = run.ratio([case], ["fused"], LIBRARIES)
        show(f"`{case}`", "`fused` over the best library", target, ratio)
        if case in OTHER_NETWORKS:
            show_peak("the same", "`fused`", 0.5, run.peak(case, ["fused"]))


def builds(bench: Bench) -> None:
    cases = ["ppo:3dball", SQUARE_1024]
    run = bench.run(cases, ["eigen-generic", "eigen-avx2"])
    for case in cases:
        ratio = run.ratio([case], ["eigen-avx2"], ["eigen-generic"])
        show(f"`{case}`", "`eigen-avx2` over `eigen-generic`", 1.8, ratio)


def products(bench: Bench) -> None:
    run = bench.run([SQUARE_1024, SQUARE_2048], LIBRARIES)
    for case in (SQUARE_1024, SQUARE_2048):
        show_peak(f"`{case}`", "best back end", 0.8, run.peak(case, LIBRARIES))


def deepbench(bench: Bench) -> None:
    cases = bench.suite("deepbench-small")
    ratio = bench.run(cases, [*bench.pytorch, *LIBRARIES]).ratio(cases, LIBRARIES, bench.pytorch)
    show(f"`deepbench-small`, {len(cases)} products", "best back end over PyTorch", 1, ratio)


def resnet(bench: Bench, threads: int) -> None:
    layers = bench.suite("resnet50")
    passes = {
        name: [
            layer if ",pass=" in layer else f"{layer},pass={name}"
            for layer in layers
            if ",pass=" not in layer or layer.endswith(name)
        ]
        for name in ("fwd", "dgrad", "wgrad")
    }
    every_case = [case for cases in passes.values() for case in cases]
    run = bench.run(every_case, ["onednn", "eigen-avx2", *bench.pytorch], threads)
    for name, cases in passes.items():
        work = f"`resnet50` {name}, {len(cases)} layers" + (", two threads" if threads == 2 else "")
        show(work, "`onednn` over PyTorch", 1, run.ratio(cases, ["onednn"], bench.pytorch))
        ratio = run.ratio(cases, ["eigen-avx2"], ["onednn"])
        show("the same", "`eigen-avx2` over `onednn`", 0.6, ratio)


def harness(bench: Bench) -> None:
    for case in ("ppo:obs=4,act=2,hidden=16,batch=16,updates=1", "ppo:3dball"):
        command = [str(bench.build / "tests/cpu/bare-loop"), case]
        seconds, ratio = map(float, subprocess.check_output(command).split())
        work = f"`{case}`, {seconds * 1e6:.1f} µs a run"
        show(work, "a timed round over a bare loop", 0.98, ratio, "{:.3f}x")


SECTIONS = {
    "presets": presets,
    "networks": networks,
    "builds": builds,
    "products": products,
    "deepbench": deepbench,
    "resnet": lambda bench: resnet(bench, 1),
    "resnet-two-threads": lambda bench: resnet(bench, 2),
    "harness": harness,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--section", action="append", choices=list(SECTIONS), help="default: all")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build/conda")
    parser.add_argument(
        "--pytorch", action="append", metavar="BACKEND", help="default: torch and torch-compile"
    )
    parser.add_argument("--time", default="2", metavar="SECONDS", help="for each case")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="sample the suites")
    options = parser.parse_args()
    if options.every < 1:
        parser.error("--every must be at least 1")
    if not (options.build / "bin/bench").exists():
        parser.error(f"{options.build} has no build: run scripts/test, or name one with --build")
    pytorch = options.pytorch or ["torch", "torch-compile"]
    bench = Bench(options.build, pytorch, options.time, options.every)
    print("| Work | Measure | Target | Measured | |\n|---|---|---|---|---|")
    for name in options.section or SECTIONS:
        SECTIONS[name](bench)


if __name__ == "__main__":
    main()
