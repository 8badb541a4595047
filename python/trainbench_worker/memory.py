"""This process's memory, as system/own_memory.h gives it to the native workers."""

import ctypes
import sys
from pathlib import Path


def status_bytes(*labels: str) -> int:
    if sys.platform != "linux":
        return 0
    lines = map(str.split, Path("/proc/self/status").read_text(errors="replace").splitlines())
    return sum(1024 * int(words[1]) for words in lines if words and words[0][:-1] in labels)


def restart_peak() -> bool:
    """Gives freed memory back to the system, and lets the peak start from what is left."""
    if sys.platform != "linux":
        return False
    try:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    except (AttributeError, OSError):  # another C library than glibc, or a sandbox
        return False
    return True


def peak_bytes() -> int:
    """The most that was resident since restart_peak(), without files such as libraries."""
    return status_bytes("VmHWM") - status_bytes("RssFile", "RssShmem")
