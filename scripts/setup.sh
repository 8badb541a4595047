# shellcheck shell=bash
# Sourced by the other scripts: installs dependencies, configures and builds.
#
#   BENCH_PRESET        conda, system, sanitize, or one of setup-cross.sh: windows-mingw, arm64,
#                       macos-compile; default: conda if a conda tool is on the PATH
#   BENCH_CONDA_PREFIX  the conda environment; default .deps/conda
#   BENCH_BUILD_DIR     default build/<preset>
#   BENCH_CMAKE_ARGS    more arguments for CMake, split at spaces
#   BENCH_CUSTOM_FLAGS  the compiler flags of eigen-custom
#   BENCH_CUDA          see setup-cuda.sh

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
conda_tool=$(type -P micromamba || type -P mamba || type -P conda || true)
preset=${BENCH_PRESET:-$([[ -n $conda_tool ]] && echo conda || echo system)}
export BENCH_CONDA_PREFIX=${BENCH_CONDA_PREFIX:-$root/.deps/conda}
conda_file=$root/environment.yml
[[ $preset == conda || $preset == system ]] || BENCH_CUDA=${BENCH_CUDA:-off}

debian_packages=(g++ cmake ninja-build libbenchmark-dev nlohmann-json3-dev libcli11-dev libfmt-dev
  libboost-dev libcpu-features-dev libeigen3-dev libdnnl-dev libhwy-dev libgtest-dev libgmock-dev
  librapidcheck-dev libyaml-cpp-dev libicu-dev mpich libmpich-dev libuv1-dev libhwloc-dev ccache)

say() { echo "trainbench: $*" >&2; }

fail() {
  say "$@"
  exit 2
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    fail "failed: $*"
  }
}

# conda_environment FILE PREFIX: makes the environment, or makes it anew if FILE has changed.
conda_environment() {
  local file=$1 prefix=$2 package packages=()
  cmp -s "$file" "$prefix/.made-from" && return
  [[ -n $conda_tool ]] || fail "${file#"$root"/} needs micromamba, mamba or conda on the PATH"
  if [[ -e $prefix ]]; then
    [[ -e $prefix/.made-from || $prefix == "$root"/.deps/* ]] ||
      fail "$prefix exists and was not made by this script; name a new folder"
    rm -rf "$prefix"
  fi
  say "installing the packages of ${file#"$root"/} into $prefix"
  if [[ ${conda_tool##*/} == micromamba ]]; then
    quietly "$conda_tool" create --yes --prefix "$prefix" --file "$file"
  else
    # Given the file, conda 26 asks for a channel named nodefaults, which a mirror does not have.
    while read -r package; do packages+=("$package"); done \
      <<<"$(sed -n 's/ *#.*//; /^dependencies:/,$s/^ *- //p' "$file")"
    quietly "$conda_tool" create --yes --prefix "$prefix" --override-channels \
      --channel conda-forge "${packages[@]}"
  fi
  cp "$file" "$prefix/.made-from"
}

as_root() { if ((EUID)); then sudo "$@"; else "$@"; fi; }

# debian_install PACKAGE...: installs those that are missing. Elsewhere CMake names what it lacks.
debian_install() {
  type -P apt-get >/dev/null || return 0
  local package missing=() offered=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      grep -qsxF "$package" "$root/.deps/not-packaged" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || type -P sudo >/dev/null || fail "there is no sudo; as root, run:" \
    "apt-get update && apt-get install --no-install-recommends ${missing[*]}"
  say "installing with apt-get: ${missing[*]}"
  quietly as_root apt-get update
  for package in "${missing[@]}"; do
    if [[ -n $(apt-cache madison "$package") ]]; then
      offered+=("$package")
    else
      say "this distribution has no $package; going on without it"
      mkdir -p "$root/.deps" && echo "$package" >>"$root/.deps/not-packaged"
    fi
  done
  quietly as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${offered[@]}"
}

# macOS has bash 3 and BSD's tools, which serve up to here. The environment brings those of GNU.
if [[ $OSTYPE == darwin* ]]; then
  conda_file=$root/environment-macos.yml
  BENCH_CUDA=off
  conda_environment "$conda_file" "$BENCH_CONDA_PREFIX"
  PATH=$BENCH_CONDA_PREFIX/bin:$PATH
  ((BASH_VERSINFO[0] > 3)) || exec bash "$0" "$@"
  [[ $preset != conda ]] || cmake_preset=macos
fi
build_dir=$(realpath -m "${BENCH_BUILD_DIR:-$root/build/$preset}")

# shellcheck source=scripts/setup-cuda.sh
source "$root/scripts/setup-cuda.sh"
# shellcheck source=scripts/setup-cross.sh
source "$root/scripts/setup-cross.sh"

install_dependencies() {
  case $preset in
    conda)
      conda_environment "$conda_file" "$BENCH_CONDA_PREFIX"
      tools=$BENCH_CONDA_PREFIX/bin/
      ;;
    system | sanitize)
      debian_install "${debian_packages[@]}"
      tools=
      ;;
    windows-mingw | arm64 | macos-compile)
      install_cross_dependencies
      tools=
      ;;
    *) fail "BENCH_PRESET is '$preset'; use conda, system, sanitize, windows-mingw or arm64" ;;
  esac
  choose_cuda
  choose_cudnn_frontend
}

# configure FOLDER [ARGUMENT...]: runs CMake unless the folder was configured the same way.
configure() {
  local folder=$1 arguments
  shift
  read -ra arguments <<<"${BENCH_CMAKE_ARGS:-}"
  [[ -z ${BENCH_CUSTOM_FLAGS+set} ]] || arguments+=("-DBENCH_CUSTOM_FLAGS=$BENCH_CUSTOM_FLAGS")
  arguments=(-S "$root" -B "$folder" --preset "${cmake_preset:-$preset}" "${cuda_arguments[@]}"
    "${arguments[@]}" "$@")
  [[ -f $folder/build.ninja && $(cat "$folder/.configured" 2>/dev/null) == "${arguments[*]}" ]] &&
    return
  say "configuring $folder"
  quietly "${tools}cmake" "${arguments[@]}"
  [[ ! -f $folder/configure-findings.txt ]] || cat "$folder/configure-findings.txt" >&2
  echo "${arguments[*]}" >"$folder/.configured"
}

# build TARGET...: silent when there is nothing to do.
build() {
  mkdir -p "$build_dir"
  {
    # Two commands started at once must not build into one folder.
    [[ $OSTYPE == darwin* ]] || flock 9
    install_dependencies
    configure "$build_dir"
    "${tools}ninja" -C "$build_dir" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" 2>&1 |
      { grep --line-buffered -vE '^ninja: (Entering|no work)|Re-checking globbed' || true; } >&2 ||
      fail "the build failed"
  } 9>"$build_dir/.lock" </dev/null
  start_wine
}
