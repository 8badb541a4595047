"""One training, with the simulator and the loop of bench/worker/training/c_interface.cpp."""

import ctypes
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_bool, c_double, c_float, c_int64, c_uint64, c_void_p
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .backend import Backend
from .case import Ppo, read_case
from .learner import Minibatch
from .protocol import LearnRequest, TrainReply, TrainRequest
from .system import MODULE_SUFFIX
from .tensor_file import Array, read_tensors, write_tensors

CALLBACK_TYPES = (
    CFUNCTYPE(c_bool, c_void_p, c_int64, c_void_p, c_void_p),  # infer
    CFUNCTYPE(c_bool, POINTER(c_void_p * len(Minibatch._fields))),  # update
    CFUNCTYPE(c_bool, POINTER(c_double)),  # wait
)


def load_trainer() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).parents[2] / f"libtrainbench-trainer{MODULE_SUFFIX}"))
    library.trainbench_begin.argtypes = [*CALLBACK_TYPES, c_int64, c_uint64]
    library.trainbench_begin.restype = c_void_p
    library.trainbench_train_buffer.argtypes = [c_void_p, c_void_p, c_void_p]
    library.trainbench_train_buffer.restype = c_bool
    return library


@cache  # the trainer's buffers stay in place, and making a view takes longer than using it
def floats_at(address: int, shape: tuple[int, ...]) -> Array:
    array: Array = np.ctypeslib.as_array(ctypes.cast(address, POINTER(c_float)), shape)
    return array


class Training:
    def __init__(self, backend: Backend, request: LearnRequest) -> None:
        case = read_case(request)
        assert isinstance(case.problem, Ppo)
        batch = case.problem.batch
        self._obs, self._act = (int(request.fields[key]) for key in ("obs", "act"))
        self._shapes = [(batch, self._obs), (batch, self._act), *[(batch,)] * 4]
        self._parameters = read_tensors(Path(request.parameters))
        self._learner = backend.learner(case, self._parameters)
        # Frameworks trace and compile in the first call, which belongs to the set-up.
        self._learner.update(Minibatch(*(np.ones(shape, np.float32) for shape in self._shapes)))
        self._learner.restore()

        self._failure: BaseException = MemoryError("the trainer failed")
        calls: list[Callable[..., None]] = [self._infer, self._update, self._wait]
        self._callbacks = [kind(self._guarded(call)) for kind, call in zip(CALLBACK_TYPES, calls)]
        self._library = load_trainer()
        self._trainer = self._library.trainbench_begin(*self._callbacks, batch, request.seed)
        if not self._trainer:
            raise self._failure

    def train(self, request: TrainRequest) -> TrainReply:
        log_std = np.ascontiguousarray(self._parameters["log_std"], np.float32)
        report = (c_double * len(fields(TrainReply)))()  # filled in the order of those fields
        if not self._library.trainbench_train_buffer(self._trainer, log_std.ctypes.data, report):
            raise self._failure
        self._parameters = self._learner.parameters()
        write_tensors(Path(request.parameters), self._parameters)
        return TrainReply(*report)

    def _guarded(self, call: Callable[..., None]) -> Callable[..., bool]:
        """ctypes would print an exception and go on, so it is kept until the trainer returns."""

        def guarded(*arguments: Any) -> bool:
            try:
                call(*arguments)
            except Exception as error:
                self._failure = error
                return False
            return True

        return guarded

    def _infer(self, observations: int, rows: int, policy: int, values: int) -> None:
        means, estimates = self._learner.infer(floats_at(observations, (rows, self._obs)))
        floats_at(policy, (rows, self._act))[:] = means
        floats_at(values, (rows,))[:] = estimates

    def _update(self, addresses: Any) -> None:
        self._learner.update(Minibatch(*map(floats_at, addresses.contents, self._shapes)))

    def _wait(self, transfer_seconds: Any) -> None:
        self._learner.wait()
        transfer_seconds[0] = self._learner.transfer_seconds
