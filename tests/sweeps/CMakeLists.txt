trainbench_add_tests(sweeps_tests GLOB *.cpp LINK trainbench_session)
add_dependencies(sweeps_tests programs worker-faulty)
