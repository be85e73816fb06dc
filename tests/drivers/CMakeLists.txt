# Faults of PoCL 7.1 that the JIT works around, each in plain OpenCL C. A test here checks that the
# fault is still there, so it fails once a newer PoCL no longer needs the workaround.
add_executable(run-opencl run_opencl.cpp)
target_include_directories(run-opencl SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
target_link_libraries(run-opencl PRIVATE ${KILN_OPENCL_LOADER})

set(pocl_icd ${LLVM_INSTALL_PREFIX}/etc/OpenCL/vendors/pocl.icd)
file(GLOB pinned_pocl ${LLVM_INSTALL_PREFIX}/conda-meta/pocl-cpu-7.1-*)
if(pinned_pocl)
  list(APPEND KILN_TEST_ENVIRONMENT OCL_ICD_VENDORS=${pocl_icd})
  kiln_run_lines(pocl_fault *.cl)
endif()
