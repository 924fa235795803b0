# dpkg-shlibdeps sees only what is linked. So it is also shown this stand-in, which links every function that
# hotline loads on first use (base/dynlib.h). From that it derives their packages, with the least versions.
set(calls "")
foreach(source ${library_sources})
  file(READ ${source} text)
  if(text MATCHES "\nHL_DYNLIB_DEFINE")
    string(REGEX MATCHALL "[ \t]X\\([A-Za-z0-9_]+\\)" listed "${text}")
    string(APPEND calls ${listed})
  endif()
endforeach()
file(CONFIGURE OUTPUT loaded_libraries.c CONTENT [[
#define X(function) { extern void function(void); function(); }
int main(void) { @calls@ }
]] @ONLY)

get_property(libraries GLOBAL PROPERTY HOTLINE_LOADED_LIBRARIES)
add_executable(loaded_libraries EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/loaded_libraries.c)
target_link_libraries(loaded_libraries PRIVATE ${libraries})
