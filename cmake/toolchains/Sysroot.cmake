# What the toolchain files share. Each sets `triplet` first. CMAKE_SYSROOT names a folder from scripts/fetch-sysroot.
if(NOT IS_ABSOLUTE "${CMAKE_SYSROOT}")
  message(FATAL_ERROR "Give -DCMAKE_SYSROOT= the absolute path of a folder that scripts/fetch-sysroot has filled")
endif()
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_LIBRARY_ARCHITECTURE ${triplet})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSROOT)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_SYSROOT}/usr/lib/${triplet}/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)
set(library_path ${CMAKE_SYSROOT}/lib/${triplet}:${CMAKE_SYSROOT}/usr/lib/${triplet})

# Debian's cross gcc cannot be installed beside gcc-multilib, which the tests need; one clang serves every CPU.
macro(use_clang_and_qemu qemu)
  set(CMAKE_C_COMPILER clang)
  set(CMAKE_C_COMPILER_TARGET ${triplet})
  set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
  set(CMAKE_SHARED_LINKER_FLAGS_INIT -fuse-ld=lld)
  # -L does not redirect statx(), with which a 32-bit loader checks its folders.
  set(CMAKE_CROSSCOMPILING_EMULATOR ${qemu} -L ${CMAKE_SYSROOT} -E LD_LIBRARY_PATH=${library_path} CACHE STRING "")
endmacro()
