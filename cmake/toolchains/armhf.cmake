set(CMAKE_SYSTEM_PROCESSOR arm)
set(triplet arm-linux-gnueabihf)
include(${CMAKE_CURRENT_LIST_DIR}/Sysroot.cmake)
use_clang_and_qemu(qemu-arm)
