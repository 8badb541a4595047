"""What differs between Linux, Windows and macOS, as system/ has it for the native workers."""

from __future__ import annotations

import ctypes
import os
import sys
from pathlib import Path

MODULE_SUFFIX = ".dll" if sys.platform == "win32" else ".so"

if sys.platform == "win32":
    CPUS_PER_GROUP = 64
    kernel32 = ctypes.WinDLL("kernel32")
    THIS_PROCESS, THIS_THREAD = ctypes.c_void_p(-1), ctypes.c_void_p(-2)

    def pipe_address(pipe: Path) -> Path:
        return Path(pipe.read_text("ascii"))

    def cpus_of_this_thread() -> set[int]:
        affinity = (ctypes.c_uint64 * 2)()  # a GROUP_AFFINITY
        kernel32.GetThreadGroupAffinity(THIS_THREAD, affinity)
        mask, group = affinity[0], affinity[1] & 0xFFFF
        return {group * CPUS_PER_GROUP + bit for bit in range(CPUS_PER_GROUP) if mask >> bit & 1}

    def loaded_files() -> list[str]:
        modules = (ctypes.c_void_p * 4096)()
        size = ctypes.byref(ctypes.c_uint32())
        kernel32.K32EnumProcessModules(THIS_PROCESS, modules, ctypes.sizeof(modules), size)
        path = ctypes.create_unicode_buffer(32768)
        return [
            path.value
            for module in filter(None, modules)
            if kernel32.GetModuleFileNameW(ctypes.c_void_p(module), path, len(path))
        ]

elif sys.platform == "darwin":

    def pipe_address(pipe: Path) -> Path:
        return pipe

    def cpus_of_this_thread() -> set[int]:
        return set()

    def loaded_files() -> list[str]:
        loader = ctypes.CDLL(None)
        loader._dyld_get_image_name.restype = ctypes.c_char_p
        return [
            os.fsdecode(loader._dyld_get_image_name(i)) for i in range(loader._dyld_image_count())
        ]

else:

    def pipe_address(pipe: Path) -> Path:
        return pipe

    def cpus_of_this_thread() -> set[int]:
        return os.sched_getaffinity(0)

    def loaded_files() -> list[str]:
        maps = Path("/proc/self/maps").read_text(errors="replace").splitlines()
        return [line[line.index("/") :] for line in maps if "/" in line]
