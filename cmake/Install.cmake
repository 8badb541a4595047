# What `cmake --install` puts where. Include it before any target is made.
# The folders are fixed, since the programs find each other and their libraries by relative paths.

# At install time a run path can only shrink, so the private libraries' folder is in it from the start.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(APPEND CMAKE_BUILD_RPATH "$ORIGIN/../../lib/trainbench")
endif()

# install(CODE) that can call the functions of CarryLibraries.cmake.
function(_trainbench_install_code code)
  install(CODE "
    set(CMAKE_OBJDUMP [[${CMAKE_OBJDUMP}]])
    set(CMAKE_STRIP [[${CMAKE_STRIP}]])
    include([[${PROJECT_SOURCE_DIR}/cmake/CarryLibraries.cmake]])
    trainbench_find_programs(programs [[${PROJECT_BINARY_DIR}/bin]] [[${BENCH_WORKER_DIR}]])
    ${code}" ${ARGN})
endfunction()

# The scripts stay together, and each shell's folder gets a link.
function(_trainbench_install_completions)
  install(FILES completions/bench.bash completions/_bench DESTINATION share/trainbench/completions)
  install(PROGRAMS completions/candidates DESTINATION share/trainbench/completions)
  set(links "${PROJECT_BINARY_DIR}/completion-links")
  # Debian's zsh reads vendor-completions under /usr, and site-functions only under /usr/local.
  foreach(link bash-completion/completions/bench zsh/site-functions/_bench
               zsh/vendor-completions/_bench)
    cmake_path(GET link PARENT_PATH folder)
    cmake_path(GET link FILENAME name)
    file(MAKE_DIRECTORY "${links}/${folder}")
    string(REGEX REPLACE "^bench$" bench.bash name "${name}")
    file(CREATE_LINK "../../trainbench/completions/${name}" "${links}/${link}" SYMBOLIC)
  endforeach()
  install(DIRECTORY "${links}/" DESTINATION share)
endfunction()

# What scripts/bundle adds to an installation, as the component `bundle`.
function(_trainbench_install_bundle)
  set(only COMPONENT bundle EXCLUDE_FROM_ALL)
  set(gpu_tests "")
  if(TARGET cuda_gpu_tests)
    set(gpu_tests "[[$<TARGET_FILE:cuda_gpu_tests>]]")
    install(PROGRAMS "$<TARGET_FILE:cuda_gpu_tests>" DESTINATION libexec/trainbench ${only})
  endif()
  install(PROGRAMS scripts/gpu-check DESTINATION . ${only})
  install(DIRECTORY scripts/gpu/ DESTINATION libexec/trainbench ${only} PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY tests/vectors DESTINATION share ${only})
  _trainbench_install_code("
    trainbench_carry_libraries(BUT_GLIBC \${programs} ${gpu_tests})" ${only})
endfunction()

# Call it after every target is made.
function(trainbench_install)
  install(PROGRAMS "$<TARGET_FILE:bench>" DESTINATION bin)
  install(DIRECTORY "${BENCH_WORKER_DIR}" DESTINATION libexec PATTERN __pycache__ EXCLUDE)
  install(FILES LICENSE NOTICE README.md CHANGELOG.md DESTINATION share/doc/trainbench)
  install(DIRECTORY docs DESTINATION share/doc/trainbench)
  if(WIN32)
    install(DIRECTORY "${PROJECT_BINARY_DIR}/bin/" DESTINATION bin FILES_MATCHING PATTERN *.dll)
    if(MSVC)
      # They are found in System32 here, and so are not placed; another machine may lack them.
      set(CMAKE_INSTALL_OPENMP_LIBRARIES ON)
      set(CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS_SKIP ON)
      include(InstallRequiredSystemLibraries)
      foreach(folder bin libexec/trainbench)
        install(PROGRAMS ${CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS} DESTINATION ${folder})
      endforeach()
    endif()
    return()
  endif()
  _trainbench_install_completions()
  # On macOS the programs keep the paths of the libraries that they were built with.
  if(APPLE)
    return()
  endif()
  set_property(TARGET bench PROPERTY BUILD_RPATH "$ORIGIN/../lib/trainbench")
  _trainbench_install_code("
    trainbench_carry_libraries(BUT_SYSTEM \${programs})
    trainbench_detach_programs([[${PROJECT_BINARY_DIR}]] \${programs})")
  _trainbench_install_bundle()
endfunction()
