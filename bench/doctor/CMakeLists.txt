trainbench_add_library(trainbench_doctor UNTIMED
  GLOB facts/*.cpp tables/*.cpp explain/*.cpp rules/*.cpp pasted/*.cpp views/*.cpp live/*.cpp
  LINK trainbench_measure)
file(GLOB data CONFIGURE_DEPENDS data/*.json)
trainbench_embed(trainbench_doctor doctor_data.inc ${data})

file(GLOB sources CONFIGURE_DEPENDS probe/*.cpp)
add_executable(doctor-probe ${sources})
trainbench_optimise(doctor-probe 0)
target_link_libraries(doctor-probe PRIVATE trainbench_system_core nlohmann_json::nlohmann_json)
# As for the CUDA worker, LD_LIBRARY_PATH comes before the run path that conda's compilers add.
target_link_options(doctor-probe PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--enable-new-dtags>)
set_target_properties(doctor-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${BENCH_WORKER_DIR}")
add_dependencies(programs doctor-probe)
