"""Checked benchmarks of neural-network training: the command `bench`, called from Python.

>>> import trainbench
>>> run = trainbench.run(cases=["ppo:3dball"], backends=["onednn", "fused"], threads=1)
>>> run.results[0].seconds
"""

from typing import TYPE_CHECKING

from .commands import advise, compare, doctor, load, load_all, run, verify
from .records import Comparison, Finding, Layer, Outcome, Result, ThreadScaling
from .runs import BenchError, BenchWarning, Diagnosis, Run

__all__ = [
    "BenchError",
    "BenchWarning",
    "Comparison",
    "Diagnosis",
    "Finding",
    "Layer",
    "Outcome",
    "Result",
    "Run",
    "ThreadScaling",
    "advise",
    "compare",
    "doctor",
    "load",
    "load_all",
    "run",
    "verify",
]

__version__: str

if not TYPE_CHECKING:
    # On demand, since importlib.metadata would slow down every start of the command.
    def __getattr__(name):
        if name != "__version__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib.metadata import version

        return version(__name__)
