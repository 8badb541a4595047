# Workers that only tests and scripts/calibrate.py use, as NAME@<build>/tests/workers.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/libexec/trainbench")
configure_file(manifest.json "${folder}/manifest.json" COPYONLY)

add_executable(worker-faulty faulty_backend.cpp)
target_compile_options(worker-faulty PRIVATE -O0)
target_link_libraries(worker-faulty PRIVATE trainbench_worker Threads::Threads)
set_target_properties(worker-faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}")

if(TARGET worker-eigen-generic)
  # The real Eigen back end, with the linker putting a wrapper in front of make_backend().
  add_executable(worker-repeating repeating_backend.cpp $<TARGET_OBJECTS:worker-eigen-generic>)
  target_link_libraries(worker-repeating PRIVATE trainbench_worker trainbench_cpu)
  target_link_options(worker-repeating PRIVATE
    LINKER:--wrap=_ZN10trainbench12make_backendERKNS_14BackendOptionsE)
  set_target_properties(worker-repeating PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}")
endif()
