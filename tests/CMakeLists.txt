find_package(GTest CONFIG)
find_package(rapidcheck CONFIG)
if(NOT TARGET GTest::gmock_main OR NOT TARGET rapidcheck)
  message(STATUS "The tests are skipped: they need GoogleTest, GoogleMock and RapidCheck")
  return()
endif()
include(GoogleTest)

trainbench_add_library(trainbench_test_support GLOB support/*.cpp
  LINK trainbench_system trainbench_workloads GTest::gmock rapidcheck)
target_compile_options(trainbench_test_support PRIVATE -O0)
target_compile_definitions(trainbench_test_support PRIVATE
  TRAINBENCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TRAINBENCH_BUILD_DIR="${PROJECT_BINARY_DIR}")

# A test program of the sources that match the GLOB patterns.
function(trainbench_add_tests name)
  cmake_parse_arguments(ARG "" "" "GLOB;LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_GLOB})
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_link_libraries(${name} PRIVATE trainbench_test_support GTest::gmock_main ${ARG_LINK})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()

# Each folder with a CMakeLists.txt adds its own tests.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory("${folder}")
endforeach()
