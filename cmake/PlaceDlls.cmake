# A script: copies the DLLs that PROGRAMS load from FOLDERS to beside each program. Those that are
# found nowhere else are Windows' own, or are left to the PATH.
cmake_policy(VERSION 3.22)
set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM windows+pe)
# MPI and NVIDIA's libraries must match the machine's launcher and driver.
set(left_out "^(api|ext)-ms-" "^(ucrtbase|msmpi)\\.dll" "^(cudart|cublas|cudnn|nv)")

foreach(program IN LISTS PROGRAMS)
  cmake_path(GET program PARENT_PATH folder)
  file(GET_RUNTIME_DEPENDENCIES MODULES "${program}" DIRECTORIES ${FOLDERS}
       PRE_EXCLUDE_REGEXES ${left_out} POST_EXCLUDE_REGEXES "[Ss]ystem32"
       RESOLVED_DEPENDENCIES_VAR found UNRESOLVED_DEPENDENCIES_VAR unfound
       CONFLICTING_DEPENDENCIES_PREFIX rivals)
  foreach(name IN LISTS rivals_FILENAMES)
    list(GET rivals_${name} 0 first)
    list(APPEND found "${first}")
  endforeach()
  file(COPY ${found} DESTINATION "${folder}")
  list(FILTER found INCLUDE REGEX "/lib(stdc|gcc)[^/]*$")
  list(TRANSFORM found REPLACE ".*/" "${folder}/")
  list(APPEND of_gcc ${found})
endforeach()

# They come with 20 MB of debug information.
if(of_gcc)
  list(REMOVE_DUPLICATES of_gcc)
  execute_process(COMMAND "${CMAKE_STRIP}" ${of_gcc} COMMAND_ERROR_IS_FATAL ANY)
endif()
