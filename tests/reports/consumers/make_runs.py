"""Makes a small real run of each kind, for the other tests to export."""

import json
import shutil

from consumer_support import AWKWARD, KINDS, RUNS, bench, saved

BACKEND = "eigen-generic"
TWIN = f"{BACKEND}+NOTE=<i>&|`"
GEMM = ["--case", "gemm:m=16,n=16,k=16"]
BRIEFLY = ["--time", "0.05"]


def make(name, *arguments):
    page = bench(*arguments, "--threads", "1", "--out", RUNS / name, "--format", "html")
    assert page == (RUNS / name / "report.html").read_text()
    assert page == bench("report", RUNS / name, "--format", "html"), "a saved run lost something"


def make_next_night():
    """The same run a day later: twice as slow after an upgrade, and with one row wrong."""
    run = saved("run")
    run["started"] = "2999-01-01T02:00:00Z"
    run["environment"]["backends"][0]["libraries"][0]["version"] = "99.0"
    run["comparisons"] = run["summary"] = []
    for row in run["results"]:
        for field in ("seconds", "seconds_low", "seconds_high"):
            row[field] *= 2
        row["samples"] = [[2 * time for time in rounds] for rounds in row["samples"]]
    run["results"][-1].update(status="wrong", reason=AWKWARD, reproduce=AWKWARD)
    (RUNS / "next-night").mkdir()
    (RUNS / "next-night/run.json").write_text(json.dumps(run))


shutil.rmtree(RUNS, ignore_errors=True)
cases = [*GEMM, "--case", "gemm:m=128,n=128,k=128", "--case", "ppo:cartpole"]
labels = ["--label", "commit=1a2b3c", "--label", f"My Note={AWKWARD}"]
make("run", "run", "--backend", BACKEND, "--backend", TWIN, *cases, *BRIEFLY, *labels)
make_next_night()
make("verify", "verify", "--backend", BACKEND, *GEMM)
make("compare", "compare", BACKEND, TWIN, *GEMM, *BRIEFLY)
make("compare-saved", "compare", RUNS / "run", RUNS / "run")
make("self-check", "self-check", "--backend", BACKEND, *GEMM, *BRIEFLY, "--trials", "2")
make("train", "train", "--backend", BACKEND)
make("play", "train", "--play", RUNS / "train" / saved("train")["results"][0]["checkpoint"])
make(
    "advise", "advise", "--backend", BACKEND, "--case", "ppo:cartpole", "--batches", "256", *BRIEFLY
)
if "ranks" in KINDS:
    ranks = ["--ranks", "1,2", "--case", "ppo:cartpole", "--case", "allreduce:floats=99"]
    make("ranks", "run", "--backend", BACKEND, *ranks, *BRIEFLY)
shapes = RUNS / "layers.txt"
shapes.write_text('mb2ic4ih8oc4kh3n"first*3"\nmb2ic4id8oc4kd3n"volume"\n')
make("model", "run", "--backend", BACKEND, "--backend", TWIN, "--shapes", shapes, *BRIEFLY)
layers = ["--case", "ppo:atari,batch=2,size=36", "--layers"]
make("layers", "run", "--backend", BACKEND, "--backend", TWIN, *layers, *BRIEFLY)
sweep = ["--case", "gemm:m=8..32,n=16,k=16", "--name", f"{AWKWARD.replace('=', '')[:60]}={TWIN}"]
make("sweep", "run", "--backend", BACKEND, "--backend", TWIN, *sweep, *BRIEFLY)
