# The target ulpscope_python leaves the Python package in python/ulpscope of the build folder. Its
# library holds the program's own objects behind a plain C interface, and needs only glibc and the
# copies of MPFR and GMP beside it. So that folder works with any Python, and on a GPU node.

set(package ${PROJECT_BINARY_DIR}/python/ulpscope)

ulpscope_sources(binding_sources python/native)
add_library(ulpscope_binding MODULE EXCLUDE_FROM_ALL ${binding_sources})
ulpscope_compile_by_folder(ulpscope_binding)
target_include_directories(ulpscope_binding PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(ulpscope_binding SYSTEM PRIVATE ${mpfr_include} ${gmp_include})
target_compile_options(ulpscope_binding PRIVATE "$<$<CONFIG:Release>:-O1>")
set_target_properties(ulpscope_binding PROPERTIES OUTPUT_NAME engines
  LIBRARY_OUTPUT_DIRECTORY ${package} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
set_target_properties(ulpscope_static_fmt PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Few static libraries are position-independent. These are, and are linked in.
set(linked_in ulpscope_xxhash ulpscope_minizip ulpscope_pcre2-8)
# The rest serve other commands or read kinds of file such as HDF5. Their functions all throw.
set(left_out "")
foreach(library IN LISTS hidden_libraries ITEMS ulpscope_elf)
  string(REGEX REPLACE "^ulpscope_(.*)" "\\1_library" variable ${library})
  if(DEFINED CACHE{${variable}} AND NOT library IN_LIST linked_in AND NOT library MATCHES mpfr)
    list(APPEND left_out ${${variable}})
  endif()
endforeach()
execute_process(COMMAND ${CMAKE_NM} --defined-only --extern-only --portability ${left_out}
  OUTPUT_VARIABLE symbols ERROR_QUIET)
string(REGEX MATCHALL "\n[A-Za-z0-9_]+ " symbols "${symbols}")
list(TRANSFORM symbols REPLACE "\n(.*) " "PROVIDE_HIDDEN(\\1 = left_out_of_python)")
list(JOIN symbols ";\n" script)
set(left_out_script ${PROJECT_BINARY_DIR}/left_out_of_python.ld)
file(GENERATE OUTPUT ${left_out_script} CONTENT "${script};\n")

set(package_files "")
# add_to_package(SOURCE NAME)
macro(add_to_package source name)
  add_custom_command(OUTPUT ${package}/${name} DEPENDS ${source} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${source} ${package}/${name} COMMENT "Copying ${name}")
  list(APPEND package_files ${package}/${name})
endmacro()

# The copies get their names in capitals. Otherwise a module that is imported later,
# such as gmpy2, would be given these in place of the newer ones that it needs.
set(copies "")
set(shared_libraries "")
foreach(name mpfr gmp)
  find_library(${name}_shared_library lib${name}.so REQUIRED)
  file(REAL_PATH ${${name}_shared_library} file)
  string(REGEX MATCH "\\.so\\.[0-9]+" suffix ${file})
  string(TOUPPER ${name} capitals)
  set(copy ${package}/lib${capitals}${suffix})
  add_custom_command(OUTPUT ${copy} DEPENDS ${file} VERBATIM COMMENT "Copying lib${name}"
    COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
    COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C sed -e [[s/libgmp\.so/libGMP.so/g]]
      -e [[s/libmpfr\.so/libMPFR.so/g]] ${file} > ${copy})
  list(APPEND copies ${copy})
  list(APPEND shared_libraries -l:lib${capitals}${suffix})
endforeach()
add_custom_target(ulpscope_python_libraries DEPENDS ${copies})
target_link_directories(ulpscope_binding PRIVATE ${package})
add_dependencies(ulpscope_binding ulpscope_python_libraries)

set(exports ${PROJECT_SOURCE_DIR}/python/native/exports.map)
# By its file, so that the archive does not bring the libraries that it usually needs.
target_link_libraries(ulpscope_binding PRIVATE ulpscope_static_fmt
  -Wl,--whole-archive $<TARGET_FILE:ulpscope_archive> -Wl,--no-whole-archive ${linked_in}
  -Wl,--no-as-needed ${shared_libraries} -Wl,--as-needed fmt::fmt Threads::Threads ${CMAKE_DL_LIBS}
  ${left_out_script})
# libgcc_s comes with glibc. With a static copy, an exception in std::call_once would abort Python.
target_link_options(ulpscope_binding PRIVATE -static-libstdc++ -s
  LINKER:--gc-sections LINKER:--no-undefined LINKER:--version-script=${exports})
set_target_properties(ulpscope_binding PROPERTIES LINK_DEPENDS "${exports};${left_out_script}")
add_dependencies(ulpscope_binding ulpscope_archive)

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/ulpscope
  ${PROJECT_SOURCE_DIR}/python/ulpscope/*.py ${PROJECT_SOURCE_DIR}/python/ulpscope/py.typed)
foreach(module IN LISTS modules)
  add_to_package(${PROJECT_SOURCE_DIR}/python/ulpscope/${module} ${module})
endforeach()

add_custom_target(ulpscope_python DEPENDS ulpscope_binding ${package_files})
add_custom_target(ulpscope_python_portable
  COMMAND ${CMAKE_COMMAND} -E rm -rf portable/python
  COMMAND ${CMAKE_COMMAND} -E copy_directory python portable/python
  COMMAND ${CMAKE_COMMAND} -E rm -rf portable/python/ulpscope/__pycache__
    portable/python/ulpscope/torch/__pycache__
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMENT "Copying the Python package")
add_dependencies(ulpscope_python_portable ulpscope_python ulpscope_portable)
