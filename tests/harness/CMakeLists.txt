trainbench_add_tests(harness_tests GLOB *.cpp LINK trainbench_measure)
add_dependencies(harness_tests programs worker-faulty)
