include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ulpscope)
write_basic_package_version_file(ulpscope-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS ulpscope_library EXPORT ulpscope-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ulpscope TYPE INCLUDE)
install(EXPORT ulpscope-targets NAMESPACE ulpscope:: DESTINATION ${package_folder})
install(FILES cmake/ulpscope-config.cmake cmake/ulpscope-mpfr.cmake
  ${PROJECT_BINARY_DIR}/ulpscope-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)
