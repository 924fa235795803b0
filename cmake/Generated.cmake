# Sources of hotline_core that are made at build time.
set(generated ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
target_include_directories(hotline_core SYSTEM PRIVATE ${generated})

find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(
  OUTPUT ${generated}/import/pprof.pb-c.c ${generated}/import/pprof.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${PROJECT_SOURCE_DIR}/src --c_out=${generated} import/pprof.proto
  DEPENDS src/import/pprof.proto)
target_sources(hotline_core PRIVATE ${generated}/import/pprof.pb-c.c)

# Makes the string `symbol` out of a page's template and the files that it includes.
set(page ${PROJECT_SOURCE_DIR}/src/view/html/page)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
function(hotline_embed symbol template)
  add_custom_command(
    OUTPUT ${generated}/${symbol}.c
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DTEMPLATE=${page}/${template} -DOUTPUT=${generated}/${symbol}.c
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${page_files} cmake/Embed.cmake)
  target_sources(hotline_core PRIVATE ${generated}/${symbol}.c)
endfunction()

hotline_embed(hl_page_template page.html)
hotline_embed(hl_svg_template svg.xml)
