add_library(ulpscope_static_fmt OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/static_fmt.cpp)
target_link_libraries(ulpscope_static_fmt PRIVATE fmt::fmt)
target_compile_options(ulpscope_static_fmt PRIVATE -fkeep-inline-functions -ffunction-sections)
set_target_properties(ulpscope_static_fmt PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# add_program(NAME LIBRARY...) links NAME. On request, the target NAME_portable links the same
# objects into portable/NAME, so as to need only glibc.
function(add_program name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

  add_executable(${name}_portable EXCLUDE_FROM_ALL)
  target_link_libraries(${name}_portable PRIVATE ulpscope_static_fmt ${ARGN})
  target_link_options(${name}_portable PRIVATE
    -static-libstdc++ -static-libgcc -s LINKER:--as-needed LINKER:--gc-sections)
  set_target_properties(${name}_portable PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable)
endfunction()
