# macOS on Arm, from Linux, with Zig's clang. It only compiles: the libraries that it finds are Linux's.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(prefix "$ENV{BENCH_CROSS_PREFIX}")
set(CMAKE_CXX_COMPILER "${prefix}/c++")
set(CMAKE_INSTALL_NAME_TOOL true)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)

set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES "${prefix}/include" "${prefix}/conda/include"
    "${prefix}/../arm64/usr/include/aarch64-linux-gnu")
set(OpenMP_CXX_FLAGS "-Xclang -fopenmp" CACHE STRING "")
set(OpenMP_CXX_LIB_NAMES omp CACHE STRING "")
set(OpenMP_omp_LIBRARY "${prefix}/conda/lib/libomp.dylib" CACHE FILEPATH "")

set(CMAKE_FIND_ROOT_PATH "${prefix}" "${prefix}/../arm64")
include("${CMAKE_CURRENT_LIST_DIR}/only_root_path.cmake")
