include(CudaDnn)
include(CudaNccl)
include(CudaToolkit)
include(Explain)

# What `bench doctor` is told of this build, as EXTRA members.
function(_trainbench_cuda_members out)
  _trainbench_json_list(code ${BENCH_CUDA_CODE})
  _trainbench_json_string(nvcc "${BENCH_NVCC}")
  set(members cuda "\"${BENCH_CUDA_VERSION}\"" cuda_code "${code}" nvcc "${nvcc}")
  if(BENCH_CUDNN_VERSION)
    _trainbench_json_string(folder "${BENCH_CUDNN_FOLDER}")
    list(APPEND members cudnn "\"${BENCH_CUDNN_VERSION}\"" cudnn_folder "${folder}")
  endif()
  _trainbench_cuda_run("${BENCH_CUDA_HOST_COMPILER}" -dM -E -x c++ /dev/null)
  set(name gcc)
  if(output MATCHES "__clang__")
    set(name clang)
  endif()
  _trainbench_cuda_run("${BENCH_CUDA_HOST_COMPILER}" -dumpfullversion -dumpversion)
  string(REGEX MATCH "[0-9.]+" version "${output}")
  list(APPEND members host_compiler "{\"name\": \"${name}\", \"version\": \"${version}\"}")
  set(${out} "${members}" PARENT_SCOPE)
endfunction()

# scripts/setup.sh hides CMake's output, and shows this file.
set(findings_file "${PROJECT_BINARY_DIR}/configure-findings.txt")
file(REMOVE "${findings_file}")

trainbench_find_cuda()
if(BENCH_CUDA_UNAVAILABLE AND BENCH_NVCC)
  trainbench_explain(findings "${BENCH_CUDA_OUTPUT}")
  set(text "The CUDA back ends are ${BENCH_CUDA_UNAVAILABLE}\n${findings}The others are built.")
  file(WRITE "${findings_file}" "${text}\n")
  message(NOTICE "${text}")
endif()
if(BENCH_CUDA_UNAVAILABLE)
  foreach(name cuda cuda-graph)
    trainbench_add_backend(${name} GROUPS all UNAVAILABLE "${BENCH_CUDA_UNAVAILABLE}")
  endforeach()
  return()
endif()

trainbench_add_library(trainbench_cuda GLOB model/*.cpp nccl/*.cpp nvidia/*.cpp plans/*.cpp
  LINK trainbench_kernels trainbench::cuda)
trainbench_optimise(trainbench_cuda 1)
trainbench_add_cuda_source(trainbench_cuda nvidia/launch.cu)
trainbench_use_nccl(trainbench_cuda)

trainbench_find_cudnn()
if(BENCH_CUDNN_VERSION)
  target_sources(trainbench_cuda PRIVATE cudnn/frontend.cpp cudnn/start.cpp)
  set_source_files_properties(cudnn/frontend.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(trainbench_cuda PRIVATE trainbench::cudnn_frontend ${CMAKE_DL_LIBS})
  # Ahead of the toolkit's headers, among which there may be another cuDNN's.
  get_target_property(cudnn_headers trainbench::cudnn INTERFACE_INCLUDE_DIRECTORIES)
  target_include_directories(trainbench_cuda SYSTEM BEFORE PUBLIC "${cudnn_headers}")
  target_link_libraries(trainbench_cuda PUBLIC trainbench::cudnn)
  # Never built. It gives the linter the flags for the other branch's file.
  add_library(trainbench_without_cudnn OBJECT EXCLUDE_FROM_ALL cudnn/absent.cpp)
  target_link_libraries(trainbench_without_cudnn PRIVATE trainbench_cuda)
else()
  set(text "The CUDA back ends will skip convolutions, being built without ${BENCH_CUDNN_LACKS}")
  file(WRITE "${findings_file}" "${text}\n")
  message(NOTICE "${text}")
  target_sources(trainbench_cuda PRIVATE cudnn/absent.cpp)
endif()
set_source_files_properties(cudnn/absent.cpp PROPERTIES
  COMPILE_DEFINITIONS "TRAINBENCH_CUDNN_LACKS=\"${BENCH_CUDNN_LACKS}\"")

trainbench_add_worker(cuda SOURCES worker/backend.cpp LINK trainbench_cuda)
# So that LD_LIBRARY_PATH can choose another cuBLAS or cuDNN; conda's compilers put the run path first.
target_link_options(worker-cuda PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--enable-new-dtags>)
_trainbench_cuda_members(members)
# cuDNN compiles the norms and attention of a model while it is planned.
list(APPEND members timeout_seconds 240)
trainbench_add_backend(cuda WORKER cuda GROUPS all ENVIRONMENT TRAINBENCH_VARIANT=eager
  EXTRA ${members})
trainbench_add_backend(cuda-graph WORKER cuda GROUPS all ENVIRONMENT TRAINBENCH_VARIANT=graph
  EXTRA ${members})
