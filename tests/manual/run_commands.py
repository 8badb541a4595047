#!/usr/bin/env python3
"""Runs every `bench` command of the manual, made small, and says which it could only parse.

The commands of one block share a temporary folder. Each must first pass the real parser as it is
written.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pages import PAGES, ROOT, Command, commands, snippets
from user_files import TORCH, provide

CHOOSE_CASES = ("--suite", "--case", "--shapes")
NEED_OPERANDS = ("compare", "history", "report")


class RottenError(Exception):
    pass


class Line:
    """A command's words, to ask and to change."""

    def __init__(self, command: Command):
        named = not command.words[0].startswith("-")
        self.name = command.words[0] if named else "run"
        self.words = command.words[named:]

    def values(self, *options: str) -> list[str]:
        return [value for it, value in zip(self.words, self.words[1:]) if it in options]

    def part(self, *options: str) -> list[str]:
        return [word for it in options for value in self.values(it) for word in (it, value)]

    def put(self, option: str, value: object) -> None:
        if option in self.words:
            self.words[self.words.index(option) + 1] = str(value)
        else:
            self.words += [option, str(value)]

    def sides(self) -> list[str]:
        return self.words[:2] if self.name == "compare" else []

    def backends(self) -> list[str]:
        """Their names alone."""
        specs = self.values("--backend") + [it for it in self.sides() if "results/" not in it]
        return [name for spec in specs for name in re.findall(r"(?:^|,)([a-z][\w-]*)", spec)]

    def needs_torch_environment(self) -> bool:
        return any(re.search(r"--model|--python|torch|blas", word) for word in self.words)


class Bench:
    def __init__(self, program: Path, folder: Path, with_torch: bool):
        self.program, self.folder = program, folder
        self.variables = {**os.environ, "TMPDIR": str(folder)}
        if with_torch:
            self.variables.update(TRAINBENCH_PYTHON=str(TORCH), VIRTUAL_ENV=str(TORCH))

    def __call__(self, *words: str) -> subprocess.CompletedProcess:
        return subprocess.run(
            [self.program, *words],
            cwd=self.folder,
            env=self.variables,
            input="torch 2.4.0\n",  # for those at the end of a pipe
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
        )

    def listing(self, *words: str) -> dict:
        done = self("list", *words, "--format", "json")
        if done.returncode != 0:
            raise RottenError(done.stderr)
        return json.loads(done.stdout)


def parse(bench: Bench, line: Line) -> None:
    """The parser names the first word that it refuses, so it must get as far as this last one."""
    last = "--the-end-of-the-line"
    errors = bench(line.name, *line.words, last).stderr
    if not re.search(f"(unknown option|takes only --format; not) '{last}'", errors):
        raise RottenError(errors)


def why_not_run(bench: Bench, line: Line) -> str:
    names = line.backends()
    listed = bench.listing("--backend", ",".join(names))["backends"] if names else []
    if line.name in NEED_OPERANDS and not line.words:
        return "only the command's name"
    if line.values("--hostfile", "--launcher") or "--wait-for-debugger" in line.words:
        return "other hosts, or a person"
    if any("cuda" in name for name in names):
        return "a GPU"
    if any(name.startswith(("torch", "tensorflow")) for name in names):
        return "long: each generation imports the framework"
    if any(".py" not in model for model in line.values("--model")):
        return "a library of models"
    if any(backend["unavailable"] for backend in listed if backend["name"] in names):
        return "a back end that is not built"
    counts = re.findall(r"\d+", " ".join(line.values("--ranks")))
    if max(map(int, counts), default=1) > len(os.sched_getaffinity(0)):
        return "more cores"
    return ""


def with_batch(case: str, batch: int) -> str:
    return re.sub(r",batch=[^,]*", "", case) + f",batch={batch}"


