#!/usr/bin/env bash
# Which libraries an installation copies, and which run paths it keeps, with stand-ins for an
# environment that has an MPI and a toolkit that has a rival runtime.
#   carry_test.sh CMAKE COMPILER OBJDUMP
# shellcheck disable=SC2016  # $ORIGIN is for the loader
set -euo pipefail
cmake=$1 compiler=$2 objdump=$3
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p environment toolkit build/libexec/trainbench

link() { "$compiler" -shared -nostdlib -Wl,--no-as-needed -x c++ /dev/null -x none -o "$@"; }
# library FOLDER NAME VERSION [NEEDED...]
library() {
  link "$1/$2.$3" "-Wl,-soname,$2,-rpath,$work/$1,--defsym,version_$3=0" "${@:4}"
  ln -s "$2.$3" "$1/$2"
}
# program NAME RUN_PATH NEEDED...
program() { link "build/libexec/trainbench/$1" '-Wl,-rpath,$ORIGIN/../../lib/trainbench:'"$2" "${@:3}"; }
run_path() { "$objdump" -p "$1" | awk '$1 ~ /^R(UN)?PATH$/ { print $2 }'; }

library environment libruntime.so.6 9
library toolkit libruntime.so.6 10
library environment libfabric.so.1 0
library environment libmpi.so.40 0 environment/libfabric.so.1
library toolkit libcudart.so.13 0
program plain "$work/environment" environment/libruntime.so.6
program ranks "$work/environment" environment/lib{mpi.so.40,runtime.so.6}
program gpu "$work/toolkit:$work/environment" toolkit/lib{cudart.so.13,runtime.so.6}

cp -r build installed
cat >install.cmake <<EOF
include("$project/cmake/CarryLibraries.cmake")
trainbench_find_programs(programs "$work/build")
trainbench_carry_libraries(BUT_SYSTEM \${programs})
trainbench_detach_programs("$work/build" \${programs})
EOF
"$cmake" -DCMAKE_INSTALL_PREFIX=installed "-DCMAKE_OBJDUMP=$objdump" -P install.cmake

set -x
cd installed/libexec/trainbench
private=../../lib/trainbench
[[ $(ls $private) == libruntime.so.6 ]]
[[ $(run_path $private/libruntime.so.6) == '$ORIGIN' ]]
[[ $(run_path plain) == "\$ORIGIN/$private" ]]
[[ $(run_path ranks) == "\$ORIGIN/$private:$work/environment"* ]]
[[ $(run_path gpu) == "\$ORIGIN/$private:$work/toolkit" ]]
grep -q version_10 $private/libruntime.so.6
