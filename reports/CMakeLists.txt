trainbench_add_library(trainbench_reports UNTIMED GLOB *.cpp */*.cpp */*/*.cpp
  LINK fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(trainbench_reports SYSTEM PRIVATE "${BOOST_HEADERS}")
trainbench_embed(trainbench_reports page_assets.inc formats/html/style.css
  formats/html/stacked.css formats/html/tables.js)
