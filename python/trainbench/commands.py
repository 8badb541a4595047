"""One function for each command. A keyword that is not listed is the option of that name."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import driver
from .arguments import Option, Place, option_words, word
from .model_file import Model, ModelOption
from .runs import BenchError, BenchWarning, Diagnosis, Run, render


def run(
    cases: str | Iterable[str] | None = None,
    *,
    model: Model | None = None,
    keys: Mapping[str, object] | None = None,
    backends: str | Iterable[str] | None = None,
    threads: int | Iterable[int] | None = None,
    time: float | None = None,
    out: Place | None = None,
    **options: Option,
) -> Run:
    """Times and checks cases, as `bench run` does, and saves the run in `out` or in bench-results.

    `model` is a function that returns `(module, inputs)`, such a tuple, a file, or a name such as
    "torchvision:resnet18"; `keys` are its keyword arguments. Any other keyword is the option of
    that name: `suite="resnet50"`, `max_gflop=2`, `layers=True`, `labels={"commit": "1a2b3c"}`,
    `names={"old": "torch@~/envs/a"}`, `energy=True`. A key may be swept: `{"batch": "8..256"}`, or
    a `range`.
    """
    listed: dict[str, Option] = {"cases": cases, "backends": backends, "threads": threads}
    return measure("run", model, keys, {**listed, "time": time, "out": out, **options})


def verify(
    cases: str | Iterable[str] | None = None,
    *,
    model: Model | None = None,
    keys: Mapping[str, object] | None = None,
    backends: str | Iterable[str] | None = None,
    **options: Option,
) -> Run:
    """Checks results without timing them, as `bench verify` does. It saves only with `out`."""
    return measure("verify", model, keys, {"cases": cases, "backends": backends, **options})


def advise(
    case: str | Iterable[str] | None = None,
    *,
    model: Model | None = None,
    keys: Mapping[str, object] | None = None,
    **options: Option,
) -> Run:
    """Says which batch, threads and back end to use, and if a GPU pays, as `bench advise` does.

    The run's `advice` has one answer for each case: `advise(model=build, samples=1e6,
    prices={"cpu": 0.1, "gpu": 2.5})`.
    """
    return measure("advise", model, keys, {"case": case, **options})


def compare(
    baseline: Run | Place,
    candidate: Run | Place,
    *,
    cases: str | Iterable[str] | None = None,
    model: Model | None = None,
    keys: Mapping[str, object] | None = None,
    gate: bool = False,
    **options: Option,
) -> Run:
    """Compares two back ends or runs, as `bench compare` does; the answer is the run's `outcome`.

    With `gate`, a case that is slower, missing or too noisy raises BenchError.
    """
    with tempfile.TemporaryDirectory(prefix="trainbench-") as folder:
        sides = (
            side_word(baseline, Path(folder, "baseline.json")),
            side_word(candidate, Path(folder, "candidate.json")),
        )
        return measure("compare", model, keys, {"cases": cases, "gate": gate, **options}, sides)


def load(path: Place) -> Run:
    """The run that is saved in this folder or file."""
    runs = load_all(path)
    if len(runs) > 1:
        raise BenchError(f"{word(path)} holds {len(runs)} runs; name one, or use load_all")
    place = Path(path).absolute()
    if place.name == "run.json":
        place = place.parent
    return Run(runs[0].json, place if (place / "run.json").exists() else None)


def load_all(folder: Place) -> list[Run]:
    """The runs in a folder of runs, the oldest first."""
    done = driver.call(["report", "--format", "json", "--", word(folder)])
    if done.returncode != 0:
        raise error_of(done)
    saved = json.loads(done.stdout)
    return [Run(members) for members in (saved if isinstance(saved, list) else [saved])]


def doctor(*, backends: str | Iterable[str] | None = None, **options: Option) -> Diagnosis:
    """Examines this machine, as `bench doctor` does. An error that it finds is not raised."""
    words = ["doctor", *option_words({"backends": backends, **options})]
    done = driver.call([*words, "--format", "json"])
    if done.returncode not in (0, 4):
        raise error_of(done)
    members = json.loads(done.stdout)
    if options.get("explain"):  # a log is quick to read again
        return Diagnosis(members, driver.call(words).stdout)
    verbose = option_words({"verbose": options.get("verbose")})
    return Diagnosis(members, render(members["facts"], "doctor", *verbose, "--facts"))


def side_word(side: Run | Place, spare_file: Path) -> str:
    if isinstance(side, str):
        return side
    if not isinstance(side, Run):
        return str(Path(side).absolute())  # so that it is never taken for a back end
    if side.folder and saved_id(side.folder) == side.id:
        return str(side.folder)
    spare_file.write_text(json.dumps(side.json))
    return str(spare_file)


def saved_id(folder: Path) -> Any:
    file = folder / "run.json"
    return json.loads(file.read_bytes()).get("id") if file.exists() else None


def measure(
    command: str,
    model: Model | None,
    keys: Mapping[str, object] | None,
    options: Mapping[str, Option],
    operands: tuple[str, ...] = (),
) -> Run:
    if keys and model is None:
        raise TypeError("keys are those of a model, and no model is given")
    words = [command, *option_words(options), "--format", "json"]
    option = None if model is None else ModelOption(model, keys or {})
    if option:
        words += ["--model", option.text]
    # A model's file outlives an interruption and a bad row: --resume and `reproduce` name it.
    done = driver.call([*words, "--", *operands] if operands else words)
    made = Run(json.loads(done.stdout), saved_folder(done.stderr)) if done.stdout else None
    if option and not (made and (made.partial or any(row.reproduce for row in made.results))):
        option.remove()

    if done.returncode != 0 or made is None:
        raise error_of(done, made)
    for finding in made.findings:
        if finding.severity != "note":
            warnings.warn(str(finding), BenchWarning, stacklevel=3)
    return made


def saved_folder(errors: str) -> Path | None:
    folders = re.findall(r"^Saved in (.+)$", errors, re.MULTILINE)
    return Path(folders[-1]).absolute() if folders else None


def error_of(done: subprocess.CompletedProcess[str], made: Run | None = None) -> BenchError:
    # The command tells of bad rows in its table, and not on stderr.
    rows = [
        f"{row.case} on {row.backend}: {row.status}: {row.reason}"
        for row in (made.results if made else [])
        if row.status in ("wrong", "failed")
    ]
    without_progress = re.sub(r"^[ \d]{3}%[,:] .*\n", "", done.stderr, flags=re.MULTILINE)
    message = "\n".join([*rows, without_progress]).strip()
    return BenchError(
        message or f"bench ended with exit code {done.returncode}", done.returncode, made
    )
