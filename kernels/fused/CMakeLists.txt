find_package(hwy 1.0.3 QUIET CONFIG)

set(missing "${BENCH_CPU_UNAVAILABLE}")
if(NOT TARGET hwy::hwy)
  set(missing "Highway 1.0.3 or later was not found: install libhwy-dev, or set hwy_DIR")
endif()
if(missing)
  trainbench_add_backend(fused GROUPS all UNAVAILABLE "${missing}")
  return()
endif()

trainbench_add_library(trainbench_fused GLOB simd/*.cpp conv/*.cpp ppo/*.cpp
                       LINK trainbench_cpu hwy::hwy)
# Highway includes a source once for each instruction set.
set_target_properties(trainbench_fused PROPERTIES UNITY_BUILD OFF)
# GCC's "temporary expression replacement" would undo the interleaving in exponential-inl.h.
target_compile_options(trainbench_fused PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
trainbench_add_worker(fused SOURCES ${sources} LINK trainbench_products trainbench_fused)
trainbench_add_backend(fused WORKER fused GROUPS all)
