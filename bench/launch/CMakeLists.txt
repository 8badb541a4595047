trainbench_add_library(trainbench_launch UNTIMED GLOB variables.cpp worker_process.cpp
  LINK trainbench_system nlohmann_json::nlohmann_json)
trainbench_embed(trainbench_launch launch_data.inc variables.json)

add_executable(rank-agent rank_agent.cpp)
trainbench_optimise(rank-agent 1)
target_link_libraries(rank-agent PRIVATE trainbench_launch trainbench_protocol)
set_target_properties(rank-agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${BENCH_WORKER_DIR}")
add_dependencies(programs rank-agent)
