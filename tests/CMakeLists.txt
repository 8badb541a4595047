find_package(GTest CONFIG)
# Most areas use Linux's tools, and would take hours under an emulator. `platforms` runs anywhere.
set(every_area FALSE)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  set(every_area TRUE)
  find_package(rapidcheck CONFIG)
  set(property_tests rapidcheck)
endif()
if(NOT TARGET GTest::gmock_main OR (every_area AND NOT TARGET rapidcheck))
  message(STATUS "The tests are skipped: they need GoogleTest, GoogleMock and RapidCheck")
  return()
endif()
include(GoogleTest)

trainbench_add_library(trainbench_test_support GLOB support/*.cpp
  LINK trainbench_system trainbench_workloads GTest::gmock ${property_tests})
set(unoptimised $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-O0>)
target_compile_options(trainbench_test_support PRIVATE ${unoptimised})
# After Apple's math.h, a newer libc++ takes float.h as read, and GoogleTest misses FLT_MAX.
target_compile_options(trainbench_test_support PUBLIC "$<$<PLATFORM_ID:Darwin>:SHELL:-include float.h>")
# Only this file differs between checkouts, so the compiler cache serves all the others.
file(CONFIGURE OUTPUT folders.cpp CONTENT [[
const char* trainbench_source_folder = "@PROJECT_SOURCE_DIR@";
const char* trainbench_build_folder = "@PROJECT_BINARY_DIR@";
]] @ONLY)
target_sources(trainbench_test_support PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/folders.cpp")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/folders.cpp" PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

# A test program of the sources that match the GLOB patterns. SLOW tests start first, so that no
# core waits for them at the end; from its second run on, ctest knows the order of the others.
function(trainbench_add_tests name)
  cmake_parse_arguments(ARG "SLOW" "" "GLOB;LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_GLOB})
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE ${unoptimised})
  target_link_libraries(${name} PRIVATE trainbench_test_support GTest::gmock_main ${ARG_LINK})
  set(properties TIMEOUT 600)
  if(ARG_SLOW)
    list(APPEND properties COST 100)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
endfunction()

# Stands for tests that cannot be made without WHAT, so that they show as skipped, and fail in CI.
function(trainbench_add_missing_tests name what)
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/support/lacks.sh" "${what}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Each folder with a CMakeLists.txt is an area. Its tests have its name as their label, and the
# target tests-AREA builds what they need.
file(GLOB areas CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM areas REPLACE "/CMakeLists.txt$" "")
if(NOT every_area)
  set(areas platforms)
endif()
foreach(area IN LISTS areas)
  add_custom_target(tests-${area})
  add_subdirectory(${area})
  set_property(DIRECTORY ${area} PROPERTY LABELS ${area})
  get_property(targets DIRECTORY ${area} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(on_request ${target} EXCLUDE_FROM_ALL)
    if(NOT on_request)
      add_dependencies(tests-${area} ${target})
    endif()
  endforeach()
endforeach()
