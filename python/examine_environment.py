"""Tells `bench doctor` about the Python environment that runs it.

Without arguments it lists what is installed, and imports no framework. With the names of modules it
imports those in turn. Each line that starts with "facts: " is a whole answer, and the last counts.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import platform
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from trainbench_worker.system import loaded_files

MODULES = ("torch", "torchvision", "torchaudio", "tensorflow", "jax")
RELEVANT_PACKAGE = re.compile(r"torch|tensorflow|jax|nvidia-|cuda-|triton")
COMPILERS = ("cl",) if sys.platform == "win32" else ("gcc", "clang")
GPU_LIBRARY = re.compile(r"lib(cu(?!rl|ps|rses)|nv|nccl|npp).*\.so|(cu|nv|npp).*64_.*\.dll")


def publish(python: dict[str, Any]) -> None:
    print("\nfacts: " + json.dumps({"pythons": [python]}), file=sys.__stdout__, flush=True)


def package_name(spelling: str) -> str:
    return re.sub(r"[-_.]+", "-", spelling).lower()


def installed_packages() -> dict[str, metadata.Distribution]:
    """Of two copies, the first on the path, which is the one that is imported."""
    found: dict[str, metadata.Distribution] = {}
    for folder in map(Path, sys.path):
        for record in sorted(folder.glob("*.dist-info")) + sorted(folder.glob("*.egg-info")):
            name = package_name(record.stem.split("-")[0])
            if RELEVANT_PACKAGE.match(name):
                found.setdefault(name, metadata.Distribution.at(record))
    return found


def libraries_of(package: metadata.Distribution) -> list[Path]:
    paths = (line.split(",")[0] for line in (package.read_text("RECORD") or "").splitlines())
    return [
        Path(str(package.locate_file(path)))
        for path in paths
        if (".so" in path or ".dll" in path) and GPU_LIBRARY.match(path.rpartition("/")[2])
    ]


def requirements(package: metadata.Distribution, extras: set[str]) -> Iterator[Any]:
    """Those for NVIDIA's packages that apply here; none where no parser for them is installed."""
    lines = [line for line in package.requires or [] if line.startswith(("nvidia", "cuda-toolkit"))]
    for module in ("packaging.requirements", "pip._vendor.packaging.requirements") if lines else ():
        try:
            parse = importlib.import_module(module).Requirement
        except ImportError:
            continue
        for wanted in map(parse, lines):
            if not wanted.marker or any(
                wanted.marker.evaluate({"extra": e}) for e in {"", *extras}
            ):
                yield wanted
        return


def missing_wheels(
    name: str, packages: dict[str, metadata.Distribution], extras: set[str]
) -> Iterator[str]:
    """NVIDIA's wheels that the package requires, and that are absent or have lost a library."""
    for wanted in requirements(packages[name], extras) if name in packages else ():
        other = package_name(wanted.name)
        if other == "cuda-toolkit":
            yield from missing_wheels(other, packages, wanted.extras)
        elif other not in packages or not all(map(Path.exists, libraries_of(packages[other]))):
            yield f"{other}{wanted.specifier}"


def conda_builds() -> dict[str, str]:
    builds = {}
    for record in Path(sys.prefix, "conda-meta").glob("*-*-*.json"):
        name, _, build = record.stem.rsplit("-", 2)
        if name in (*MODULES, "pytorch", "jaxlib"):
            builds[name] = build
    return builds


def loader_path_files(names: set[str]) -> list[str]:
    """The files of these names that the loader may take before a wheel's own."""
    folders = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    paths = [Path(folder, name) for folder in folders for name in sorted(names)]
    return [os.path.realpath(path) for path in paths if os.access(path, os.R_OK)]


def is_importable(module: str) -> bool:
    spec = importlib.util.find_spec(module)
    # A folder that an uninstall left behind is a namespace, with no origin.
    return spec is not None and spec.origin is not None


def survey() -> dict[str, Any]:
    packages = installed_packages()
    libraries = [
        path
        for name, package in packages.items()
        if name.startswith("nvidia-") or name == "torch"
        for path in libraries_of(package)
        if path.exists()
    ]
    installers = [(packages[m].read_text("INSTALLER") or "") for m in MODULES if m in packages]
    header = Path(sysconfig.get_paths()["include"], "Python.h")
    return {
        "version": platform.python_version(),
        "installer": installers[0].strip() if installers else "pip",
        "packages": {name: package.version for name, package in packages.items()},
        "conda_builds": conda_builds(),
        "wheel_files": [os.path.realpath(path) for path in libraries],
        "loader_path_files": loader_path_files({path.name for path in libraries}),
        "compiler": os.environ.get("CC") or next(filter(None, map(shutil.which, COMPILERS)), None),
        "headers": str(header.parent) if header.exists() else None,
        "frameworks": [
            {"name": name, "missing_packages": sorted(set(missing_wheels(name, packages, set())))}
            for name in MODULES
            if is_importable(name)
        ],
    }


