trainbench_add_library(trainbench_workloads GLOB *.cpp */*.cpp
  LINK fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(trainbench_workloads PRIVATE $<$<CONFIG:Release>:-O2>)
target_include_directories(trainbench_workloads SYSTEM PUBLIC "${BOOST_HEADERS}")

file(GLOB suites CONFIGURE_DEPENDS suites/*.txt)
trainbench_embed(trainbench_workloads suites.inc ${suites})
