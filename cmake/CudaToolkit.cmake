# Finds a CUDA toolkit and shows that it works, without ever failing the configure.
#
# CMake's own CUDA language is not used: enabling it is fatal when the toolkit is broken, and before
# CMake 3.25.2 it cannot ask nvcc for C++20. Its usual settings still apply: CMAKE_CUDA_COMPILER,
# _HOST_COMPILER, _ARCHITECTURES, _FLAGS and _COMPILER_LAUNCHER, and CUDAToolkit_ROOT.
#
# Sets BENCH_NVCC if there is one.
# Sets BENCH_CUDA_UNAVAILABLE to the reason, with the failed check's words in BENCH_CUDA_OUTPUT; or
# else BENCH_CUDA_VERSION, BENCH_CUDA_CODE, BENCH_CUDA_HOST_COMPILER and the target trainbench::cuda.

include(CudaChecks)

option(BENCH_CUDA "Build the CUDA back ends if a toolkit is found" ON)

# As in CMake, the environment gives each setting its first value.
function(_trainbench_cuda_setting name variable help)
  set(CMAKE_CUDA_${name} "$ENV{${variable}}" CACHE STRING "${help}")
endfunction()
_trainbench_cuda_setting(COMPILER CUDACXX "nvcc; by default it is searched for")
_trainbench_cuda_setting(HOST_COMPILER CUDAHOSTCXX "nvcc's host compiler")
_trainbench_cuda_setting(ARCHITECTURES CUDAARCHS "Such as 80;90; by default all that nvcc knows")
_trainbench_cuda_setting(FLAGS CUDAFLAGS "More flags for nvcc")
_trainbench_cuda_setting(COMPILER_LAUNCHER CMAKE_CUDA_COMPILER_LAUNCHER "Such as ccache")

