trainbench_add_tests(train_tests GLOB *.cpp LINK trainbench_train trainbench_trainer)
add_dependencies(train_tests programs)
