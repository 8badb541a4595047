"""The records of a run's JSON, typed. docs/run.schema.json explains each member."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

Json = dict[str, Any]


@dataclass(frozen=True)
class Layer:
    name: str
    operation: str
    seconds: float
    flops: float


@dataclass(frozen=True)
class Key:
    case: str
    threads: int
    ranks: int = field(repr=False)
    scaling: Literal["strong", "weak"] = field(repr=False)
    cache: Literal["warm", "cold"] = field(repr=False)
    device: int = field(repr=False)


@dataclass(frozen=True)
class Result(Key):
    """One case on one back end. Only an `ok` row has times."""

    backend: str
    status: Literal["ok", "skipped", "wrong", "failed"]
    reason: str
    seconds: float | None
    seconds_low: float | None
    seconds_high: float | None
    setup_seconds: float | None = field(repr=False)
    device_seconds: float | None = field(repr=False)
    flops: float = field(repr=False)
    peak_fraction: float | None = field(repr=False)
    error: float | None = field(repr=False)
    kernel: str = field(repr=False)
    name: str = field(repr=False)
    count: int = field(repr=False)
    reproduce: str = field(repr=False)
    details: Json = field(repr=False)
    samples: list[list[float]] = field(repr=False)
    parameters: int | None = field(repr=False)
    samples_per_second: float | None = field(repr=False)
    tokens_per_second: float | None = field(repr=False)
    peak_memory_bytes: int | None = field(repr=False)
    layers: list[Layer] = field(repr=False)
    joules: float | None = field(repr=False)
    joules_of: str | None = field(repr=False)
    keys: dict[str, str] | None = field(repr=False)
    json: Json = field(repr=False)


@dataclass(frozen=True)
class Comparison(Key):
    """`speedup` is the baseline's time over the candidate's."""

    baseline: str
    candidate: str
    verdict: Literal["faster", "slower", "same", "inconclusive", "missing"]
    speedup: float | None
    speedup_low: float | None
    speedup_high: float | None
    reason: str = field(repr=False)
    confidence: float = field(repr=False)
    paired: bool = field(repr=False)
    baseline_seconds: float | None = field(repr=False)
    candidate_seconds: float | None = field(repr=False)
    seconds_needed: float | None = field(repr=False)
    json: Json = field(repr=False)


@dataclass(frozen=True)
class ThreadScaling(Key):
    """A back end's speed on `threads` over its own on `base_threads`."""

    backend: str
    base_threads: int
    speedup: float
    speedup_low: float
    speedup_high: float
    efficiency: float


@dataclass(frozen=True)
class Outcome:
    """What `compare` concludes, and how many comparisons are of each kind."""

    verdict: Literal["ok", "slower", "missing", "noisy", "wrong"]
    reason: str
    ok: int
    slower: int
    missing: int
    noisy: int


@dataclass(frozen=True)
class Finding:
    id: str
    severity: Literal["error", "warning", "note"]
    message: str
    fix: str
    backends: list[str]

    def __str__(self) -> str:
        return f"{self.message} [{self.id}]" + (f"\nfix: {self.fix}" if self.fix else "")


Record = TypeVar("Record", Layer, Result, Comparison, ThreadScaling, Outcome, Finding)


def read(kind: type[Record], members: Mapping[str, Any]) -> Record:
    """A member that only some records have is None in the others; `json` keeps all of them."""
    layers = [read(Layer, layer) for layer in members.get("layers", [])]
    given = {**members, "layers": layers, "json": members}
    values: Json = {member.name: given.get(member.name) for member in fields(kind)}
    return kind(**values)
