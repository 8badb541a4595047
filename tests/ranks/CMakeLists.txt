trainbench_add_tests(rank_tests GLOB *.cpp LINK trainbench_measure)
add_dependencies(rank_tests programs worker-faulty)
