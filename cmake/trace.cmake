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

embed_binary(ulpscope_archive ulpscope_injected $<TARGET_FILE:ulpscope_injected>
  ulpscope::trace::injected_library)
