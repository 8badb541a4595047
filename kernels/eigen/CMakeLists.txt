# Asking for version 3.4 would reject Eigen 5.
find_package(Eigen3 QUIET NO_MODULE)

set(missing "${BENCH_CPU_UNAVAILABLE}")
if(NOT TARGET Eigen3::Eigen OR Eigen3_VERSION VERSION_LESS 3.4)
  set(missing "Eigen 3.4 or later was not found: install libeigen3-dev, or set Eigen3_DIR")
endif()

# What plans and divides the work is compiled once, in kernels/products.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

# The same sources once more, compiled with the flags that follow the name.
function(add_eigen_build name)
  trainbench_cpu_features(features ${ARGN})
  list(JOIN ARGN " " flags)
  if(NOT missing AND features STREQUAL "NOTFOUND")
    set(missing "the compiler refuses '${flags}': ${remedy}")
  endif()
  if(missing)
    trainbench_add_backend(${name} GROUPS all eigen UNAVAILABLE "${missing}")
    return()
  endif()
  trainbench_add_worker(${name} SOURCES ${sources} FLAGS ${ARGN}
                        LINK trainbench_products Eigen3::Eigen)
  # GCC reports its own AVX-512 headers, once they are inlined into Eigen.
  target_compile_options(worker-${name} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  trainbench_add_backend(${name} WORKER ${name} GROUPS all eigen)
endfunction()

set(remedy "correct CMAKE_CXX_FLAGS")
add_eigen_build(eigen-generic)

if(BENCH_X86 AND MSVC)
  add_eigen_build(eigen-avx2 /arch:AVX2)
  add_eigen_build(eigen-avx512 /arch:AVX512)
elseif(BENCH_X86)
  set(remedy "use a newer one")
  add_eigen_build(eigen-avx2 -mavx2 -mfma)
  add_eigen_build(eigen-avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)
else()
  foreach(name eigen-avx2 eigen-avx512)
    trainbench_add_backend(${name} GROUPS all eigen UNAVAILABLE
      "it is for x86-64, not ${CMAKE_SYSTEM_PROCESSOR}: use eigen-generic or eigen-custom")
  endforeach()
endif()

separate_arguments(custom_flags NATIVE_COMMAND "${BENCH_CUSTOM_FLAGS}")
if(custom_flags)
  set(remedy "correct BENCH_CUSTOM_FLAGS")
  add_eigen_build(eigen-custom ${custom_flags})
else()
  trainbench_add_backend(eigen-custom UNAVAILABLE
    "it has no flags yet: build with BENCH_CUSTOM_FLAGS set, for example to -march=native")
endif()
