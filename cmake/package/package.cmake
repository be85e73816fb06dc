# Installs the files through which CMake and pkg-config find Kiln. They may be moved with it.
include(CMakePackageConfigHelpers)
set(package_files ${PROJECT_BINARY_DIR}/package)
write_basic_package_version_file(${package_files}/KilnConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)

# A compiler other than kiln++ may bring a libstdc++ that is older than the one Kiln was built with.
set(dependency_link_flags -Wl,-rpath,${LLVM_LIBRARY_DIR} -Wl,-rpath-link,${LLVM_LIBRARY_DIR})
if(EXISTS ${LLVM_LIBRARY_DIR}/libstdc++.so.6)
  list(APPEND dependency_link_flags ${LLVM_LIBRARY_DIR}/libstdc++.so.6)
endif()
list(JOIN dependency_link_flags " " dependency_link_line)

configure_file(${CMAKE_CURRENT_LIST_DIR}/KilnConfig.cmake.in ${package_files}/KilnConfig.cmake @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/kiln.pc.in ${package_files}/kiln.pc @ONLY)
install(FILES ${package_files}/KilnConfig.cmake ${package_files}/KilnConfigVersion.cmake
        DESTINATION lib/cmake/Kiln)
install(FILES ${package_files}/kiln.pc DESTINATION lib/pkgconfig)
