# The reference, and the exported library around it. This is all that another project builds.
include(cmake/ulpscope-mpfr.cmake)
if(ulpscope_mpfr_problem)
  message(FATAL_ERROR "${ulpscope_mpfr_problem}")
endif()

ulpscope_sources(reference_sources reference)
add_library(ulpscope_reference OBJECT ${reference_sources})
target_include_directories(ulpscope_reference PUBLIC ${PROJECT_SOURCE_DIR})
ulpscope_compile_by_folder(ulpscope_reference)

# One archive, which holds the reference's objects too and shows only include/.
ulpscope_sources(library_sources src/api)
add_library(ulpscope_library STATIC ${library_sources})
ulpscope_compile_by_folder(ulpscope_library)
target_sources(ulpscope_library PRIVATE $<TARGET_OBJECTS:ulpscope_reference>)
add_library(ulpscope::ulpscope ALIAS ulpscope_library)
target_include_directories(ulpscope_library
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(ulpscope_library PRIVATE ulpscope::mpfr)
target_compile_features(ulpscope_library INTERFACE cxx_std_17)
set_target_properties(ulpscope_library PROPERTIES OUTPUT_NAME ulpscope EXPORT_NAME ulpscope)

foreach(target ulpscope_reference ulpscope_library)
  target_include_directories(${target} SYSTEM
    PRIVATE ${ULPSCOPE_MPFR_INCLUDE_DIR} ${ULPSCOPE_GMP_INCLUDE_DIR})
  # Fit for a shared object. Hidden symbols keep such code as quick as a program's.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION OFF)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # A parent's flags reach these sources too. Ours come later, and so they win.
    target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off -fexceptions -w)
  endif()
endforeach()
