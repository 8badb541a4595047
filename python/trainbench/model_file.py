"""Turns a model that lives in this process into a file, which is what `--model` reads."""

from __future__ import annotations

import linecache
import marshal
import os
import pickle
import re
import shutil
import site
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CodeType
from typing import Any, Union

Model = Union[str, "os.PathLike[str]", Callable[..., Any], tuple[Any, ...]]

# It runs in the Python of each PyTorch back end, which need not have this package.
TEXT = '''\
"""Written by the package trainbench, for a model that was given to it as an object."""

import linecache
import pickle
import sys
from pathlib import Path

if {python!r} not in (None, sys.version_info[:2]):
    raise RuntimeError({other_python!r})

# This file has the function's name, and must not hide a module of the same name.
sys.modules.pop(__name__, None)
folder = Path(__file__).absolute().parent
others = [entry for entry in sys.path if Path(entry).absolute() != folder]
sys.path[:] = [str(folder / "packages"), *{folders!a}, *others]
linecache.cache.update({sources!a})


def load():
    return pickle.loads((folder / "model.pickle").read_bytes())


build = {build}
'''


def spelt_value(value: object) -> str:
    """A range is a sweep."""
    if not isinstance(value, range):
        return f"{value}"
    if not value:
        raise ValueError(f"keys: {value} is empty")
    first, last = sorted((value[0], value[-1]))
    return f"{first}..{last}+{abs(value.step)}"


class ModelOption:
    """The value of `--model`, and the temporary folder that it may name."""

    def __init__(self, model: Model, keys: Mapping[str, object]) -> None:
        self.folder: Path | None = None
        for text in (*keys, *keys.values()):
            if isinstance(text, str) and "," in text:
                raise ValueError(f"keys: the comma in {text!r} would start another key")
        spelt_keys = [f"{key}={spelt_value(value)}" for key, value in keys.items()]
        if isinstance(model, (str, os.PathLike)):
            place = os.fspath(model)
        else:
            name = name_of(model)
            self.folder = Path(tempfile.mkdtemp(prefix="trainbench-model-"))
            place = str(self.folder / f"{name}.py")
            try:
                write_model(model, Path(place))
            except BaseException:
                self.remove()
                raise
        self.text = ",".join([place, *spelt_keys])

    def remove(self) -> None:
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


def is_module(value: object) -> bool:
    return hasattr(value, "state_dict") and not isinstance(value, type)


def name_of(model: object) -> str:
    """The NAME of the case `custom:NAME`: the function's, or that of the module's class."""
    if isinstance(model, tuple) and len(model) in (2, 3) and is_module(model[0]):
        name = type(model[0]).__name__.lower()
    elif callable(model) and not is_module(model):
        name = getattr(getattr(model, "func", model), "__name__", "")  # func: of a partial
    else:
        raise TypeError(
            "model: expected a function that returns (module, inputs), such a tuple, a file or a "
            f"name such as 'torchvision:resnet18'; not this {type(model).__name__}"
        )
    return name if re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII) else "model"


def pickle_model(model: object, folder: Path) -> set[str]:
    """Returns the scripts and notebook cells whose byte code had to go along."""
    import cloudpickle

    sources: set[str] = set()

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> object:
            if not isinstance(value, CodeType):
                return super().reducer_override(value)
            # cloudpickle would drop the file's name, which a traceback needs.
            sources.add(value.co_filename)
            return marshal.loads, (marshal.dumps(value),)

    with (folder / "model.pickle").open("wb") as file:
        try:
            Pickler(file).dump(model)
        except (TypeError, RuntimeError, pickle.PicklingError) as error:
            raise TypeError(
                f"model: it cannot be sent to another process ({error}). Give a function that "
                "makes or imports what it needs, or the path of a file"
            ) from error
    shutil.copytree(Path(cloudpickle.__file__).parent, folder / "packages/cloudpickle")
    return sources


def write_model(model: object, file: Path) -> None:
    sources = pickle_model(model, file.parent)
    major, minor = sys.version_info[:2]
    text = TEXT.format(
        python=(major, minor) if sources else None,
        other_python=f"this model was defined in a script or notebook of Python {major}.{minor}, "
        "and cannot run in another version; move it to a file, and import it or give its path",
        folders=import_folders(),
        sources={name: (0, None, linecache.getlines(name), name) for name in sources},
        build="load" if isinstance(model, tuple) else "load()",
    )
    file.write_text(text, encoding="ascii")


def import_folders() -> list[str]:
    """Where the user's own modules are. This environment's PyTorch must not reach another."""
    installed = [
        Path(folder).resolve()
        for folder in (
            sysconfig.get_path("stdlib"),
            sysconfig.get_path("platstdlib"),
            site.getusersitepackages(),
            *site.getsitepackages(),
        )
    ]
    return [
        str(folder)
        for folder in (Path(entry).resolve() for entry in sys.path)
        if not any(map(folder.is_relative_to, installed))
        and folder.exists()
        and not (folder / "torch/__init__.py").exists()
    ]
