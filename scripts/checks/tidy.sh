# shellcheck shell=bash disable=SC2154  # it shares its variables with setup.sh and lint
# Sourced by scripts/lint: runs clang-tidy, except where the same input has been found clean before,
# in this checkout or in any other.

tidy_folder=$build_dir/tidy
tidy_cache=${XDG_CACHE_HOME:-$HOME/.cache}/trainbench/tidy
tidy_command=("$linters/bin/clang-tidy" --config-file=.clang-tidy --quiet -p "$tidy_folder")

jq() { "$linters/bin/jq" "$@"; }

# The target of a cross compiler, and its headers but for its own intrinsics, which clang has too.
other_platform_flags() {
  local folder settings
  settings=$("$1" -E -v -x c++ /dev/null 2>&1)
  printf '%s\n' "--target=$("$1" -dumpmachine)" -nostdlibinc -Qunused-arguments
  echo -D__CPUID_H # leaves out clang's cpuid.h, since MinGW defines one of its functions too
  grep -oP -- '-D \K_LIBCPP\S+' <<<"$settings" | sed 's/^/-D/' || true # Zig configures libc++ so
  sed -n '/^#include <...>/,/^End/s/^ //p' <<<"$settings" | while read -r folder; do
    folder=$(realpath -ms "$folder")
    if [[ $folder == */c++* || $folder == */libcxx* ]]; then
      echo "-isystem$folder"
    elif [[ ! -e $folder/xmmintrin.h && $folder != *"(framework"* ]]; then
      echo "-idirafter$folder"
    fi
  done
}

# The build's commands, as clang needs them.
write_tidy_commands() {
  local compiler sysroot flags=(-Wno-unknown-warning-option -Wno-error)
  # clang must read the standard library of the compiler that builds the project.
  compiler=$(jq -r '.[0].command | split(" ")[0]' "$build_dir/compile_commands.json")
  flags+=("-resource-dir=$("$linters/bin/clang" -print-resource-dir)")
  if [[ $preset == windows-mingw || $preset == macos-compile ]]; then
    mapfile -t -O "${#flags[@]}" flags < <(other_platform_flags "$compiler")
  else
    flags+=("--gcc-install-dir=$(dirname "$("$compiler" -print-libgcc-file-name)")")
    sysroot=$("$compiler" -print-sysroot)
    [[ -z $sysroot ]] || flags+=("--sysroot=$sysroot")
  fi
  # conda's compiler searches its environment unasked, so CMake leaves that folder out.
  [[ $preset != conda ]] || flags+=("-isystem$BENCH_CONDA_PREFIX/include")
  # A source that is built for several instruction sets is read once.
  jq 'map(select(.file | test("[.]c(pp|xx)$"))) | unique_by(.file)
      | map(.command += " " + ($ARGS.positional | map(tojson) | join(" ")))' \
    "$build_dir/compile_commands.json" --args -- "${flags[@]}" >"$tidy_folder/compile_commands.json"
}

# Prints the unity file that includes each source, or else the source itself. Reading the
# libraries' headers once for a dozen sources makes clang-tidy several times faster.
translation_units() {
  local unity_files source
  mapfile -t unity_files < <(jq -r '.[].file | select(endswith(".cxx"))' \
    "$tidy_folder/compile_commands.json")
  for source; do
    grep -lF "\"$root/$source\"" /dev/null "${unity_files[@]}" | sed -n 1p | grep . ||
      echo "$root/$source"
  done | sort -u
}

without_places() {
  jq -Rr 'reduce $ARGS.positional[] as $place (.; split($place) | join("PLACE"))' \
    --args "$build_dir" "$BENCH_CONDA_PREFIX" "$linters" "$root"
}

# tidy_key UNIT: a hash of all that can change the result. Fails if the unit's headers are not known.
tidy_key() {
  local commands inputs
  commands=$(jq --arg unit "$1" 'map(select(.file == $unit))' "$tidy_folder/compile_commands.json")
  inputs=$("$linters/bin/clang-scan-deps" -format=experimental-full \
    -compilation-database <(echo "$commands") 2>/dev/null |
    jq -er '."translation-units"[].commands[]."file-deps"[]') || return
  {
    # The package's name tells apart two builds of one version.
    ls "$linters"/conda-meta/{clang-tools,libclang-cpp}*.json
    echo "${tidy_command[*]}" "$commands"
    # The unit as text, since a unity file holds paths.
    cat .clang-tidy "$1"
    grep -vxF "$1" <<<"$inputs" | xargs -r -d '\n' sha256sum
  } | without_places | sha256sum | cut -d' ' -f1
}

tidy_unit() {
  local key
  key=$(tidy_key "$1") || key=
  if [[ -z $key || ! -e $tidy_cache/$key ]]; then
    echo "$1" >>"$tidy_folder/read"
    "${tidy_command[@]}" "$1" || return
    # What was edited meanwhile has not been checked.
    [[ -n $key && $(tidy_key "$1") == "$key" ]] || return 0
  fi
  touch "$tidy_cache/$key"
}

# tidy SOURCE...
tidy() {
  local units unit
  (($#)) || return 0
  configure "$build_dir"
  # A new source is in no unity file until CMake has seen it.
  quietly flock "$build_dir/.lock" "${tools}ninja" -C "$build_dir" build.ninja
  mkdir -p "$tidy_folder" "$tidy_cache"
  : >"$tidy_folder/read"
  : >"$tidy_folder/clean"
  write_tidy_commands
  mapfile -t units < <(translation_units "$@")
  for unit in "${units[@]}"; do
    (($(jobs -pr | wc -l) < ${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)})) || wait -n || true
    { tidy_unit "$unit" && echo "$unit" >>"$tidy_folder/clean"; } &
  done
  wait
  find "$tidy_cache" -type f -mtime +30 -delete
  say "clang-tidy read $(wc -l <"$tidy_folder/read") of ${#units[@]} units; the others are unchanged"
  (($(wc -l <"$tidy_folder/clean") == ${#units[@]}))
}
