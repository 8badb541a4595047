# shellcheck shell=bash disable=SC2034,SC2154  # it shares its variables with setup.sh
# Sourced by setup.sh: chooses the CUDA toolkit, and installs one from conda-forge if need be.
#
#   BENCH_CUDA         auto (default), off, or a version to install, such as 12 or 12.6
#   BENCH_CUDA_PREFIX  where to install it; default .deps/cuda

installed_nvcc() {
  local candidate
  for candidate in "${CUDACXX:-}" "${CUDAToolkit_ROOT:+$CUDAToolkit_ROOT/bin/nvcc}" nvcc \
    "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" "${CUDA_PATH:+$CUDA_PATH/bin/nvcc}" \
    /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc; do
    type -P "$candidate" && return
  done
  return 1
}

# CUDA 13 and cuDNN 9.11 dropped the GPUs before compute capability 7.5.
has_old_gpu() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    awk '/^[0-9]/ && $1 < 7.5 { old = 1 } END { exit !old }'
}

# The newest CUDA that both the driver and the GPUs support; nothing without a driver for 12.
cuda_for_driver() {
  [[ $(nvidia-smi 2>/dev/null) =~ CUDA[A-Z\ ]*Version\ *:\ *(([0-9]+)\.[0-9]+) ]] || return 0
  local version=${BASH_REMATCH[1]} major=${BASH_REMATCH[2]}
  if ((major > 12)) && has_old_gpu; then
    echo 12
  elif ((major >= 12)); then
    echo "$version"
  fi
}

# cuda_packages VERSION: an environment file for the newest toolkit of that major up to VERSION.
cuda_packages() {
  local major=${1%%.*} most=$1 cudnn=libcudnn-dev
  [[ $most == *.* ]] || most=$major.99
  if has_old_gpu; then cudnn='libcudnn-dev<9.11'; fi
  printf '%s\n' 'name: trainbench-cuda' 'channels: [conda-forge, nodefaults]' 'dependencies:'
  printf '  - %s\n' "cuda-version>=$major,<=$most" cuda-nvcc cuda-cudart-dev libcublas-dev nccl \
    "$cudnn"
}

# install_cuda VERSION PREFIX
install_cuda() {
  mkdir -p "$root/.deps"
  cuda_packages "$1" >"$root/.deps/cuda.yml"
  conda_environment "$root/.deps/cuda.yml" "$2"
}

# A failure costs only the CUDA back ends, and is not tried again unasked.
install_cuda_for_driver() {
  local prefix=$1 failed=$root/.deps/cuda.failed version
  [[ -n $conda_tool && ! -e $failed ]] || return 0
  version=$(cuda_for_driver)
  [[ -n $version ]] || return 0
  say "there is an NVIDIA driver but no CUDA toolkit: getting CUDA $version, which takes about" \
    "3 GB of disk (BENCH_CUDA=off does without)"
  (install_cuda "$version" "$prefix") && return
  touch "$failed"
  say "going on without CUDA; BENCH_CUDA=$version tries again"
}

# Sets cuda_arguments for CMake. They name the compiler, so that a new toolkit is noticed.
choose_cuda() {
  local wanted=${BENCH_CUDA:-auto} prefix=${BENCH_CUDA_PREFIX:-$root/.deps/cuda}
  local enabled=ON nvcc='' host=${CUDAHOSTCXX:-} own=false
  case ${wanted,,} in
    off) enabled=OFF ;;
    auto)
      if [[ ! ${BENCH_CMAKE_ARGS:-} =~ CMAKE_CUDA_COMPILER[=:]|CUDAToolkit_ROOT ]] &&
        ! nvcc=$(installed_nvcc); then
        [[ -e $prefix/.made-from ]] || install_cuda_for_driver "$prefix"
        [[ ! -e $prefix/.made-from ]] || own=true
      fi
      ;;
    1[2-9] | 1[2-9].[0-9])
      install_cuda "$wanted" "$prefix"
      own=true
      ;;
    *) fail "BENCH_CUDA is '$wanted'; use auto, off, or a version from 12 on, such as 12.6" ;;
  esac
  if $own; then
    # conda-forge pairs each nvcc with a g++ that it accepts.
    nvcc=$prefix/bin/nvcc
    host=${host:-$prefix/bin/$(uname -m)-conda-linux-gnu-g++}
  fi
  cuda_arguments=("-DBENCH_CUDA=$enabled" "-DCMAKE_CUDA_COMPILER=$nvcc"
    "-DCMAKE_CUDA_HOST_COMPILER=$host")
}
