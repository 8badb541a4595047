trainbench_add_tests(endurance_tests GLOB *.cpp LINK trainbench_reports)
add_dependencies(endurance_tests programs worker-faulty)
