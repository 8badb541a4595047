#!/usr/bin/env python3
"""Times the `torch` back end's ResNet step against a plain torchvision loop, in alternating steps.

Run it with a Python that has torchvision, on the job folder that this leaves:
    bench verify --backend torch --case model:resnet18 --keep-jobs
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import torch
import torchvision

WORKER = Path(__file__).resolve().parents[2] / "python/worker.py"


def plain_loop(
    name: str, batch: int, size: int, layout: torch.memory_format
) -> Callable[[], float]:
    model = torchvision.models.get_model(name).to(memory_format=layout)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9, weight_decay=1e-4)
    images = torch.randn(batch, 3, size, size).to(memory_format=layout)
    labels = torch.randint(1000, (batch,))

    def step() -> float:
        began = time.perf_counter()
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
        return time.perf_counter() - began

    return step


@contextmanager
def torch_worker() -> Iterator[Callable[..., dict[str, Any]]]:
    with tempfile.TemporaryDirectory() as folder:
        requests, replies = Path(folder, "requests"), Path(folder, "replies")
        os.mkfifo(requests)
        os.mkfifo(replies)
        variables = {**os.environ, "TRAINBENCH_VARIANT": "torch"}
        worker = subprocess.Popen([sys.executable, WORKER, "--serve", folder], env=variables)
        with worker, requests.open("w") as sent, replies.open() as received:

            def ask(request: str, **members: object) -> dict[str, Any]:
                print(json.dumps({"request": request, **members}), file=sent, flush=True)
                reply: dict[str, Any] = json.loads(received.readline())
                if reply["status"] != "ok":
                    raise SystemExit(reply["reason"])
                return reply

            yield ask


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path, help="the folder of a ResNet's job")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=10)
    arguments = parser.parse_args()
    job = json.loads((arguments.job / "job.json").read_bytes())
    name = job["case"].removeprefix("model:").partition(",")[0]
    batch, size = int(job["fields"]["batch"]), int(job["fields"]["size"])
    torch.set_num_threads(arguments.threads)

    with torch_worker() as ask:
        ask("start", threads=arguments.threads, device=0)
        ours = "torch: " + ask("plan", job=str(arguments.job.resolve()))["kernel"]
        loops = {
            "torchvision, contiguous": plain_loop(name, batch, size, torch.contiguous_format),
            "torchvision, channels-last": plain_loop(name, batch, size, torch.channels_last),
        }
        steps = {**loops, ours: lambda: ask("time", runs=1)["seconds"]}
        seconds: dict[str, list[float]] = {label: [] for label in steps}
        for turn in range(1 + arguments.rounds):
            for label in list(steps)[:: 1 if turn % 2 else -1]:
                taken = steps[label]()
                seconds[label] += [taken] if turn > 0 else []

    for label, times in seconds.items():
        print(f"{1000 * median(times):7.0f} ms  {label}")
    best = min(loops, key=lambda label: median(seconds[label]))
    ratios = [own / plain for own, plain in zip(seconds[ours], seconds[best])]
    print(
        f"{job['case']}, --threads {arguments.threads}: torch takes {median(ratios):.3f} times as "
        f"long as {best} (rounds from {min(ratios):.2f} to {max(ratios):.2f})"
    )


if __name__ == "__main__":
    main()
