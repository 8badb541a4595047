"""Starts a framework, and takes the driver's requests. Like protocol.py, it runs without NumPy."""

from __future__ import annotations

import gc
import importlib
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from . import protocol
from .protocol import Refusal, Reply, Request, StartRequest, UnsupportedError, summary
from .system import pipe_address

OLDEST_PYTHON = (3, 9)

# For each back end: its framework, and the folder of this package that drives it.
FRAMEWORKS = {
    "torch": ("torch", "pytorch"),
    "torch-compile": ("torch", "pytorch"),
    "torch-cuda": ("torch", "pytorch"),
    "torch-cuda-compile": ("torch", "pytorch"),
    "tensorflow": ("tensorflow", "tensorflow"),
}


def require_module(name: str, variant: str) -> None:
    try:
        importlib.import_module(name)
    except Exception as error:
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == name
        problem = f"has no {name}" if is_absent else f"cannot import {name} ({summary(error)})"
        raise UnsupportedError(
            f"{sys.executable} {problem}: {'install' if is_absent else 'reinstall'} {name} there "
            f"with pip or conda, or name another environment, as in {variant}@.venv"
        ) from error


def load_framework(variant: str) -> ModuleType:
    """Gives the module of its back end."""
    if variant not in FRAMEWORKS:
        raise UnsupportedError(f"set TRAINBENCH_VARIANT to one of {', '.join(FRAMEWORKS)}")
    if sys.version_info < OLDEST_PYTHON:
        raise UnsupportedError(
            f"{sys.executable} is older than Python {OLDEST_PYTHON[0]}.{OLDEST_PYTHON[1]}: "
            f"name another environment, as in {variant}@.venv"
        )
    # As activating the environment would, so that a framework finds the compilers in it.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    framework, folder = FRAMEWORKS[variant]
    require_module(framework, variant)
    require_module("numpy", variant)
    return importlib.import_module(f".{folder}.backend", __package__)


def load_quickly(variant: str) -> ModuleType | Exception:
    """Nearly all that an import makes lives on, so collecting garbage meanwhile only costs time."""
    gc.disable()
    try:
        return load_framework(variant)
    except Exception as error:
        return error
    finally:
        gc.freeze()
        gc.enable()


class Conversation:
    """Turns each request into one reply, whatever goes wrong."""

    def __init__(self) -> None:
        self._service: Callable[[Request], Reply] | None = None
        self._variant = os.environ.get("TRAINBENCH_VARIANT", "")
        # Before any request, so that the driver can have several frameworks load at once.
        self._framework = load_quickly(self._variant)

    def _start(self, request: StartRequest) -> Callable[[Request], Reply]:
        if isinstance(self._framework, Exception):
            raise self._framework
        from .service import Service  # only now, since it needs NumPy

        backend = self._framework.make_backend(self._variant, request.threads, request.device)
        return Service(backend).answer

    def answer(self, message: Request | bytes) -> Reply:
        try:
            request = protocol.read_request(message) if isinstance(message, bytes) else message
            if isinstance(request, StartRequest):
                self._service = self._start(request)
            if self._service is None:
                raise protocol.out_of_turn(request)
            return self._service(request)
        except UnsupportedError as error:
            return Refusal("skipped", str(error))
        except Exception as error:
            traceback.print_exc()
            return Refusal("failed", summary(error))


def serve(folder: Path) -> int:
    conversation = Conversation()
    inward, outward = (pipe_address(folder / name) for name in ("requests", "replies"))
    with inward.open("rb") as requests, outward.open("w", newline="\n") as replies:
        for line in requests:
            print(protocol.reply_line(conversation.answer(line)), file=replies, flush=True)
    return 0


def run_alone(folder: Path) -> int:
    """For a debugger or a profiler: one job, with no driver."""
    outputs = str(folder / "outputs.safetensors")
    conversation = Conversation()
    for request in (
        protocol.read_job(StartRequest, folder),
        protocol.PlanRequest(str(folder)),
        protocol.TimeRequest(runs=1, warm=True, poison=True, outputs=outputs),
    ):
        reply = conversation.answer(request)
        print(protocol.reply_line(reply))
        if isinstance(reply, Refusal):
            return 4 if reply.status == "skipped" else 3
    return 0


def read_model(folder: Path) -> NoReturn:
    try:
        load_framework("torch").require_recent_version()
        from .pytorch.user.reader import answer

        code, reason = answer(folder)
    except UnsupportedError as error:
        code, reason = 2, str(error)
    (folder / "refusal.txt").write_bytes(reason.encode("utf-8", "replace"))
    os._exit(code)  # the user's file may have left threads running


def main(arguments: list[str]) -> int:
    program, *words = arguments
    if len(words) == 2 and words[0] == "--serve":
        return serve(Path(words[1]))
    if len(words) == 2 and words[0] == "--read":
        read_model(Path(words[1]))
    if len(words) == 1 and Path(words[0], "job.json").is_file():
        return run_alone(Path(words[0]))
    print(
        f"usage: TRAINBENCH_VARIANT=BACKEND python3 {program} JOB_FOLDER\n"
        "Runs one job alone. `bench verify --keep-jobs` leaves such folders.",
        file=sys.stderr,
    )
    return 2