def loaded_gpu_libraries() -> list[str]:
    return sorted(path for path in set(loaded_files()) if GPU_LIBRARY.match(Path(path).name))


def describe_torch(torch: Any, facts: dict[str, Any]) -> None:
    # A build for another maker's GPUs is not one for the CPU alone.
    if torch.version.hip or getattr(torch.version, "xpu", None):
        return
    facts["cuda"] = torch.version.cuda
    if not torch.version.cuda:
        return
    # The public functions give nothing without a GPU, or raise where the versions differ.
    if flags := getattr(torch._C, "_cuda_getArchFlags", str)():
        facts["cuda_code"] = flags.split()
    if cudnn := getattr(torch._C, "_cudnn", None):
        facts["cudnn"] = ".".join(map(str, cudnn.getCompileVersion()))
        facts["loaded_cudnn"] = ".".join(map(str, cudnn.getRuntimeVersion()))
    facts["finds_gpu"] = torch.cuda.is_available()


def describe_torchvision(torchvision: Any, facts: dict[str, Any]) -> None:
    # It imports even where its operators do not load.
    torchvision.extension._assert_has_ops()
    if cuda := getattr(getattr(torchvision, "version", None), "cuda", None):
        facts["cuda"] = cuda


def describe_tensorflow(tensorflow: Any, facts: dict[str, Any]) -> None:
    build = tensorflow.sysconfig.get_build_info()
    if build.get("is_rocm_build"):
        return
    facts["cuda"] = build.get("cuda_version") if build.get("is_cuda_build") else None
    if not facts["cuda"]:
        return
    if build.get("cudnn_version"):
        facts["cudnn"] = build["cudnn_version"]
    # Its compute_90 stands for both the cubin and the PTX, as a bare 90 does for CMake.
    codes = build.get("cuda_compute_capabilities", [])
    facts["cuda_code"] = [code.replace("compute_", "").replace(".", "") for code in codes]
    facts["finds_gpu"] = bool(tensorflow.config.list_physical_devices("GPU"))


def describe_jax(_: Any, facts: dict[str, Any]) -> None:
    # Asking JAX for its devices would reserve most of their memory, so only the step in which
    # its plug-in loads NVIDIA's libraries is taken.
    plugins = importlib.util.find_spec("jax_plugins")
    for folder in (plugins and plugins.submodule_search_locations) or ():
        for place in Path(folder).glob("xla_cuda*"):
            plugin = importlib.import_module(f"jax_plugins.{place.name}")
            if hasattr(plugin, "_load_nvidia_libraries"):
                plugin._load_nvidia_libraries()
    versions = getattr(importlib.import_module("jax._src.lib"), "cuda_versions", None)
    if versions:
        facts["cuda"] = versions.cuda_runtime_build_version()
        facts["cudnn"] = versions.cudnn_build_version()
        if loaded := versions.cudnn_get_version():
            facts["loaded_cudnn"] = loaded


DESCRIBERS = {
    "torch": describe_torch,
    "torchvision": describe_torchvision,
    "tensorflow": describe_tensorflow,
    "jax": describe_jax,
}


def import_each(names: list[str]) -> None:
    frameworks: list[dict[str, Any]] = []
    for name in names:
        facts: dict[str, Any] = {"name": name}
        frameworks.append(facts)
        publish({"frameworks": frameworks})
        try:
            module = importlib.import_module(name)
            facts["version"] = str(module.__version__)
            if name in DESCRIBERS:
                DESCRIBERS[name](module, facts)
        except Exception as error:
            facts["error"] = f"{type(error).__name__}: {error}"
        facts["imported"] = "error" not in facts
        if name == names[0]:
            facts["files"] = loaded_gpu_libraries()
        publish({"frameworks": frameworks})
        if not frameworks[0]["imported"]:
            return


if __name__ == "__main__":
    if sys.argv[1:]:
        import_each(sys.argv[1:])
    else:
        publish(survey())
