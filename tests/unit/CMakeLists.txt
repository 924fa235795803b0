# Each NAME_test.c is a cmocka program, which tests/test_unit.py runs. Other files here are shared helpers.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
file(GLOB test_sources CONFIGURE_DEPENDS *_test.c)
file(GLOB helper_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM helper_sources ${test_sources})

add_library(unit_helpers STATIC EXCLUDE_FROM_ALL ${helper_sources})
target_link_libraries(unit_helpers PUBLIC hotline_core PkgConfig::CMOCKA)

add_custom_target(unit_tests)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE unit_helpers)
  add_dependencies(unit_tests ${name})
endforeach()
