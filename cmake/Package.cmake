# CPack's settings: a .tar.gz, and with `-G DEB` a Debian package; for Windows a .zip.
set(CPACK_GENERATOR TGZ)
string(TOLOWER "trainbench-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
       CPACK_PACKAGE_FILE_NAME)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
endif()
set(CPACK_PACKAGE_CONTACT "The trainbench project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_DESCRIPTION "\
bench times training steps, convolutions and matrix products on several back ends,
checks each result against a reference, and compares them in paired rounds.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake")
set(CPACK_BENCH_OBJDUMP "${CMAKE_OBJDUMP}")
set(CPACK_BENCH_MPIEXEC "${BENCH_MPIEXEC}")

include(CPack)
