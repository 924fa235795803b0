cmake_minimum_required(VERSION 3.25)
project(hotline VERSION 0.2.0 LANGUAGES C)

option(HOTLINE_WERROR "Treat warnings as errors" OFF)
option(HOTLINE_TESTS "Offer the unit tests, which need cmocka" OFF)
option(HOTLINE_FUZZ "Build the targets in fuzz/ with libFuzzer, which needs clang" OFF)
set(HOTLINE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 HL_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wstrict-prototypes -Wmissing-prototypes
  -Wimplicit-fallthrough
  # Callbacks have fixed parameters, and option tables leave their last fields out.
  -Wno-unused-parameter -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections
  $<$<BOOL:${HOTLINE_WERROR}>:-Werror>)
add_link_options(-Wl,--as-needed -Wl,--gc-sections)
if(HOTLINE_SANITIZE)
  add_compile_options(-fsanitize=${HOTLINE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HOTLINE_SANITIZE})
endif()
if(HOTLINE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/Dependencies.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c)
list(REMOVE_ITEM library_sources ${program_sources} ${api_sources})

add_library(hotline_core STATIC ${library_sources})
target_include_directories(hotline_core PUBLIC src)
target_link_libraries(hotline_core PUBLIC hotline_dependencies)

include(cmake/Generated.cmake)
include(cmake/Library.cmake)

# Apart from main(), so that other programs can run a command too.
list(FILTER program_sources EXCLUDE REGEX "/main\\.c$")
add_library(hotline_cli STATIC ${program_sources})
target_link_libraries(hotline_cli PUBLIC hotline_core)

add_executable(hotline src/cli/main.c)
target_link_libraries(hotline PRIVATE hotline_cli)

add_subdirectory(packaging)

if(HOTLINE_TESTS)
  add_subdirectory(tests/unit)
endif()
if(HOTLINE_TESTS OR HOTLINE_FUZZ)
  add_subdirectory(fuzz)
endif()
