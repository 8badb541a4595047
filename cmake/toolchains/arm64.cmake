# Linux on Arm, from Linux on x86-64. scripts/setup-cross.sh unpacks Debian's libraries in
# BENCH_CROSS_PREFIX.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64)

set(CMAKE_SYSROOT "$ENV{BENCH_CROSS_PREFIX}")
include("${CMAKE_CURRENT_LIST_DIR}/only_root_path.cmake")
