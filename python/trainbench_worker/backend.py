"""The seam of kernels/backend.h, whose comments say what each method must do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Union

from .case import Case, ModelJob
from .granted_threads import GrantedThreads
from .learner import Learner
from .protocol import LayerTime, Library
from .system import loaded_files
from .tensor_file import Tensors

Facts = dict[str, Union[str, int, float]]


class Plan(ABC):
    kernel: str

    @abstractmethod
    def run(self) -> None: ...

    @abstractmethod
    def poison_outputs(self) -> None: ...

    @abstractmethod
    def outputs(self) -> Tensors: ...

    def restore(self) -> None:
        """Undoes the last run, if run() does not do that itself. It is never timed."""
        return

    def run_and_wait(self) -> None:
        self.restore()
        self.run()
        self.wait()

    # The rest is for a GPU.

    def wait(self) -> None:
        return

    def begin_span(self) -> None:
        return

    def device_seconds(self) -> float | None:
        return None

    def evict_device_caches(self) -> None:
        return


class ModelPlan(Plan):
    """A training step that changes its state in place, and so needs restore()."""

    spare_bytes: int  # of the copy that it restores from

    @abstractmethod
    def time_layers(self) -> list[LayerTime]: ...

    @abstractmethod
    def device_peak_bytes(self) -> int | None:
        """On a GPU: does one run, and gives the most memory that tensors took there."""


ModelPlanner = Callable[[ModelJob, Tensors], ModelPlan]


def loaded_file(*prefixes: str) -> str:
    """The loaded library whose name starts with the first prefix that any does, or nothing.

    Windows mostly leaves out the "lib".
    """
    names = {path: Path(path).name.removeprefix("lib") for path in loaded_files()}
    stems = (prefix.removeprefix("lib") for prefix in prefixes)
    matches = (path for stem in stems for path, name in names.items() if name.startswith(stem))
    return next(matches, "")


class Backend(ABC):
    @abstractmethod
    def libraries(self) -> list[Library]: ...

    @abstractmethod
    def details(self) -> Facts:
        """With a member "device" only for a GPU."""

    @abstractmethod
    def threads(self) -> GrantedThreads: ...

    @abstractmethod
    def plan(self, case: Case, inputs: Tensors) -> Plan: ...

    @abstractmethod
    def model_planner(self) -> ModelPlanner:
        """Loads the parts of the framework that any model needs."""

    @abstractmethod
    def learner(self, case: Case, parameters: Tensors) -> Learner:
        """The code that plan() times for a PPO case, for real training."""
