# Queues, events, memory and bundles through the public API, on every device.
kiln_device_suite(runtime buffers.cpp bundles.cpp devices.cpp images.cpp interop.cpp queues.cpp
                  usm.cpp)
target_include_directories(test_runtime SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
find_library(KILN_OPENCL_LOADER OpenCL REQUIRED)
target_link_libraries(test_runtime PRIVATE ${KILN_OPENCL_LOADER})

# PoCL stands in for a device with memory of its own.
if(pocl IN_LIST KILN_REQUIRED_DEVICES)
  kiln_test(runtime.separate_memory ${CMAKE_COMMAND} -E env KILN_DEVICE=pocl KILN_SEPARATE_MEMORY=1
            $<TARGET_FILE:test_runtime>)
endif()

# What only a whole process can show: its exit, its allocations and the libraries that it loads.
kiln_program(runtime_process process.cpp)
kiln_device_test(runtime_process ${CMAKE_CURRENT_SOURCE_DIR}/process.sh
                 $<TARGET_FILE:runtime_process>)
kiln_test(runtime_drivers ${CMAKE_CURRENT_SOURCE_DIR}/drivers.sh $<TARGET_FILE:runtime_process>)
