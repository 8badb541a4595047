trainbench_add_library(trainbench_workloads GLOB *.cpp */*.cpp graph/*/*.cpp models/*/*.cpp
  LINK fmt::fmt nlohmann_json::nlohmann_json)
trainbench_optimise(trainbench_workloads 2)
target_include_directories(trainbench_workloads SYSTEM PUBLIC "${BOOST_HEADERS}")

file(GLOB suites CONFIGURE_DEPENDS case/suites/*.txt)
trainbench_embed(trainbench_workloads suites.inc ${suites})

# The importers are a library of their own, which keeps yaml-cpp and ICU out of the workers.
get_target_property(sources trainbench_workloads SOURCES)
list(FILTER sources EXCLUDE REGEX "/workloads/shapes/[^/]*$")
set_property(TARGET trainbench_workloads PROPERTY SOURCES ${sources})
find_package(yaml-cpp REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
trainbench_add_library(trainbench_shapes UNTIMED GLOB shapes/*.cpp shapes/*/*.cpp
  LINK trainbench_workloads ICU::uc $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
