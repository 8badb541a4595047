"""Spells keyword arguments as the command's options."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Union

Place = Union[str, "os.PathLike[str]"]
Value = Union[Place, int, float]
Option = Union[Value, bool, Iterable[Value], Mapping[str, Value], None]

# The command takes these one at a time.
SINGULARS = {
    "cases": "case",
    "backends": "backend",
    "labels": "label",
    "names": "name",
    "prices": "price",
}


def option_words(options: Mapping[str, Option]) -> list[str]:
    """`max_gflop=2` is `--max-gflop 2`. A list or a dict repeats the option, and True is a flag."""
    words: list[str] = []
    for keyword, given in options.items():
        if keyword in ("format", "help", "version"):
            raise TypeError(f"{keyword} is not an option here; a Run's report() gives the formats")
        name = "--" + SINGULARS.get(keyword, keyword).replace("_", "-")
        if given is None or isinstance(given, bool):
            words += [name] if given else []
            continue
        values = value_words(given)
        # Left out, the option would select the default suite, or every back end.
        if not values and not isinstance(given, Mapping):
            raise ValueError(f"{keyword} is empty; leave it out for the default")
        for value in values:
            words += [name, value]
    return words


def value_words(given: Value | Iterable[Value] | Mapping[str, Value]) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{key}={word(value)}" for key, value in given.items()]
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [word(value) for value in given]
    return [word(given)]


def word(value: object) -> str:
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
