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

# Each layer is a library of the sources in its folder, and may use only the layers that it links.
# Functions are global in CMake, and this one is also defined inside other projects.
function(ulpscope_layer name)
  cmake_parse_arguments(layer "" "" "SOURCES;USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer_SOURCES})
  list(FILTER sources EXCLUDE REGEX "/device/kernels/|/cli/main.cpp$")
  add_library(ulpscope_${name} STATIC ${sources})
  target_include_directories(ulpscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(ulpscope_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})
endfunction()

include(cmake/library.cmake)
if(ULPSCOPE_INSTALL)
  include(packaging/install_library.cmake)
endif()
if(NOT ULPSCOPE_PROGRAM)
  return()
endif()

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/precompile.cmake)
include(cmake/program.cmake)

ulpscope_layer(support SOURCES support/*.cpp
  USES fmt::fmt Threads::Threads PRIVATE ulpscope_xxhash ${CMAKE_DL_LIBS})
target_link_libraries(ulpscope_reference PRIVATE ulpscope_mpfr)
ulpscope_layer(vectors SOURCES vectors/*.cpp USES ulpscope_reference ulpscope_support)
ulpscope_layer(arrays SOURCES arrays/*.cpp USES ulpscope_reference ulpscope_support
  PRIVATE ulpscope_hdf5 ulpscope_minizip ulpscope_pcre2-8 nlohmann_json::nlohmann_json)
ulpscope_layer(device SOURCES device/*.cpp USES ulpscope_reference ulpscope_support)
ulpscope_layer(commands SOURCES src/*.cpp
  USES ulpscope_vectors ulpscope_arrays ulpscope_device
  PRIVATE Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json ulpscope_mpfr ulpscope_toml
    ulpscope_dw)
embed_sources(ulpscope_device device/kernels embedded_sources)
embed_sources(ulpscope_commands src/document/assets page_assets)
set_source_files_properties(src/targets/environment.cpp PROPERTIES
  COMPILE_DEFINITIONS ULPSCOPE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/cli/man_page.cpp PROPERTIES
  COMPILE_DEFINITIONS ULPSCOPE_RELEASE_DATE="${release_date}")

set_source_files_properties(src/sweep/host_filter.cpp src/diff/segment.cpp arrays/conversion.cpp
  PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(device/host/cpu_processor.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

set_source_files_properties(device/ptx/integer_instructions.cpp device/ptx/float_instructions.cpp
  device/ptx/conversions.cpp device/ptx/machine.cpp device/ptx/memory.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")

precompile_headers(ulpscope_device)
precompile_headers(ulpscope_commands)

add_library(ulpscope_main OBJECT src/cli/main.cpp)
target_link_libraries(ulpscope_main PUBLIC ulpscope_commands)
add_program(ulpscope ulpscope_main)

if(ULPSCOPE_INSTALL)
  include(packaging/install_program.cmake)
endif()
if(ULPSCOPE_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(packaging/packages.cmake)
endif()

if(ULPSCOPE_TESTS)
  enable_testing()
  add_subdirectory(fuzz)
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(tools)
endif()
