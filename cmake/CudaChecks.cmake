# The questions that CudaToolkit.cmake puts to nvcc.

# Ends the calling function. The reason quotes the first error in `output`.
macro(_trainbench_cuda_give_up reason)
  set(message "${reason}")
  if(output MATCHES "([^\n]*(error|fatal|Cannot)[^\n]*)")
    string(REGEX REPLACE "^[^ ]*/|[][;\t\r]" "" quoted "${CMAKE_MATCH_1}")
    string(APPEND message ": ${quoted}")
  endif()
  set(BENCH_CUDA_UNAVAILABLE "${message}" PARENT_SCOPE)
  set(BENCH_CUDA_OUTPUT "${output}" PARENT_SCOPE)
  return()
endmacro()

# Sets `output` and `failed`.
function(_trainbench_cuda_run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/CMakeFiles" TIMEOUT 300
                  OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE failed)
  set(output "${output}" PARENT_SCOPE)
  set(failed "${failed}" PARENT_SCOPE)
endfunction()

function(_trainbench_cuda_architecture_flags out nvcc)
  set(flags "")
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "^(native|all|all-major)$")
    set(flags -arch=${CMAKE_CUDA_ARCHITECTURES})
  elseif(CMAKE_CUDA_ARCHITECTURES)
    foreach(entry IN LISTS CMAKE_CUDA_ARCHITECTURES)
      string(REGEX REPLACE "-(real|virtual)$" "" number "${entry}")
      if(NOT entry MATCHES "-virtual$")
        list(APPEND flags -gencode=arch=compute_${number},code=sm_${number})
      endif()
      if(NOT entry MATCHES "-real$")
        list(APPEND flags -gencode=arch=compute_${number},code=compute_${number})
      endif()
    endforeach()
  else()
    # Machine code for the first capability of each generation, which its later ones run too, and
    # PTX for GPUs to come. The kernels use nothing new, so the source is translated only once.
    _trainbench_cuda_run("${nvcc}" --list-gpu-code)
    string(REGEX MATCHALL "sm_[0-9]+" known "${output}")
    list(SORT known COMPARE NATURAL)
    string(REGEX MATCH "[0-9]+" lowest "${known}")
    list(FILTER known INCLUDE REGEX "^sm_(${lowest}|[0-9]+0)$")
    foreach(code IN LISTS known ITEMS compute_${lowest})
      list(APPEND flags -gencode=arch=compute_${lowest},code=${code})
    endforeach()
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Sets `host` to the first compiler with which nvcc compiles and links a kernel, or to nothing, and
# `output` to the first one's messages. The system's g++ is often older, and suits an older toolkit.
function(_trainbench_cuda_try_hosts nvcc flags libraries)
  set(hosts "${CMAKE_CUDA_HOST_COMPILER}")
  if(NOT hosts)
    find_program(system_gxx g++ NO_CMAKE_PATH NO_CACHE)
    set(hosts "${CMAKE_CXX_COMPILER}")
    if(system_gxx AND NOT MSVC)
      list(APPEND hosts "${system_gxx}")
    endif()
    list(REMOVE_DUPLICATES hosts)
  endif()
  file(WRITE "${PROJECT_BINARY_DIR}/CMakeFiles/cuda_check.cu" [[
#include <functional>
#include <variant>
__global__ void kernel() {}
int main() { kernel<<<1, 1>>>(); }
]])
  set(host "" PARENT_SCOPE)
  foreach(candidate IN LISTS hosts)
    _trainbench_cuda_run("${nvcc}" ${flags} -ccbin "${candidate}" -c cuda_check.cu -o cuda_check.o)
    if(NOT failed AND MSVC)
      _trainbench_cuda_run("${CMAKE_LINKER}" cuda_check.o ${libraries} /OUT:cuda_check.exe)
    elseif(NOT failed)
      _trainbench_cuda_run("${CMAKE_CXX_COMPILER}" cuda_check.o ${libraries} -o cuda_check)
    endif()
    if(NOT failed)
      set(host "${candidate}" PARENT_SCOPE)
      return()
    elseif(NOT DEFINED first_output)
      set(first_output "${output}")
    endif()
  endforeach()
  set(output "${first_output}" PARENT_SCOPE)
endfunction()
