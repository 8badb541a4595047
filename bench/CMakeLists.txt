add_subdirectory(worker)

trainbench_add_library(trainbench_system UNTIMED GLOB system/*.cpp
  LINK fmt::fmt CpuFeatures::cpu_features)
