# Settings that every target of the project shares.
add_library(trainbench_options INTERFACE)
target_include_directories(trainbench_options INTERFACE "${PROJECT_SOURCE_DIR}")
if(NOT MSVC)
  target_compile_options(trainbench_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${BENCH_WERROR}>>:-Werror>")
endif()

# Optimises a target at that level of GCC in a Release build. MSVC has no lower level that is quicker.
function(trainbench_optimise target level)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O${level}>)
  endif()
endfunction()

# A static library of the sources that match the GLOB patterns. UNTIMED code is optimised less,
# which shortens the first build and changes no measurement.
function(trainbench_add_library name)
  cmake_parse_arguments(ARG "UNTIMED" "" "GLOB;LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_GLOB})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC trainbench_options ${ARG_LINK})
  if(ARG_UNTIMED)
    trainbench_optimise(${name} 1)
  endif()
endfunction()
