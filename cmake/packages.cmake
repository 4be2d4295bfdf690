set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VENDOR "The ulpscope authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_FILE_NAME ulpscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
  "ulpscope finds where a CPU or GPU leaves IEEE 754, and why the two disagree.
It runs the same bit patterns through the same source on each, and holds the
results against MPFR. GPU targets need NVIDIA's driver and NVRTC.

The package also holds a C++ library of formats, correctly rounded results,
ULP measures and GoogleTest matchers.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
  GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_SOURCE_PACKAGE_FILE_NAME ulpscope-${PROJECT_VERSION}-source)
string(REGEX REPLACE "[][.+*?^$()|]" "\\\\\\0" source_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(\\.git|build|build-[^/]*)(/|$)" /_CPack_Packages/)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Host targets are compiled at run time, and audit reads clang's IR. The libraries are loaded for
# classic NetCDF and for HDF5's LZF.
set(CPACK_DEBIAN_PACKAGE_DEPENDS g++)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang, libnetcdf19 | libnetcdf-dev, liblzf1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libmpfr-dev (>= 4.2), libgmock-dev, ocl-icd-libopencl1, openmpi-bin")

configure_file(cmake/finish_package.cmake.in finish_package.cmake @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/finish_package.cmake)
include(CPack)
