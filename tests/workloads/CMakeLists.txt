trainbench_add_tests(workloads_tests GLOB *.cpp)