def shrink(bench: Bench, line: Line) -> None:
    """One cheap back end unless some are named, the cheapest case, one thread, little time."""
    is_timed = line.name in ("run", "compare", "advise", "self-check")
    if not (is_timed or line.name == "train") or {"--help", "--resume", "--play"} & {*line.words}:
        return
    if line.name != "compare" and not line.backends():
        line.put("--backend", "fused")
    line.put("--threads", 1)
    for counts in line.values("--ranks"):
        line.put("--ranks", counts.split(",")[-1])
    if line.name == "train":
        line.put("--steps", 12000)
        line.put("--seeds", 1)
        return
    line.put("--time", 0.01)
    if line.name == "self-check":
        line.put("--trials", 2)
        return
    line.words.append("--no-energy")
    if line.values("--with") or any("results/" in side for side in line.sides()):
        return
    if line.name == "advise":
        line.put("--batches", 16)
    for case in line.values("--case"):
        if case.startswith(("model:", "ppo:")):
            line.put("--case", with_batch(case, 16))
    for model in line.values("--model"):
        line.put("--model", with_batch(model, 16))
    if not line.values("--case", "--model") and line.name != "advise":
        cases = bench.listing(*line.part(*CHOOSE_CASES))["cases"]
        line.put("--filter", min(cases, key=lambda case: case["flops"])["case"])


def check(bench: Bench, command: Command) -> str:
    """Returns why it was only parsed, if it was."""
    line = Line(command)
    line.words = [
        str(path)
        for word in line.words
        for path in (sorted(bench.folder.glob(word))[:2] if "*" in word else [word])
    ]
    if "--help" not in line.words:
        parse(bench, line)
    if reason := why_not_run(bench, line):
        return reason
    shrink(bench, line)
    done = bench(line.name, *line.words)
    if done.returncode == 4 and "without MPI" in done.stdout + done.stderr:
        return "MPI"
    # A gate and a diagnosis depend on the machine.
    answers = {0, 1, 5} if "--gate" in line.words else {0, 4} if line.name == "doctor" else {0}
    if done.returncode not in answers:
        raise RottenError(f"exit code {done.returncode} of {line.words}\n{done.stderr}")
    if command.stdout:
        (bench.folder / command.stdout).write_text(done.stdout, encoding="utf-8")
    return ""


def check_snippet(program: Path, snippet: str, chosen: list[Command]) -> Counter:
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "work"
        folder.mkdir()
        provide(program, folder, snippet)
        for command in chosen:
            bench = Bench(program, folder, Line(command).needs_torch_environment())
            try:
                reason = check(bench, command)
                outcome = "only parsed" if reason else "run"
            except RottenError as error:
                outcome, reason = "failed", str(error).strip()
            outcomes[outcome] += 1
            print(f"  {outcome}: {command}" + (f"  ({reason})" if reason else ""), flush=True)
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--page", type=Path, action="append", help="default: the whole manual")
    parser.add_argument("--only", choices=["native", "python"], help="by the need for PyTorch")
    options = parser.parse_args()

    outcomes, seen = Counter(), set()

    def is_chosen(command: Command) -> bool:
        # A repeat is left out, unless the commands after it may need its run.
        if str(command) in seen and "--out" not in command.words:
            return False
        kind = "python" if Line(command).needs_torch_environment() else "native"
        return options.only in (None, kind)

    for page in options.page or PAGES:
        print(page.name)
        for snippet in snippets(page):
            chosen = list(filter(is_chosen, commands(snippet)))
            seen.update(map(str, chosen))
            if not TORCH.exists() and any(Line(it).needs_torch_environment() for it in chosen):
                return subprocess.call([ROOT / "tests/support/lacks.sh", f"PyTorch in {TORCH}"])
            if chosen:
                outcomes += check_snippet(options.bench.resolve(), snippet, chosen)
    counts = ", ".join(f"{outcomes[it]} {it}" for it in ("run", "only parsed", "failed"))
    print(f"{sum(outcomes.values())} commands: {counts}")
    return 1 if outcomes["failed"] or not outcomes["run"] else 0


if __name__ == "__main__":
    sys.exit(main())
