trainbench_add_library(trainbench_worker UNTIMED GLOB *.cpp
  LINK trainbench_workloads benchmark::benchmark)
