# Runs in CPack, once the files are in place. CPack's own call of dpkg-shlibdeps would make MPI and
# CUDA requirements; here what only their programs need is merely recommended.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/Programs.cmake")
set(CMAKE_OBJDUMP "${CPACK_BENCH_OBJDUMP}")

trainbench_find_programs(programs "${CPACK_TEMPORARY_DIRECTORY}")
set(arguments "")
foreach(program IN LISTS programs)
  trainbench_read_links("${program}")
  if(from_machine)
    list(APPEND arguments -dRecommends "${program}")
  else()
    list(APPEND arguments -dDepends "${program}")
  endif()
endforeach()

# dpkg-shlibdeps wants a source package around it, and DEBIAN to mark where $ORIGIN lies.
file(WRITE "${CPACK_TOPLEVEL_DIRECTORY}/debian/control" "")
file(MAKE_DIRECTORY "${CPACK_TEMPORARY_DIRECTORY}/DEBIAN")
# NVIDIA's libraries often belong to no package.
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info --warnings=0 ${arguments}
                WORKING_DIRECTORY "${CPACK_TOPLEVEL_DIRECTORY}" OUTPUT_VARIABLE fields
                COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE "${CPACK_TEMPORARY_DIRECTORY}/DEBIAN")

string(REGEX MATCH "Depends=([^\n]*)" line "${fields}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
string(REGEX MATCH "Recommends=([^\n]*)" line "${fields}")
set(recommended ${CMAKE_MATCH_1})

if(CPACK_BENCH_MPIEXEC)
  file(REAL_PATH "${CPACK_BENCH_MPIEXEC}" launcher)
  execute_process(COMMAND dpkg-query --search "${launcher}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "[^:]+" owner "${owner}")
  list(APPEND recommended ${owner})
endif()
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
