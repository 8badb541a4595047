"""What tells one build of PyTorch from another."""

import re

import torch

from ..backend import Facts, loaded_file
from ..protocol import Library


def configured(pattern: str) -> str:
    match = re.search(pattern, torch.__config__.show(), re.MULTILINE)
    return match[1].strip() if match else ""


def openmp_runtime() -> str:
    return loaded_file("libiomp", "libomp", "libgomp")


def cpu_libraries() -> list[Library]:
    own_file = loaded_file("libtorch_cpu")
    blas = loaded_file("libmkl_core", "libopenblas", "libblis", "libblas") or own_file
    libraries = [Library("PyTorch", str(torch.__version__), own_file)]
    if mkl_version := configured(r"Math Kernel Library Version (\S+)"):
        libraries.append(Library("MKL", mkl_version, loaded_file("libmkl_core") or own_file))
    else:
        libraries.append(Library("BLAS", configured(r"BLAS_INFO=(\w+)"), blas))
    if onednn_version := configured(r"(?:MKL-DNN|oneDNN) v(\S+)"):
        libraries.append(Library("oneDNN", onednn_version, loaded_file("libdnnl") or own_file))
    if openmp_version := configured(r"OpenMP (\d+)"):
        libraries.append(Library("OpenMP", openmp_version, openmp_runtime()))
    return libraries


def gpu_libraries() -> list[Library]:
    return [
        Library("PyTorch", str(torch.__version__), loaded_file("libtorch_cuda.")),
        Library("CUDA runtime", str(torch.version.cuda), loaded_file("libcudart")),
        Library("cuDNN", str(torch.backends.cudnn.version()), loaded_file("libcudnn.", "cudnn64_")),
    ]


def build_details() -> Facts:
    return {
        "isa": torch.backends.cpu.get_cpu_capability().lower(),
        "commit": torch.version.git_version,
        "build_type": configured(r"BUILD_TYPE=(\w+)"),
        "build_compiler": configured(r"- ((?:GCC|clang) .*)"),
        # Warnings and folders change no code, and would bury the flags that do.
        "build_flags": " ".join(
            flag
            for flag in configured(r"CXX_FLAGS=(.*?), [A-Z_]+=").split()
            if re.match(r"-[ODm]|-f(?!.*prefix-map|diagnostics|message)", flag)
        ),
        "build_options": " ".join(re.findall(r"\b(USE_\w+)=(?:ON|1)\b", torch.__config__.show())),
    }


def gpu_details(place: torch.device) -> Facts:
    properties = torch.cuda.get_device_properties(place)
    return {
        "device": properties.name,
        "capability": f"{properties.major}.{properties.minor}",
        "memory_bytes": properties.total_memory,
        "build_architectures": " ".join(torch.cuda.get_arch_list()),
    }
