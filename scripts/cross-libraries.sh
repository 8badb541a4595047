# shellcheck shell=bash disable=SC2154  # it shares its variables with setup.sh
# Sourced by setup-cross.sh: fetches other platforms' libraries, and builds those that nobody has built.

# made_once NAME FUNCTION: has the function fill the new folder of that name, again if this file changes.
made_once() {
  local folder=${BENCH_CROSS_PREFIX%/*}/$1 work
  cmp -s "${BASH_SOURCE[0]}" "$folder/.made-from" && return
  say "fetching the libraries of $1 into $folder"
  rm -rf "$folder"
  work=$folder/work
  mkdir -p "$work"
  (cd "$work" && "$2" "$folder")
  rm -rf "$work"
  cp "${BASH_SOURCE[0]}" "$folder/.made-from"
}

# apt for Arm and for sources, with this machine's mirror and a state of its own in this folder.
private_apt() {
  local options=(-o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/none"
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o Dir::State::Status=/dev/null
    -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)")
  if [[ ! -e sources.list ]]; then
    mkdir -p lists/partial archives/partial none
    quietly as_root apt-get update
    # shellcheck disable=SC2016  # apt's own variables
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Label: Debian' 'Component: main' |
      sort -u | sed 's/.*/deb &\ndeb-src &/' >sources.list
    [[ -s sources.list ]] || fail "BENCH_PRESET=$preset needs Debian"
    quietly apt-get "${options[@]}" update
  fi
  quietly apt-get "${options[@]}" "$@"
}

# unpack_source PACKAGE [OPTION...]: Debian's source, into a folder of that name.
unpack_source() {
  private_apt source --download-only "$1"
  quietly dpkg-source "${@:2}" --extract "$1"_*.dsc "$1"
}

# foreign_packages PLATFORM PREFIX PACKAGE...: from conda-forge.
foreign_packages() {
  type -P micromamba >/dev/null || fail "BENCH_PRESET=$preset needs micromamba on the PATH"
  quietly env CONDA_OVERRIDE_WIN=10 CONDA_OVERRIDE_OSX=14 micromamba create --yes --platform "$1" \
    --prefix "$2" --override-channels --channel conda-forge "${@:3}"
}

# unpack_wheels FOLDER ARGUMENT...: the arguments go to pip.
unpack_wheels() {
  local wheel
  [[ -d pip ]] || quietly /usr/bin/python3 -m venv pip
  quietly pip/bin/pip download --only-binary :all: --dest wheels "${@:2}"
  for wheel in wheels/*.whl; do unzip -qo "$wheel" -d "$1"; done
  rm -r wheels
}

# This machine's copies serve any platform. Linked one by one, since its C library lies beside them.
link_header_libraries() {
  local name
  mkdir -p "$1/include" "$1/share/cmake"
  for name in boost CLI eigen3 nlohmann; do ln -s "/usr/include/$name" "$1/include/"; done
  cp -rL /usr/share/cmake/{CLI11,nlohmann_json} "$1/share/cmake/"
  mkdir -p "$1/share/eigen3" && cp -rL /usr/share/eigen3/cmake "$1/share/eigen3/"
}

fetch_arm_libraries() {
  local package link
  private_apt install --yes --download-only --no-install-recommends libstdc++6 libgomp1 \
    libbenchmark-dev libfmt-dev libcpu-features-dev libdnnl-dev libhwy-dev libgmock-dev \
    libyaml-cpp-dev libicu-dev libuv1-dev libhwloc-dev
  # The cross compiler has the C library's headers.
  rm -f archives/{libc6-dev,linux-libc-dev}_*
  for package in archives/*.deb; do dpkg-deb --extract "$package" "$1"; done
  find "$1" -type l -lname '/*' | while read -r link; do
    ln -sfn "$1$(readlink "$link")" "$link"
  done
  link_header_libraries "$1/usr"
}

# build_for_windows PREFIX FOLDER [ARGUMENT...]
build_for_windows() {
  quietly cmake -G Ninja -S "$2" -B "${2##*/}-build" --toolchain "$root/cmake/toolchains/mingw.cmake" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-O1 -DNDEBUG' -DCMAKE_INSTALL_PREFIX="$1" \
    -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache -DBUILD_TESTING=OFF "${@:3}"
  quietly cmake --build "${2##*/}-build" --target install
}

fetch_windows_libraries() {
  local package
  foreign_packages win-64 "$1/conda" python=3.12 icu libhwloc msmpi vc14_runtime vcomp14
  unpack_wheels onednn --platform win_amd64 --no-deps onednn{,-devel}-cpu-vcomp==2023.2.0
  cp -r onednn/*.data/data/Library/* "$1/"
  link_header_libraries "$1"
  # Debian's patches are for its own build, but one of them gives Highway its files for CMake.
  for package in benchmark fmtlib googletest libuv1 yaml-cpp; do
    unpack_source "$package" --skip-patches
  done
  unpack_source highway
  build_for_windows "$1" benchmark -DBENCHMARK_ENABLE_{TESTING,WERROR}=OFF -DHAVE_STD_REGEX=ON
  build_for_windows "$1" fmtlib -DFMT_{DOC,TEST}=OFF
  build_for_windows "$1" googletest -DCMAKE_CXX_FLAGS_RELEASE=-O0
  build_for_windows "$1" highway -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
  build_for_windows "$1" libuv1
  build_for_windows "$1" yaml-cpp -DYAML_CPP_BUILD_{TESTS,TOOLS,CONTRIB}=OFF -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
}

# pip would choose the dependencies for Linux, whatever the platform.
fetch_windows_torch() {
  unpack_wheels "$1" --platform win_amd64 --python-version 3.12 --no-deps torch numpy filelock fsspec \
    jinja2 markupsafe 'mpmath<1.4' networkx setuptools sympy typing-extensions
}

# Nothing is linked, so headers are enough, and those of Linux on Arm serve but for two libraries.
fetch_macos_tools() {
  unpack_wheels "$1" ziglang
  chmod +x "$1/ziglang/zig"
  # With -c, CMake's trial programs do not make Zig build a standard library.
  printf '#!/bin/sh\nexec "%s" c++ -target aarch64-macos -c "$@"\n' "$1/ziglang/zig" >"$1/c++"
  chmod +x "$1/c++"
  foreign_packages osx-arm64 "$1/conda" llvm-openmp
  unpack_source libuv1
  cp -r libuv1/include "$1/"
}
