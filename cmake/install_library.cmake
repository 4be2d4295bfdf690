include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ulpscope)
write_basic_package_version_file(ulpscope-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS ulpscope_library ulpscope_same_math ulpscope_headers EXPORT ulpscope-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ulpscope_same_math_preload LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# The files for pkg-config find the rest from their own place, so that a prefix can be moved.
file(RELATIVE_PATH includes_from_packages
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(language c fortran cuda)
  set(flags ${same_math_${language}})
  string(REGEX REPLACE "-c$" "" package ulpscope-same-math-${language})
  configure_file(cmake/same_math.pc.in pkgconfig/${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${package}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(DIRECTORY include/ulpscope TYPE INCLUDE)
install(EXPORT ulpscope-targets NAMESPACE ulpscope:: DESTINATION ${package_folder})
install(FILES cmake/ulpscope-config.cmake cmake/ulpscope-mpfr.cmake
  ${PROJECT_BINARY_DIR}/ulpscope-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)
