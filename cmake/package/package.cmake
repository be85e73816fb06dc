# Installs the files through which CMake and pkg-config find Kiln. Both are relocatable.
include(CMakePackageConfigHelpers)
set(package_files ${PROJECT_BINARY_DIR}/package)
write_basic_package_version_file(${package_files}/KilnConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/kiln.pc.in ${package_files}/kiln.pc @ONLY)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/KilnConfig.cmake ${package_files}/KilnConfigVersion.cmake
        DESTINATION lib/cmake/Kiln)
install(FILES ${package_files}/kiln.pc DESTINATION lib/pkgconfig)
