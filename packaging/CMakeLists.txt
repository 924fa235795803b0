# What is installed beside the library: the program, its man pages and completions, and the licences.
install(TARGETS hotline COMPONENT program)
install(FILES ../LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY ../licences/ TYPE DOC COMPONENT program)

include(deb/LoadedLibraries.cmake)

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "Leaving out the man pages and completions: making them needs CMAKE_CROSSCOMPILING_EMULATOR")
  return()
endif()

file(GLOB describe_sources CONFIGURE_DEPENDS describe/*.c)
add_executable(describe ${describe_sources})
target_link_libraries(describe PRIVATE hotline_cli)
string(TIMESTAMP date %Y-%m-%d UTC) # It obeys SOURCE_DATE_EPOCH.
set_property(SOURCE describe/man.c PROPERTY COMPILE_DEFINITIONS HL_DATE="${date}")

file(GLOB templates CONFIGURE_DEPENDS templates/*)
set(described ${CMAKE_CURRENT_BINARY_DIR}/described)
add_custom_command(
  OUTPUT ${described}/hotline.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${described}
  COMMAND describe ${CMAKE_CURRENT_SOURCE_DIR}/templates ${described}
  DEPENDS describe ${templates}
  COMMENT "Writing the man pages and completions")
add_custom_target(man_and_completions ALL DEPENDS ${described}/hotline.1)

set(data ${CMAKE_INSTALL_DATADIR})
# Debian's zsh looks in vendor-completions under /usr, and in site-functions under /usr/local.
set(HOTLINE_ZSH_FOLDER ${data}/zsh/site-functions CACHE STRING "Where zsh's completion is installed")
install(DIRECTORY ${described}/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program
  FILES_MATCHING PATTERN *.1)
install(FILES ${described}/hotline.bash DESTINATION ${data}/bash-completion/completions RENAME hotline
  COMPONENT program)
install(FILES ${described}/_hotline DESTINATION ${HOTLINE_ZSH_FOLDER} COMPONENT program)
install(FILES ${described}/hotline.fish DESTINATION ${data}/fish/vendor_completions.d COMPONENT program)
