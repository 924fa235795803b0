# The libraries that hotline uses. scripts/packages.txt names the packages that hold them.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
add_library(hotline_dependencies INTERFACE)

# Linked as usual: these are needed by most commands, or cost next to nothing to load.
pkg_check_modules(LINKED REQUIRED IMPORTED_TARGET
  libelf libdw libzstd zlib liblzma jansson libprotobuf-c ncursesw)
pkg_check_modules(XXHASH REQUIRED libxxhash)
find_library(IBERTY_LIBRARY iberty REQUIRED)
target_link_libraries(hotline_dependencies INTERFACE
  PkgConfig::LINKED ${IBERTY_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

# Distributions have no ISA-L for some CPUs; binary/dwarf/deflate.c then uses zlib.
pkg_check_modules(ISAL IMPORTED_TARGET libisal)
if(ISAL_FOUND)
  target_link_libraries(hotline_dependencies INTERFACE PkgConfig::ISAL)
  set_property(SOURCE src/binary/dwarf/deflate.c APPEND PROPERTY COMPILE_DEFINITIONS HL_HAVE_ISAL)
endif()

# Loaded on first use through base/dynlib.h, which needs the library's run-time name in HL_SONAME_<MACRO>.
function(hotline_load_on_use macro library)
  find_library(${macro}_LIBRARY ${library} REQUIRED)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${macro}_LIBRARY} OUTPUT_VARIABLE headers
                  COMMAND_ERROR_IS_FATAL ANY)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "${${macro}_LIBRARY} is not a shared library")
  endif()
  target_compile_definitions(hotline_dependencies INTERFACE HL_SONAME_${macro}="${CMAKE_MATCH_1}")
  set_property(GLOBAL APPEND PROPERTY HOTLINE_LOADED_LIBRARIES ${${macro}_LIBRARY})
endfunction()

hotline_load_on_use(ARCHIVE archive)
hotline_load_on_use(CAPSTONE capstone)
hotline_load_on_use(DEBUGINFOD debuginfod)
hotline_load_on_use(PFM pfm)
hotline_load_on_use(TRACEEVENT traceevent)
hotline_load_on_use(ZYDIS Zydis)

pkg_check_modules(TRACING REQUIRED libtraceevent)
target_include_directories(hotline_dependencies SYSTEM INTERFACE ${TRACING_INCLUDE_DIRS})
