# `cmake --install`, find_package(bench) and the Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

foreach(part profiler harness)
  target_include_directories(bench_${part} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/harness/api/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(bench_${part} INTERFACE cxx_std_17)
  set_target_properties(bench_${part} PROPERTIES EXPORT_NAME ${part})
  add_library(bench::${part} ALIAS bench_${part})
endforeach()
set_target_properties(bench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bench)
file(RELATIVE_PATH prefix_from_package /${package_dir} /)
install(TARGETS bench)
install(TARGETS bench_profiler bench_standalone
  EXPORT profiler ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/bench)
install(TARGETS bench_harness bench_traces bench_networks bench_onednn bench_ops bench_reports bench_baselines bench_base
  EXPORT harness ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/bench)
install(EXPORT profiler NAMESPACE bench:: FILE benchProfilerTargets.cmake DESTINATION ${package_dir})
install(EXPORT harness NAMESPACE bench:: FILE benchHarnessTargets.cmake DESTINATION ${package_dir})
configure_file(${CMAKE_CURRENT_LIST_DIR}/benchConfig.cmake.in benchConfig.cmake @ONLY)
write_basic_package_version_file(benchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/benchConfig.cmake ${PROJECT_BINARY_DIR}/benchConfigVersion.cmake
  DESTINATION ${package_dir})

install(DIRECTORY harness/api/include/bench TYPE INCLUDE)
install(DIRECTORY harness/api/python DESTINATION ${CMAKE_INSTALL_DATADIR}/bench PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ci/workflows DESTINATION ${CMAKE_INSTALL_DATADIR}/bench)
add_custom_command(TARGET bench POST_BUILD BYPRODUCTS bench.1 COMMAND bench man-page >bench.1)
install(FILES ${PROJECT_BINARY_DIR}/bench.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ci/packaging/completion.bash RENAME bench
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_VERSION ${whole_version})
set(CPACK_PACKAGE_CONTACT "The bench maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Benchmark harness and regression tracker for neural networks on CPUs")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# It needs the libraries of the very system that built it, so its name says which: "debian12".
cmake_host_system_information(RESULT system QUERY DISTRIB_ID DISTRIB_VERSION_ID)
string(REGEX REPLACE "[^A-Za-z0-9.]" "" CPACK_DEBIAN_PACKAGE_RELEASE "${system}")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, curl")
# For programs that link the libraries.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libssl-dev, libarchive-dev, libutf8proc-dev, libdw-dev, pkgconf, libpugixml-dev, libdnnl-dev, \
ocl-icd-opencl-dev, libboost-program-options-dev, libbenchmark-dev, libonnx-dev, libprotobuf-dev")
set(CPACK_STRIP_FILES ON)
include(CPack)
