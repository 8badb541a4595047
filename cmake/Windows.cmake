# What every target needs on Windows. Include it after Targets.cmake, and before any other is made.
if(NOT WIN32)
  return()
endif()

add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
set(CMAKE_SHARED_MODULE_PREFIX lib)
set(CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS ON)
set(folder "${PROJECT_SOURCE_DIR}/system/windows")
if(MSVC)
  add_compile_options(/bigobj /permissive- /utf-8 /Zc:__cplusplus /Zc:preprocessor)
  add_link_options(/STACK:8388608)
  set(OpenMP_RUNTIME_MSVC experimental)  # which has `omp simd`
  set(manifest "${folder}/program.manifest")
else()
  # GCC does not align the stack for AVX on Windows, yet stores there as if it did (its bug 54412).
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj,-muse-unaligned-vector-move>")
  add_link_options(LINKER:--stack,8388608)
  enable_language(RC)
  set(manifest "${folder}/program.rc")
endif()

add_library(trainbench_program_start OBJECT "${folder}/program_start.cpp" "${folder}/gcc_paths.cpp")
target_include_directories(trainbench_program_start PRIVATE "${PROJECT_SOURCE_DIR}")
target_sources(trainbench_options INTERFACE
  "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${manifest};$<TARGET_OBJECTS:trainbench_program_start>>")

# Gives OpenMP::OpenMP_CXX of GCC Microsoft's runtime, if BENCH_VCOMP names its DLL.
function(trainbench_choose_openmp_runtime)
  if(NOT BENCH_VCOMP OR NOT TARGET OpenMP::OpenMP_CXX)
    return()
  endif()
  add_library(trainbench_vcomp STATIC "${PROJECT_SOURCE_DIR}/system/windows/vcomp.cpp")
  target_link_libraries(trainbench_vcomp PUBLIC "${BENCH_VCOMP}")
  set_property(TARGET OpenMP::OpenMP_CXX PROPERTY INTERFACE_LINK_LIBRARIES trainbench_vcomp)
endfunction()

# Windows has no run path, so the DLLs go beside the programs that load them. Call it after every
# program is made.
function(trainbench_place_dlls)
  get_target_property(targets programs MANUALLY_ADDED_DEPENDENCIES)
  list(REMOVE_ITEM targets worker-python)
  list(TRANSFORM targets REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
  set(folders "")
  # The compiler's own come first, since an environment may have another GCC's.
  foreach(folder IN LISTS CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND folders "${folder}" "${folder}/../bin")
  endforeach()
  foreach(prefix IN LISTS CMAKE_FIND_ROOT_PATH CMAKE_PREFIX_PATH)
    list(APPEND folders "${prefix}/bin")
  endforeach()
  add_custom_command(OUTPUT dlls.stamp DEPENDS ${targets} COMMENT "Placing DLLs" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAMS=${files}" "-DFOLDERS=${folders}"
            "-DCMAKE_OBJDUMP=${CMAKE_OBJDUMP}" "-DCMAKE_STRIP=${CMAKE_STRIP}"
            -P "${PROJECT_SOURCE_DIR}/cmake/PlaceDlls.cmake"
    COMMAND "${CMAKE_COMMAND}" -E touch dlls.stamp)
  add_custom_target(dlls DEPENDS dlls.stamp)
  add_dependencies(programs dlls)
endfunction()
