# Each file in targets/ is one program. Without libFuzzer it only replays the inputs that it is given.
file(GLOB target_sources CONFIGURE_DEPENDS targets/*.c)

add_library(fuzz_harness STATIC EXCLUDE_FROM_ALL harness.c binaries.c mutate.c)
target_include_directories(fuzz_harness PUBLIC .)
target_link_libraries(fuzz_harness PUBLIC hotline_cli)
if(HOTLINE_FUZZ)
  target_link_options(fuzz_harness PUBLIC -fsanitize=fuzzer)
else()
  target_sources(fuzz_harness PRIVATE replay.c)
endif()

add_custom_target(fuzz_targets)
foreach(source ${target_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness)
  add_dependencies(fuzz_targets fuzz_${name})
endforeach()

include(fixtures.cmake)
target_sources(fuzz_syntax PRIVATE ${fixtures}/values)
target_compile_definitions(fuzz_syntax PRIVATE FUZZ_FIXTURES="${fixtures}")
