# Run as a script, this writes the files of FOLDER into OUTPUT as raw string literals,
# which FUNCTION returns.
if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE files ${FOLDER}/*)
  set(text "#include \"support/embedded_source.h\"\n\nnamespace ulpscope {\n\n")
  string(APPEND text "std::span<const EmbeddedSource> ${FUNCTION}() {\n")
  string(APPEND text "  static const EmbeddedSource sources[] = {\n")
  foreach(file IN LISTS files)
    file(READ ${file} contents)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${FOLDER} OUTPUT_VARIABLE name)
    string(APPEND text "      {\"${name}\", R\"embedded(${contents})embedded\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "${text}  };\n  return sources;\n}\n\n}  // namespace ulpscope\n")
  return()
endif()

function(embed_sources target folder function)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(output ${PROJECT_BINARY_DIR}/${function}.cpp)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DOUTPUT=${output}
            -DFUNCTION=${function} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${folder}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

# Gives `target` a `function`, named with its namespace, that returns the bytes of `file`. The target
# `maker` builds that file.
function(embed_binary target maker file function)
  string(REGEX MATCH "^(.*)::(.*)$" _ ${function})
  set(namespace ${CMAKE_MATCH_1})
  set(name ${CMAKE_MATCH_2})
  set(output ${PROJECT_BINARY_DIR}/${name}.cpp)
  string(CONFIGURE [[
#include <string_view>

asm(".pushsection .rodata.@name@, \"a\"\n"
    "@name@_start: .incbin \"@file@\"\n"
    "@name@_end: .popsection");
extern "C" __attribute__((visibility("hidden"))) const char @name@_start[], @name@_end[];

namespace @namespace@ {
std::string_view @name@() { return {&@name@_start[0], &@name@_end[0]}; }
}  // namespace @namespace@
]] text @ONLY)
  file(GENERATE OUTPUT ${output}.in CONTENT "${text}")
  # The copy is made again with the file, so that it is compiled again.
  add_custom_command(OUTPUT ${output} DEPENDS ${maker} ${file} ${output}.in VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${output}.in ${output}
    COMMAND ${CMAKE_COMMAND} -E touch ${output} COMMENT "Embedding ${maker}")
  target_sources(${target} PRIVATE ${output})
endfunction()
