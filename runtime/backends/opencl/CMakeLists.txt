# Drivers are loaded at run time, so only OpenCL's headers are needed.
kiln_layer(kiln_opencl USES kiln_core)
target_include_directories(kiln_opencl SYSTEM PUBLIC ${KILN_OPENCL_INCLUDE})
