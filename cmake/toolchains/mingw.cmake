# Windows on x86-64, from Linux. scripts/setup-cross.sh puts the libraries in BENCH_CROSS_PREFIX.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

set(CMAKE_FIND_ROOT_PATH "$ENV{BENCH_CROSS_PREFIX}" "$ENV{BENCH_CROSS_PREFIX}/conda/Library")
set(BENCH_VCOMP "$ENV{BENCH_CROSS_PREFIX}/conda/Library/bin/vcomp140.dll")
include("${CMAKE_CURRENT_LIST_DIR}/only_root_path.cmake")
