add_test(NAME Install.CarriesTheRightLibraries
  COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/carry_test.sh" "${CMAKE_COMMAND}" "${CMAKE_CXX_COMPILER}"
          "${CMAKE_OBJDUMP}")
