set(man_page ${PROJECT_BINARY_DIR}/ulpscope.1)
add_custom_command(OUTPUT ${man_page} COMMAND ulpscope --man-page > ${man_page}
  DEPENDS ulpscope COMMENT "Writing the man page" VERBATIM)
# All that installing needs, without the tests.
add_custom_target(ulpscope_installable ALL DEPENDS ${man_page} ulpscope_library
  ulpscope_same_math ulpscope_same_math_preload)

set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS ulpscope)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES src/cli/completion/ulpscope.bash RENAME ulpscope
  DESTINATION ${data}/bash-completion/completions)
install(FILES src/cli/completion/ulpscope.zsh RENAME _ulpscope
  DESTINATION ${data}/zsh/site-functions)
install(FILES src/cli/completion/ulpscope.fish DESTINATION ${data}/fish/vendor_completions.d)
# Laid out as in the sources, so that the links between pages hold.
install(FILES README.md CHANGELOG.md NOTICE.md TYPE DOC)
install(DIRECTORY atlas docs examples TYPE DOC OPTIONAL PATTERN build EXCLUDE)
