# Functions are global in CMake, and these are also defined inside other projects.

# Compiles the sources of each folder, with its subfolders but routine, as one unit. The standard library's
# templates are then instantiated once for the folder, which saves more than half of the time. Names
# in unnamed namespaces must differ within a unit. A source with options of its own stays alone.
function(ulpscope_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
    cmake_path(GET folder PARENT_PATH folder)
    string(REGEX MATCH "^(src/commands/|src/|tests/)?[^/]+" folder "${folder}")
    if(source MATCHES "/routine/")
      string(APPEND folder /routine)
    endif()
    string(MAKE_C_IDENTIFIER "${folder}" unit)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()

# ulpscope_sources(VARIABLE PATH...) lists the files named, and the sources below the folders named.
function(ulpscope_sources variable)
  set(all "")
  foreach(path IN LISTS ARGN)
    set(path ${PROJECT_SOURCE_DIR}/${path})
    if(IS_DIRECTORY ${path})
      file(GLOB_RECURSE path CONFIGURE_DEPENDS ${path}/*.cpp)
    elseif(NOT EXISTS ${path})
      message(FATAL_ERROR "${path} does not exist.")
    endif()
    list(APPEND all ${path})
  endforeach()
  set(${variable} ${all} PARENT_SCOPE)
endfunction()
