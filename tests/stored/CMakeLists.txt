trainbench_add_tests(stored_tests GLOB *.cpp LINK trainbench_reports)
add_dependencies(stored_tests programs)
