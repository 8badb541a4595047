# Finds cuDNN under CUDNN_ROOT, in the toolkit, in the system, or among the pip wheels of python3.
# Sets BENCH_CUDNN_VERSION, BENCH_CUDNN_FOLDER and the targets trainbench::cudnn and
# trainbench::cudnn_frontend; or else BENCH_CUDNN_LACKS, to what is missing and how to get it. The
# worker loads the library at run time, so the targets give only headers and a run path.
function(trainbench_find_cudnn)
  set(BENCH_CUDNN_LACKS "cuDNN: install 8.9 or 9, and name it with CUDNN_ROOT" PARENT_SCOPE)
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
  if(WIN32)
    find_file(library cudnn64_${major}.dll NO_CACHE PATH_SUFFIXES bin bin/x64 HINTS "${headers}/..")
  else()
    find_library(library libcudnn.so.${major} NO_CACHE PATH_SUFFIXES lib64 lib
                 HINTS "${headers}/.." "${headers}/../../..")
  endif()
  if(version VERSION_LESS 8.9 OR NOT library)
    message(STATUS "cuDNN ${version} in ${headers} is older than 8.9, or has no library")
    return()
  endif()

  find_path(frontend cudnn_frontend.h NO_CACHE NO_DEFAULT_PATH PATH_SUFFIXES include
            HINTS ${CUDNN_FRONTEND_ROOT} ENV CUDNN_FRONTEND_ROOT)
  if(NOT frontend)
    set(BENCH_CUDNN_LACKS "NVIDIA's cuDNN frontend: scripts/bench gets it with python3's pip, or \
name its unpacked wheel with CUDNN_FRONTEND_ROOT" PARENT_SCOPE)
    return()
  endif()
  find_path(nvrtc_headers nvrtc.h NO_CACHE HINTS ${BENCH_CUDA_ROOTS} PATH_SUFFIXES include)
  if(NOT nvrtc_headers)
    set(BENCH_CUDNN_LACKS "nvrtc.h, which cuDNN's frontend includes: install the toolkit's NVRTC"
        PARENT_SCOPE)
    return()
  endif()
  set(BENCH_CUDNN_LACKS "" PARENT_SCOPE)
  add_library(trainbench::cudnn_frontend INTERFACE IMPORTED GLOBAL)
  target_include_directories(trainbench::cudnn_frontend INTERFACE "${frontend}" "${nvrtc_headers}")

  get_filename_component(folder "${library}" DIRECTORY)
  add_library(trainbench::cudnn INTERFACE IMPORTED GLOBAL)
  target_include_directories(trainbench::cudnn INTERFACE "${headers}")
  target_link_options(trainbench::cudnn INTERFACE "$<$<NOT:$<BOOL:${WIN32}>>:LINKER:-rpath,${folder}>")
  set(BENCH_CUDNN_VERSION ${version} PARENT_SCOPE)
  set(BENCH_CUDNN_FOLDER "${folder}" PARENT_SCOPE)
endfunction()
