# The library that trace injects into a user's program. It needs only glibc, and the program carries
# its bytes, so every way of installing or copying ulpscope has it.
ulpscope_sources(injected_sources device/trace)
add_library(ulpscope_injected MODULE ${injected_sources})
ulpscope_compile_by_folder(ulpscope_injected)
target_include_directories(ulpscope_injected PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(ulpscope_injected PRIVATE -fno-sanitize=all -fno-semantic-interposition)
set(injected_exports ${PROJECT_SOURCE_DIR}/device/trace/injected/exports.map)
target_link_libraries(ulpscope_injected PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(ulpscope_injected PRIVATE -fno-sanitize=all -static-libstdc++ -s
  LINKER:--gc-sections LINKER:--no-undefined LINKER:-z,nodelete
  LINKER:--version-script=${injected_exports})
set_target_properties(ulpscope_injected PROPERTIES LINK_DEPENDS ${injected_exports})

set(injected_bytes ${PROJECT_BINARY_DIR}/injected_library.cpp)
file(GENERATE OUTPUT ${injected_bytes}.in CONTENT [[
#include <string_view>

asm(".pushsection .rodata.injected, \"a\"\n"
    "injected_start: .incbin \"$<TARGET_FILE:ulpscope_injected>\"\n"
    "injected_end: .popsection");
extern "C" __attribute__((visibility("hidden"))) const char injected_start[], injected_end[];

namespace ulpscope::trace {
std::string_view injected_library() { return {&injected_start[0], &injected_end[0]}; }
}  // namespace ulpscope::trace
]])
# The copy is made again with the library, so that it is compiled again.
add_custom_command(OUTPUT ${injected_bytes} DEPENDS ulpscope_injected ${injected_bytes}.in VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy ${injected_bytes}.in ${injected_bytes}
  COMMAND ${CMAKE_COMMAND} -E touch ${injected_bytes} COMMENT "Embedding trace's library")
target_sources(ulpscope_archive PRIVATE ${injected_bytes})
