find_program(BENCH_PYTHON python3)
if(NOT BENCH_PYTHON)
  trainbench_add_missing_tests(Manual python3)
  return()
endif()
add_dependencies(tests-manual programs)

set(run_commands "${BENCH_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/run_commands.py" $<TARGET_FILE:bench>)
add_test(NAME Manual.Text COMMAND "${BENCH_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/text_test.py")
add_test(NAME Manual.Commands COMMAND ${run_commands} --only native)
add_test(NAME Torch.ManualCommands COMMAND ${run_commands} --only python)
set_tests_properties(Manual.Commands Torch.ManualCommands PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)

# Each line of that page has rotted in another way.
add_test(NAME Manual.RottenCommandsFail
  COMMAND ${run_commands} --page "${CMAKE_CURRENT_SOURCE_DIR}/rotten.md")
set_tests_properties(Manual.RottenCommandsFail PROPERTIES
  PASS_REGULAR_EXPRESSION "9 commands: 0 run, 0 only parsed, 9 failed")
