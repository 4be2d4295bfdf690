# precompile_headers(TARGET [HEADER...]) parses the usual standard headers once for all of a target's
# sources, which saves each about 0.6 s. It would get in ccache's way, and a build with warnings as
# errors goes without it so as to notice a missing #include.
function(precompile_headers target)
  if(CMAKE_CXX_COMPILER_LAUNCHER OR ULPSCOPE_WERROR)
    return()
  endif()
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <bit> <charconv> <chrono>
    <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric> <optional> <set> <span>
    <string> <thread> <variant> <vector> <fmt/core.h> ${ARGN})
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # Such a header turns the false alarms that -Wno-restrict silences into these.
    target_compile_options(${target} PRIVATE -Wno-stringop-overflow)
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(own_options ${source} COMPILE_OPTIONS)
    if(own_options)
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()
