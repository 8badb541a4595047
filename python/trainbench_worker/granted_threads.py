"""The threads that a worker really gets, as bench/worker/granted_threads.cpp finds them."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass

from .system import cpus_of_this_thread


@dataclass
class GrantedThreads:
    count: int
    cpus: list[int]  # on which any of them may run


def unbound_threads(count: int) -> GrantedThreads:
    """Those of a pool that leaves them where this thread may run."""
    return GrantedThreads(count, sorted(cpus_of_this_thread()))


def try_openmp_threads(runtime_file: str, wanted: int) -> GrantedThreads:
    """Asks the runtime for a team, and sees what comes."""
    runtime = ctypes.CDLL(runtime_file)
    if not hasattr(runtime, "GOMP_parallel"):  # as on Windows
        return unbound_threads(wanted)
    masks: list[set[int]] = []
    answer = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(
        lambda _data: masks.append(cpus_of_this_thread())
    )
    # Otherwise the load of this moment would decide.
    was_dynamic = runtime.omp_get_dynamic()
    runtime.omp_set_dynamic(0)
    runtime.GOMP_parallel(answer, None, wanted, 0)
    runtime.omp_set_dynamic(was_dynamic)
    return GrantedThreads(len(masks), sorted({cpu for mask in masks for cpu in mask}))
