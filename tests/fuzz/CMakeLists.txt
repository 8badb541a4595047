# libFuzzer targets. They need clang, so only scripts/fuzz builds them.
foreach(format IN ITEMS benchdnn csv list log yaml)
  add_executable(fuzz_${format} EXCLUDE_FROM_ALL ${format}.cpp)
  target_link_libraries(fuzz_${format} PRIVATE trainbench_shapes)
  target_link_options(fuzz_${format} PRIVATE -fsanitize=fuzzer)
endforeach()
