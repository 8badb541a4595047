# What the scripts that install and package ask of a built program.

# Libraries that must match the machine's driver or launcher, and are therefore never copied.
set(BENCH_MACHINES_LIBRARIES "libmpi" "lib(cuda|cublas|cudnn|nccl|nv)")

# The executables and modules under the folders.
function(trainbench_find_programs out)
  list(TRANSFORM ARGN APPEND "/*" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files ${patterns})
  set(programs "")
  foreach(file IN LISTS files)
    file(READ "${file}" magic LIMIT 4 HEX)
    if(magic STREQUAL "7f454c46")
      list(APPEND programs "${file}")
    endif()
  endforeach()
  set(${out} "${programs}" PARENT_SCOPE)
endfunction()

# Sets `run_path` to the file's folders, and `from_machine` to those patterns of
# BENCH_MACHINES_LIBRARIES that it links.
function(trainbench_read_links file)
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${file}" OUTPUT_VARIABLE headers
                  COMMAND_ERROR_IS_FATAL ANY)
  set(folders "")
  if(headers MATCHES "\n +R(UN)?PATH +([^\n]+)")
    string(REPLACE ":" ";" folders "${CMAKE_MATCH_2}")
  endif()
  set(linked "")
  foreach(pattern IN LISTS BENCH_MACHINES_LIBRARIES)
    if(headers MATCHES "\n +NEEDED +${pattern}")
      list(APPEND linked "${pattern}")
    endif()
  endforeach()
  set(run_path "${folders}" PARENT_SCOPE)
  set(from_machine "${linked}" PARENT_SCOPE)
endfunction()
