cmake_minimum_required(VERSION 3.25)
project(ulpscope VERSION 1.0.0 LANGUAGES CXX
  DESCRIPTION "floating-point conformance and reproducibility checker")
set(release_date 2026-12-29)

option(ULPSCOPE_PROGRAM "Build the program besides the library" ${PROJECT_IS_TOP_LEVEL})
option(ULPSCOPE_TESTS "With the program, build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ULPSCOPE_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(ULPSCOPE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# The judge's own arithmetic must be the same everywhere.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow $<$<BOOL:${ULPSCOPE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # GCC bug 105329: false alarms inside std::string.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-subobject-linkage) # It takes the sources of a folder's unit for headers.
  # Collecting garbage only above 512 MiB saves a sixth of the compiler's time.
  add_compile_options(--param=ggc-min-heapsize=524288)
  # The usual budget for inlining runs out in so large a unit, which slows reading logs by a fifth.
  add_compile_options(--param=inline-unit-growth=200)
endif()

include(cmake/units.cmake)
include(cmake/library.cmake)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  include(cmake/same_math.cmake)
endif()
if(ULPSCOPE_INSTALL)
  include(cmake/install_library.cmake)
endif()
if(NOT ULPSCOPE_PROGRAM)
  return()
endif()

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/program.cmake)
include(cmake/engines.cmake)
include(cmake/trace.cmake)

add_library(ulpscope_main OBJECT src/cli/main.cpp)
target_link_libraries(ulpscope_main PUBLIC ulpscope_engines)
add_program(ulpscope ulpscope_main)
include(cmake/python.cmake)

if(ULPSCOPE_INSTALL)
  include(cmake/install_program.cmake)
endif()
if(ULPSCOPE_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/packages.cmake)
endif()

if(ULPSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests/fuzz fuzz)
  add_subdirectory(tests)
  add_subdirectory(tests/bench bench)
  add_subdirectory(tests/tools tools)
endif()