function(trainbench_find_cuda)
  set(output "")
  if(NOT BENCH_CUDA)
    _trainbench_cuda_give_up("not built, since BENCH_CUDA is off")
  endif()
  set(nvcc "${CMAKE_CUDA_COMPILER}")
  if(NOT nvcc)
    unset(nvcc)
    find_program(nvcc nvcc NO_CACHE PATH_SUFFIXES bin HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
                 PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda)
  endif()
  if(NOT nvcc)
    _trainbench_cuda_give_up("not built: no CUDA toolkit was found. Put nvcc on the PATH, or run \
scripts/bench with BENCH_CUDA=13 or 12 to get one from conda-forge")
  endif()
  set(BENCH_NVCC "${nvcc}" PARENT_SCOPE)
  _trainbench_cuda_run("${nvcc}" --version)
  if(NOT output MATCHES "release (([0-9]+)\\.[0-9]+)")
    _trainbench_cuda_give_up("not built: ${nvcc} does not run as nvcc")
  endif()
  set(version ${CMAKE_MATCH_1})
  set(major ${CMAKE_MATCH_2})
  if(major LESS 12)
    _trainbench_cuda_give_up("not built: ${nvcc} is CUDA ${version}, and 12 or later is needed. \
BENCH_CUDA=12 or 13 gets one from conda-forge")
  endif()

  # A dry run tells where the toolkit is, and exactly which code these flags give.
  separate_arguments(flags NATIVE_COMMAND "-std=c++20 ${CMAKE_CUDA_FLAGS}")
  _trainbench_cuda_architecture_flags(architectures "${nvcc}")
  set(any_host "${CMAKE_CUDA_HOST_COMPILER}" "${CMAKE_CXX_COMPILER}")
  list(REMOVE_ITEM any_host "")
  list(GET any_host 0 any_host)
  _trainbench_cuda_run("${nvcc}" ${flags} ${architectures} -ccbin "${any_host}" --dryrun -c none.cu)
  # With no GPU in sight, -arch=native only warns, and builds for nvcc's default.
  if(failed OR output MATCHES "Cannot find valid GPU")
    _trainbench_cuda_give_up("not built: nvcc ${version} refuses its flags")
  endif()
  string(REGEX MATCHALL "kind=(elf|ptx),sm=[0-9a-z]+" code "${output}")
  list(TRANSFORM code REPLACE "kind=elf,sm=" "sm_")
  list(TRANSFORM code REPLACE "kind=ptx,sm=" "compute_")
  set(roots ${CUDAToolkit_ROOT})
  if(output MATCHES "TOP=([^\r\n]+)")
    get_filename_component(top "${CMAKE_MATCH_1}" ABSOLUTE)
    set(target targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
    list(PREPEND roots "${top}" "${top}/${target}")
  endif()

  # By their run-time names, which pip's wheels have too, and the toolkit's stubs have not.
  find_path(runtime_headers cuda_runtime_api.h NO_CACHE HINTS ${roots} PATH_SUFFIXES include)
  find_path(cublas_headers cublas_v2.h NO_CACHE HINTS ${roots} PATH_SUFFIXES include)
  foreach(name cudart cublas cublasLt)
    set(file lib${name}.so.${major})
    if(WIN32)
      set(file ${name}.lib)
    endif()
    find_library(${name} ${file} NO_CACHE HINTS ${roots} PATH_SUFFIXES lib64 lib/x64 lib)
  endforeach()
  if(NOT (runtime_headers AND cublas_headers AND cudart AND cublas AND cublasLt))
    set(output "")
    _trainbench_cuda_give_up("not built: the toolkit of ${nvcc} lacks the headers or libraries of \
cuBLAS or the CUDA runtime. Install them, or name their folder with CUDAToolkit_ROOT")
  endif()

  # The check takes seconds, so a success is remembered.
  set(setup ${nvcc} ${version} ${flags} ${CMAKE_CUDA_HOST_COMPILER} ${CMAKE_CXX_COMPILER} ${cublas})
  set(host "${BENCH_CUDA_CHECKED_HOST}")
  if(NOT "${setup}" STREQUAL "${BENCH_CUDA_CHECKED}")
    _trainbench_cuda_try_hosts("${nvcc}" "${flags}" "${cudart};${cublas}")
    if(NOT host)
      _trainbench_cuda_give_up("not built: nvcc ${version} cannot build a kernel")
    endif()
    set(BENCH_CUDA_CHECKED "${setup}" CACHE INTERNAL "")
    set(BENCH_CUDA_CHECKED_HOST "${host}" CACHE INTERNAL "")
  endif()

  add_library(trainbench::cuda INTERFACE IMPORTED GLOBAL)
  target_include_directories(trainbench::cuda INTERFACE "${runtime_headers}" "${cublas_headers}")
  target_link_libraries(trainbench::cuda INTERFACE "${cublas}" "${cublasLt}" "${cudart}")
  set(BENCH_NVCC_FLAGS ${flags} ${architectures} -ccbin "${host}" PARENT_SCOPE)
  set(BENCH_CUDA_ROOTS "${roots}" PARENT_SCOPE)
  set(BENCH_CUDA_VERSION ${version} PARENT_SCOPE)
  set(BENCH_CUDA_CODE "${code}" PARENT_SCOPE)
  set(BENCH_CUDA_HOST_COMPILER "${host}" PARENT_SCOPE)
endfunction()

# Compiles one file with nvcc, and adds the object to TARGET.
function(trainbench_add_cuda_source target source)
  get_filename_component(source "${source}" ABSOLUTE)
  get_filename_component(name "${source}" NAME)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}${CMAKE_CXX_OUTPUT_EXTENSION}")
  set(host_flags -fPIC)
  if(MSVC)
    set(host_flags "/MD$<$<CONFIG:Debug>:d>,/EHsc,/utf-8,/Zc:preprocessor")
  endif()
  add_custom_command(OUTPUT "${object}" DEPENDS "${source}" DEPFILE "${object}.d"
    COMMAND ${CMAKE_CUDA_COMPILER_LAUNCHER} "${BENCH_NVCC}" ${BENCH_NVCC_FLAGS} -O2 -lineinfo
            "-Xcompiler=${host_flags}" "$<$<BOOL:${BENCH_WERROR}>:-Werror=all-warnings>"
            "-I${PROJECT_SOURCE_DIR}" -MD -MF "${object}.d" -c "${source}" -o "${object}"
    COMMENT "Building CUDA object of ${name}" COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${object}")
endfunction()
