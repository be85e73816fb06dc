# Queues, events, memory and bundles through the public API, on every device.
kiln_device_suite(runtime buffers.cpp bundles.cpp contexts.cpp devices.cpp images.cpp interop.cpp
                  isolation.cpp overlap.cpp queues.cpp usm.cpp)
target_include_directories(test_runtime SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
target_link_libraries(test_runtime PRIVATE ${KILN_OPENCL_LOADER})

# PoCL stands in for a device with memory of its own, and for a driver that fails.
if(pocl IN_LIST KILN_REQUIRED_DEVICES)
  kiln_test(runtime.separate_memory ${CMAKE_COMMAND} -E env KILN_DEVICE=pocl KILN_SEPARATE_MEMORY=1
            $<TARGET_FILE:test_runtime>)
  foreach(model IN ITEMS svm coarse usm)
    foreach(suite IN ITEMS runtime extensions)
      kiln_test(${suite}.${model} env KILN_DEVICE=pocl KILN_SEPARATE_MEMORY=${model} $<TARGET_FILE:test_${suite}>)
    endforeach()
  endforeach()
  kiln_test(runtime.two_devices env KILN_DEVICE=pocl "POCL_DEVICES=cpu cpu" DEVICES_IN_PLATFORM=2
            $<TARGET_FILE:test_runtime> --run_test=contexts)

  kiln_program(test_coarse_memory coarse_memory.cpp)
  target_include_directories(test_coarse_memory SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
  target_link_libraries(test_coarse_memory PRIVATE kiln_test_main ${KILN_OPENCL_LOADER})
  kiln_test(runtime.coarse_memory env -u OCL_ICD_FILENAMES KILN_DEVICE=pocl
            OCL_ICD_VENDORS=${LLVM_INSTALL_PREFIX}/etc/OpenCL/vendors/pocl.icd
            $<TARGET_FILE:test_coarse_memory>)

  kiln_program(test_driver_faults driver_faults.cpp)
  target_include_directories(test_driver_faults SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
  target_link_libraries(test_driver_faults PRIVATE kiln_test_main ${KILN_OPENCL_LOADER})
  kiln_test(runtime.driver_faults env -u KILN_DEVICE $<TARGET_FILE:test_driver_faults>)
endif()
