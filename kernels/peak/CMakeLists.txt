set(threading "")
if(TARGET OpenMP::OpenMP_CXX)
  set(threading OpenMP::OpenMP_CXX)
endif()
# Optimised in every build type: a peak is a fact about the machine.
trainbench_add_worker(peak SOURCES peak_backend.cpp fma_loop.cpp
  FLAGS -O3 -ffp-contract=fast -Wno-unknown-pragmas LINK ${threading})
trainbench_add_backend(peak-fma WORKER peak GROUPS probe ENVIRONMENT TRAINBENCH_VARIANT=fma)
trainbench_add_backend(peak-memory WORKER peak GROUPS probe ENVIRONMENT TRAINBENCH_VARIANT=memory)
