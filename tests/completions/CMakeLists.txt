find_program(BENCH_PYTHON python3)
if(NOT BENCH_PYTHON)
  return()
endif()
foreach(shell bash zsh)
  add_test(NAME Completion.${shell} COMMAND "${BENCH_PYTHON}" -B
           "${CMAKE_CURRENT_SOURCE_DIR}/completion_test.py" ${shell} "${PROJECT_BINARY_DIR}")
  set_tests_properties(Completion.${shell} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
