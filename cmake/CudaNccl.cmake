# Finds NCCL under NCCL_ROOT, in the toolkit or in the system, and lets TARGET use it. The worker
# loads the library at run time, so it gets only the header and a run path.
function(trainbench_use_nccl target)
  find_path(headers nccl.h NO_CACHE PATH_SUFFIXES include
            HINTS ${NCCL_ROOT} ENV NCCL_ROOT ${BENCH_CUDA_ROOTS})
  if(WIN32 OR NOT headers)
    message(STATUS "No NCCL was found, so the CUDA back ends will run on one rank only")
    return()
  endif()
  target_compile_definitions(${target} PUBLIC TRAINBENCH_HAS_NCCL)
  target_include_directories(${target} SYSTEM PRIVATE "${headers}")
  find_library(library libnccl.so.2 NO_CACHE PATH_SUFFIXES lib64 lib HINTS "${headers}/..")
  if(library)
    get_filename_component(folder "${library}" DIRECTORY)
    target_link_options(${target} INTERFACE "LINKER:-rpath,${folder}")
  endif()
endfunction()
