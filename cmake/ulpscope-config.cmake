include("${CMAKE_CURRENT_LIST_DIR}/ulpscope-mpfr.cmake")
# The same math functions do without MPFR.
if(ulpscope_mpfr_problem AND NOT ulpscope_FIND_COMPONENTS STREQUAL "same_math")
  set(ulpscope_FOUND FALSE)
  set(ulpscope_NOT_FOUND_MESSAGE "${ulpscope_mpfr_problem}")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/ulpscope-targets.cmake")
