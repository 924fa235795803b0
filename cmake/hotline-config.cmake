# find_package(hotline) gives hotline::hotline, the shared library, and hotline::static.
include("${CMAKE_CURRENT_LIST_DIR}/hotline-targets.cmake")
