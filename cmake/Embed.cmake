# Writes OUTPUT, a C file that defines SYMBOL as the text of TEMPLATE. Each `<!-- include FILE -->` in it becomes
# a style or script element. A script's modules are joined into one, so that building needs no bundler: for that
# their top-level names must differ, and they may import only by name.
cmake_minimum_required(VERSION 3.25)
cmake_path(GET TEMPLATE PARENT_PATH folder)

# Appends a module to `script`, after those that it imports.
function(add_module name)
  if(NOT name IN_LIST added)
    list(APPEND added ${name})
    file(READ ${folder}/${name} source)
    while(source MATCHES "(^|\n)(import {[^}]*} from \"\\./([a-z_]+\\.js)\";\n)")
      string(REPLACE "${CMAKE_MATCH_2}" "" source "${source}")
      add_module(${CMAKE_MATCH_3})
    endwhile()
    string(REGEX REPLACE "(^|\n)export " "\\1" source "${source}")
    string(APPEND script "${source}\n")
  endif()
  return(PROPAGATE script added)
endfunction()

file(READ ${TEMPLATE} text)
while(text MATCHES "<!-- include ([a-z_]+\\.(css|js)) -->")
  set(marker "${CMAKE_MATCH_0}")
  if(CMAKE_MATCH_2 STREQUAL "css")
    file(READ ${folder}/${CMAKE_MATCH_1} style)
    set(element "<style>\n${style}</style>")
  else()
    set(script "")
    set(added "")
    add_module(${CMAKE_MATCH_1})
    # In HTML the CDATA markers are comments of the script; in XML they keep it from being parsed.
    set(element "<script>//<![CDATA[\n\"use strict\";\n{\n${script}}\n//]]></script>")
  endif()
  string(REPLACE "${marker}" "${element}" text "${text}")
endwhile()

string(HEX "${text}" bytes)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = \"${bytes}\";\n")
