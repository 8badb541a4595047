# shellcheck shell=bash disable=SC2154,SC2034  # it shares its variables with setup.sh
# Sourced by setup.sh: the compilers, libraries and emulators of the presets that build for another
# platform. They need Debian 12, and the folder .deps/PRESET holds what they fetch.

BENCH_CROSS_PREFIX=$(realpath -m "$root/.deps/$preset")
export BENCH_CROSS_PREFIX

# shellcheck source=scripts/cross-libraries.sh
source "$root/scripts/cross-libraries.sh"

# Wine's own processes outlast the program that starts them, and whoever reads its output would wait
# for them. They stay for a minute, since starting them takes longer than most tests.
start_wine() {
  [[ ${emulator:-} == wine ]] || return 0
  { wineserver --persistent=60 && wine cmd /c exit; } </dev/null >/dev/null 2>&1 || true
}

# Sets `emulator` to what runs the preset's programs.
install_cross_dependencies() {
  local packages=(cmake ninja-build ccache libboost-dev libcli11-dev libeigen3-dev nlohmann-json3-dev
    dpkg-dev python3-venv unzip)
  case $preset in
    arm64)
      debian_install "${packages[@]}" g++-aarch64-linux-gnu qemu-user
      made_once arm64 fetch_arm_libraries
      emulator=qemu-aarch64
      # The core of Graviton 2. By default qemu has SVE of 512 bits, which hardly any machine does.
      export QEMU_CPU=${QEMU_CPU:-neoverse-n1} QEMU_LD_PREFIX=$BENCH_CROSS_PREFIX
      export TRAINBENCH_EMULATOR=$emulator
      ;;
    windows-mingw)
      debian_install "${packages[@]}" g++-mingw-w64-x86-64-posix wine wine64
      made_once windows-mingw fetch_windows_libraries
      emulator=wine program_suffix=.exe
      export BENCH_TEST_REGISTRY=1
      # Wine reads file names by the locale. Its own C runtime lacks NumPy's complex functions.
      export WINEPREFIX=$build_dir/wine WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8 \
        WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b' \
        WINEPATH="Z:$BENCH_CROSS_PREFIX/conda;Z:$BENCH_CROSS_PREFIX/conda/Library/bin"
      [[ -e $WINEPREFIX/system.reg ]] || { quietly wine winecfg -v win10 && wineserver --wait; }
      ;;
    macos-compile)
      debian_install "${packages[@]}"
      made_once arm64 fetch_arm_libraries
      made_once macos-compile fetch_macos_tools
      ;;
  esac
}
