trainbench_add_tests(statistics_tests GLOB *.cpp LINK trainbench_reports)
