# Finds cuDNN under CUDNN_ROOT, in the toolkit, in the system, or among the pip wheels of python3.
# Sets BENCH_CUDNN_VERSION, BENCH_CUDNN_FOLDER and the target trainbench::cudnn, or none. The worker
# loads the library at run time, so the target gives only the headers and a run path.
function(trainbench_find_cudnn)
  string(REGEX MATCH "^[0-9]+" cuda_major "${BENCH_CUDA_VERSION}")
  execute_process(OUTPUT_VARIABLE wheel ERROR_QUIET OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND python3 -c "from importlib.metadata import distribution as find; \
print(find('nvidia-cudnn-cu${cuda_major}').locate_file('nvidia/cudnn'))")
  find_path(headers cudnn_version.h NO_CACHE PATH_SUFFIXES include
            HINTS ${CUDNN_ROOT} ENV CUDNN_ROOT ${BENCH_CUDA_ROOTS} PATHS ${wheel})
  if(NOT headers)
    return()
  endif()

  file(STRINGS "${headers}/cudnn_version.h" lines REGEX "^#define CUDNN_(MAJOR|MINOR|PATCHLEVEL) ")
  string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
  list(JOIN numbers . version)
  string(REGEX MATCH "^[0-9]+" major "${version}")
  find_library(library libcudnn.so.${major} NO_CACHE PATH_SUFFIXES lib64 lib
               HINTS "${headers}/.." "${headers}/../../..")
  if(version VERSION_LESS 8.9 OR NOT library)
    message(STATUS "cuDNN ${version} in ${headers} is older than 8.9, or has no library")
    return()
  endif()

  get_filename_component(folder "${library}" DIRECTORY)
  add_library(trainbench::cudnn INTERFACE IMPORTED GLOBAL)
  target_include_directories(trainbench::cudnn INTERFACE "${headers}")
  target_link_options(trainbench::cudnn INTERFACE "LINKER:-rpath,${folder}")
  set(BENCH_CUDNN_VERSION ${version} PARENT_SCOPE)
  set(BENCH_CUDNN_FOLDER "${folder}" PARENT_SCOPE)
endfunction()
