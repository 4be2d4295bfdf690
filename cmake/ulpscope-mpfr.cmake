# Defines ulpscope::mpfr, which is MPFR and GMP as any program would link them, or else sets
# ulpscope_mpfr_problem. It is installed, because find_package(ulpscope) needs it too.
find_path(ULPSCOPE_MPFR_INCLUDE_DIR mpfr.h)
find_path(ULPSCOPE_GMP_INCLUDE_DIR gmp.h)
find_library(ULPSCOPE_MPFR_LIBRARY mpfr)
find_library(ULPSCOPE_GMP_LIBRARY gmp)
mark_as_advanced(ULPSCOPE_MPFR_INCLUDE_DIR ULPSCOPE_GMP_INCLUDE_DIR
  ULPSCOPE_MPFR_LIBRARY ULPSCOPE_GMP_LIBRARY)

set(ulpscope_mpfr_problem "")
if(NOT (ULPSCOPE_MPFR_INCLUDE_DIR AND ULPSCOPE_GMP_INCLUDE_DIR
        AND ULPSCOPE_MPFR_LIBRARY AND ULPSCOPE_GMP_LIBRARY))
  set(ulpscope_mpfr_problem
    "ulpscope needs MPFR and GMP. Install libmpfr-dev, or add their prefix to CMAKE_PREFIX_PATH.")
  return()
endif()

file(STRINGS ${ULPSCOPE_MPFR_INCLUDE_DIR}/mpfr.h ulpscope_mpfr_version
  REGEX "^#define MPFR_VERSION_STRING")
string(REGEX MATCH "[0-9]+\\.[0-9]+" ulpscope_mpfr_version "${ulpscope_mpfr_version}")
if(ulpscope_mpfr_version VERSION_LESS 4.2)
  string(CONCAT ulpscope_mpfr_problem "MPFR ${ulpscope_mpfr_version} lacks sinpi and others. "
    "ulpscope needs 4.2, which comes with Debian 12 and Ubuntu 24.04.")
elseif(NOT TARGET ulpscope::mpfr)
  add_library(ulpscope::mpfr INTERFACE IMPORTED)
  target_link_libraries(ulpscope::mpfr INTERFACE ${ULPSCOPE_MPFR_LIBRARY} ${ULPSCOPE_GMP_LIBRARY})
endif()
