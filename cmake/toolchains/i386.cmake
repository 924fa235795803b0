# For an x86-64 machine, which runs the result itself, with the sysroot's loader and libraries.
set(CMAKE_SYSTEM_PROCESSOR i686)
set(triplet i386-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)
set(CMAKE_C_COMPILER gcc)
set(CMAKE_C_FLAGS_INIT -m32)
set(CMAKE_CROSSCOMPILING_EMULATOR ${CMAKE_SYSROOT}/lib/ld-linux.so.2 --library-path ${library_path} CACHE STRING "")
