# libhotline, shared and static, with its header, hotline.pc and its CMake package. Both libraries are src/api
# and the members of hotline_core that it reaches, so nothing is compiled twice.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(hotline_api OBJECT ${api_sources})
target_include_directories(hotline_api PRIVATE include)
target_link_libraries(hotline_api PRIVATE hotline_core)
set_target_properties(hotline_core hotline_api PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

set(version_script ${PROJECT_SOURCE_DIR}/src/api/libhotline.map)
add_library(hotline_shared SHARED $<TARGET_OBJECTS:hotline_api>)
target_link_libraries(hotline_shared PRIVATE hotline_core)
target_link_options(hotline_shared PRIVATE -Wl,--version-script=${version_script})
if(NOT HOTLINE_SANITIZE) # clang leaves a sanitizer's runtime for the program to bring
  target_link_options(hotline_shared PRIVATE -Wl,--no-undefined)
endif()
set_target_properties(hotline_shared PROPERTIES
  EXPORT_NAME hotline SOVERSION 1 VERSION 1.0.0 LINK_DEPENDS ${version_script})

# The static library is one partly linked object, in which all but the public names are then made local. It
# holds libiberty's demanglers, so they cannot clash with a program's own copy.
add_executable(hotline_joined $<TARGET_OBJECTS:hotline_api>)
add_dependencies(hotline_joined hotline_core)
target_link_libraries(hotline_joined PRIVATE $<TARGET_FILE:hotline_core> ${IBERTY_LIBRARY})
set_target_properties(hotline_joined PROPERTIES RUNTIME_OUTPUT_DIRECTORY library SUFFIX .o LINK_OPTIONS "")
target_link_options(hotline_joined PRIVATE -r -nostdlib -Wl,--build-id=none
  $<$<C_COMPILER_ID:GNU>:-flinker-output=nolto-rel>)
set(localised ${CMAKE_BINARY_DIR}/library/hotline.o)
# Section groups are dissolved, or the final link could drop our copy of one, whose names are no longer global.
add_custom_command(
  OUTPUT ${localised}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=hotline_* --remove-section=.group
          $<TARGET_FILE:hotline_joined> ${localised}
  DEPENDS hotline_joined
  VERBATIM)

pkg_check_modules(API_NEEDS REQUIRED libdw libelf libzstd zlib liblzma)
# By name alone: a folder of the machine that builds, such as a sysroot's, must not reach the installed files.
set(static_needs ${API_NEEDS_LIBRARIES} ${ISAL_LIBRARIES} pthread ${CMAKE_DL_LIBS} m)
list(TRANSFORM static_needs PREPEND -l)
add_library(hotline_static STATIC ${localised})
target_link_libraries(hotline_static INTERFACE ${static_needs})
set_target_properties(hotline_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

set_target_properties(hotline_shared hotline_static PROPERTIES OUTPUT_NAME hotline)
add_custom_target(libraries DEPENDS hotline_shared hotline_static)

# Both descriptions find the prefix from their own place, so an installed tree can be moved.
set(pkgconfig_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hotline)
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_needs " " pc_private_libs)
configure_file(cmake/hotline.pc.in library/hotline.pc @ONLY)
write_basic_package_version_file(library/hotline-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS hotline_shared hotline_static EXPORT hotline
  LIBRARY COMPONENT library
  ARCHIVE COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hotline TYPE INCLUDE COMPONENT library)
install(FILES ${CMAKE_BINARY_DIR}/library/hotline.pc DESTINATION ${pkgconfig_folder} COMPONENT library)
install(EXPORT hotline NAMESPACE hotline:: FILE hotline-targets.cmake DESTINATION ${package_folder}
  COMPONENT library)
install(FILES cmake/hotline-config.cmake ${CMAKE_BINARY_DIR}/library/hotline-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)
