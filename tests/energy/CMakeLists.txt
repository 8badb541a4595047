# Only Linux has RAPL's files, and other systems refuse their names.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

add_library(made_up_nvml SHARED made_up_nvml.cpp)
set_target_properties(made_up_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
  CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/nvml")

trainbench_add_tests(energy_tests GLOB *_test.cpp LINK trainbench_measure)
add_dependencies(energy_tests programs worker-faulty made_up_nvml)
