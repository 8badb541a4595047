# `core` is what workers and the doctor's probe may use, since it makes them load no further library.
if(WIN32)
  set(folders windows)
  set(core unmeasured_memory.cpp windows/own_process.cpp windows/platform.cpp
           windows/shared_library.cpp)
else()
  set(folders posix linux)
  set(core linux/own_memory.cpp linux/own_process.cpp linux/platform.cpp)
  if(APPLE)
    set(folders posix macos)
    set(core unmeasured_memory.cpp macos/own_process.cpp macos/platform.cpp)
  endif()
  list(APPEND core posix/names.cpp posix/own_variables.cpp posix/shared_library.cpp)
endif()
trainbench_add_library(trainbench_system_core UNTIMED GLOB shared_counter.cpp ${core}
  LINK ${CMAKE_DL_LIBS})
target_include_directories(trainbench_system_core SYSTEM PRIVATE "${BOOST_HEADERS}")
set_target_properties(trainbench_system_core PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)

find_path(LIBUV_HEADERS uv.h REQUIRED)
find_library(LIBUV_LIBRARY uv REQUIRED)
find_path(HWLOC_HEADERS hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY NAMES hwloc libhwloc REQUIRED)

list(TRANSFORM folders APPEND /*.cpp)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp libuv/*.cpp ${folders})
list(REMOVE_ITEM sources ${core} shared_counter.cpp unmeasured_memory.cpp windows/gcc_paths.cpp
     windows/program_start.cpp windows/vcomp.cpp)
trainbench_add_library(trainbench_system UNTIMED GLOB ${sources}
  LINK trainbench_system_core fmt::fmt Threads::Threads)
target_include_directories(trainbench_system SYSTEM PRIVATE "${LIBUV_HEADERS}" "${HWLOC_HEADERS}"
                           "${BOOST_HEADERS}")
target_link_libraries(trainbench_system PRIVATE "${LIBUV_LIBRARY}" "${HWLOC_LIBRARY}")

if(WIN32)
  target_link_libraries(trainbench_system PRIVATE ws2_32)
  # MinGW has _xgetbv only with this flag.
  target_compile_options(trainbench_system PRIVATE $<$<CXX_COMPILER_ID:GNU>:-mxsave>)
elseif(NOT APPLE)
  find_package(CpuFeatures REQUIRED)
  target_link_libraries(trainbench_system PRIVATE CpuFeatures::cpu_features)
endif()
