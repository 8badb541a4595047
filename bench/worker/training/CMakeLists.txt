trainbench_add_library(trainbench_trainer GLOB experience.cpp trainer.cpp)

# For Python workers. It carries its own C++ runtime, since a framework may have loaded an older one.
add_library(trainbench-trainer MODULE c_interface.cpp)
target_link_libraries(trainbench-trainer PRIVATE trainbench_trainer)
if(MINGW)
  target_link_options(trainbench-trainer PRIVATE -static LINKER:--exclude-libs,ALL)
elseif(NOT WIN32 AND NOT APPLE)
  target_link_options(trainbench-trainer PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
endif()
set_target_properties(trainbench_trainer trainbench-trainer PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
set_target_properties(trainbench-trainer PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${BENCH_WORKER_DIR}")
add_dependencies(programs trainbench-trainer)
