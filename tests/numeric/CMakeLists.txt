kiln_device_suite(numeric accuracy.cpp types.cpp)

kiln_unit_suite(numeric_cpp17 cpp17.cpp)
set_target_properties(test_numeric_cpp17 PROPERTIES CXX_STANDARD 17)
target_include_directories(test_numeric_cpp17 PRIVATE ${PROJECT_SOURCE_DIR}/include)

kiln_run_lines(numeric *.ll)
find_file(KILN_TEST_LIBDEVICE libdevice.10.bc HINTS ${LLVM_INSTALL_PREFIX} PATHS /usr/local/cuda
          PATH_SUFFIXES nvvm/libdevice)
if(KILN_TEST_LIBDEVICE)
  set_property(TEST numeric.libdevice APPEND PROPERTY ENVIRONMENT
               KILN_TEST_LIBDEVICE=${KILN_TEST_LIBDEVICE})
else()
  set_property(TEST numeric.libdevice PROPERTY DISABLED TRUE)
endif()
