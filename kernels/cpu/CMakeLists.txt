if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(BENCH_X86 TRUE PARENT_SCOPE)
endif()

if(NOT OpenMP_CXX_FOUND)
  set(BENCH_CPU_UNAVAILABLE
      "the compiler has no OpenMP: use g++, or install libomp-dev for clang" PARENT_SCOPE)
  return()
endif()

trainbench_add_library(trainbench_cpu GLOB *.cpp graph/*.cpp
  LINK trainbench_kernels OpenMP::OpenMP_CXX)
# A square root that may set errno cannot be vectorised. No result changes.
target_compile_options(trainbench_cpu PUBLIC $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-fno-math-errno>)
