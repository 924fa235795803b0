# Builds the examples against an installed libhotline:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.16)
project(hotline_examples C)

option(STATIC "Link libhotline statically" OFF)
find_package(hotline 0.1 REQUIRED)

foreach(example backtrace record samples symbolize)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE $<IF:$<BOOL:${STATIC}>,hotline::static,hotline::hotline>)
endforeach()
