add_executable(platform-child child.cpp)
target_link_libraries(platform-child PRIVATE trainbench_system)

set(sources *_test.cpp)
if(WIN32)
  list(APPEND sources windows/*_test.cpp)
  add_library(fake_driver SHARED ../doctor/fake/driver.cpp)
  target_link_libraries(fake_driver PRIVATE trainbench_options $<$<BOOL:${MINGW}>:-static>)
  set_target_properties(fake_driver PROPERTIES PREFIX "" OUTPUT_NAME nvcuda
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/fake_driver")
endif()
trainbench_add_tests(platform_tests GLOB ${sources})
add_dependencies(platform_tests programs platform-child)

if(WIN32)
  # Beside the driver, whose DLLs they need.
  set_target_properties(platform-child platform_tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
