find_package(hwy 1.0.3 QUIET CONFIG)

set(missing "${BENCH_CPU_UNAVAILABLE}")
if(NOT TARGET hwy::hwy)
  set(missing "Highway 1.0.3 or later was not found: install libhwy-dev, or set hwy_DIR")
endif()
if(missing)
  trainbench_add_backend(fused GROUPS all UNAVAILABLE "${missing}")
  return()
endif()

trainbench_add_library(trainbench_fused GLOB dense.cpp network.cpp LINK trainbench_cpu hwy::hwy)
# Highway includes this file once for each instruction set. GCC's "temporary expression
# replacement" would undo the interleaving in activation-inl.h.
set_source_files_properties(dense.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)

trainbench_add_worker(fused SOURCES backend.cpp ${BENCH_VECTOR_LOOPS} LINK trainbench_fused)
target_compile_definitions(worker-fused PRIVATE TRAINBENCH_RUNTIME_DISPATCH)
trainbench_add_backend(fused WORKER fused GROUPS all)
