# Worker executables, and the manifest from which the driver learns of them.
# The build tree has the layout of an installation, so `@PLACE` reads both alike.
set(BENCH_WORKER_DIR "${PROJECT_BINARY_DIR}/libexec/trainbench")

# Everything that `bench` needs at run time.
add_custom_target(programs ALL)

function(_trainbench_json_string out text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

function(_trainbench_json_list out)
  set(items "")
  foreach(item IN LISTS ARGN)
    _trainbench_json_string(item "${item}")
    list(APPEND items "${item}")
  endforeach()
  list(JOIN items ", " items)
  set(${out} "[${items}]" PARENT_SCOPE)
endfunction()

# The CPU features that code compiled with the flags may use, in cpu_features' names, or NOTFOUND
# if the compiler refuses the flags. Asking the compiler also covers -march=native.
function(trainbench_cpu_features out)
  separate_arguments(common NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  if(MSVC)
    # It cannot be asked, and has only these few choices.
    set(features sse2)
    if("${common};${ARGN}" MATCHES "arch:AVX(2|512)")
      list(APPEND features avx avx2 fma bmi2)
    endif()
    if("${common};${ARGN}" MATCHES "arch:AVX512")
      list(APPEND features avx512f avx512cd avx512dq avx512bw avx512vl)
    endif()
    set(${out} "${features}" PARENT_SCOPE)
    return()
  endif()
  file(TOUCH "${PROJECT_BINARY_DIR}/CMakeFiles/empty.cpp")
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" ${common} ${ARGN} -dM -E
                          "${PROJECT_BINARY_DIR}/CMakeFiles/empty.cpp"
                  OUTPUT_VARIABLE macros RESULT_VARIABLE refused ERROR_QUIET)
  if(refused)
    set(${out} NOTFOUND PARENT_SCOPE)
    return()
  endif()
  set(features "")
  foreach(feature sse2 sse3 ssse3 sse4_1 sse4_2 sse4a avx avx2 fma f16c bmi2 avx512f avx512cd
                  avx512dq avx512bw avx512vl avx512vnni avx512vbmi)
    string(TOUPPER "#define __${feature}__ " macro)
    string(REPLACE "#DEFINE" "#define" macro "${macro}")
    if(macros MATCHES "${macro}")
      list(APPEND features ${feature})
    endif()
  endforeach()
  set(${out} "${features}" PARENT_SCOPE)
endfunction()

# The executable worker-NAME: the shared main and one back end, compiled with FLAGS.
function(trainbench_add_worker name)
  cmake_parse_arguments(ARG "" "" "SOURCES;FLAGS;LINK" ${ARGN})
  set(target worker-${name})
  add_executable(${target} ${ARG_SOURCES})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${ARG_FLAGS}>")
  target_link_libraries(${target} PRIVATE trainbench_worker trainbench_kernels ${ARG_LINK})
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${BENCH_WORKER_DIR}" BENCH_FLAGS "${ARG_FLAGS}")
  add_dependencies(programs ${target})
endfunction()

# One entry of the manifest; `--backend all` takes them in this order.
#   WORKER name          made by trainbench_add_worker; or
#   UNAVAILABLE reason   why it was not built
#   GROUPS ...           the names that also select it, such as `all`
#   ENVIRONMENT A=B ...  set for its worker
#   DIFFERS_WITH ...     it joins its groups only on a CPU with one of these features
#   EXTRA key json ...   further members
function(trainbench_add_backend name)
  cmake_parse_arguments(ARG "" "WORKER;UNAVAILABLE" "GROUPS;ENVIRONMENT;DIFFERS_WITH;EXTRA" ${ARGN})
  set(entry "{\"name\": \"${name}\"}")
  foreach(member groups environment differs_with)
    string(TOUPPER ${member} argument)
    _trainbench_json_list(value ${ARG_${argument}})
    string(JSON entry SET "${entry}" ${member} "${value}")
  endforeach()
  if(ARG_UNAVAILABLE)
    message(STATUS "Back end ${name} is skipped: ${ARG_UNAVAILABLE}")
    _trainbench_json_string(value "${ARG_UNAVAILABLE}")
    string(JSON entry SET "${entry}" unavailable "${value}")
  elseif(ARG_WORKER)
    get_property(flags TARGET worker-${ARG_WORKER} PROPERTY BENCH_FLAGS)
    trainbench_cpu_features(features ${flags})
    _trainbench_json_list(features ${features})
    list(JOIN flags " " flags)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${flags}" flags)
    _trainbench_json_string(flags "${flags}")
    string(JSON entry SET "${entry}" worker "\"worker-${ARG_WORKER}${CMAKE_EXECUTABLE_SUFFIX}\"")
    string(JSON entry SET "${entry}" cpu_features "${features}")
    string(JSON entry SET "${entry}" flags "${flags}")
    string(JSON entry SET "${entry}" compiler
           "\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
    foreach(member mpiexec mpi_family)
      string(TOUPPER BENCH_${member} property)
      get_property(value GLOBAL PROPERTY ${property})
      if(value)
        _trainbench_json_string(value "${value}")
        string(JSON entry SET "${entry}" ${member} "${value}")
      endif()
    endforeach()
  endif()
  while(ARG_EXTRA)
    list(POP_FRONT ARG_EXTRA member value)
    string(JSON entry SET "${entry}" ${member} "${value}")
  endwhile()
  set_property(GLOBAL APPEND_STRING PROPERTY BENCH_MANIFEST ",\n${entry}")
endfunction()

function(trainbench_write_manifest)
  get_property(entries GLOBAL PROPERTY BENCH_MANIFEST)
  string(REGEX REPLACE "^," "" entries "${entries}")
  file(WRITE "${BENCH_WORKER_DIR}/manifest.json" "{\"backends\": [${entries}\n]}\n")
endfunction()
