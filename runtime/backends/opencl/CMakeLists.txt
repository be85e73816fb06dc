# Drivers are loaded at run time, so only OpenCL's headers are needed.
kiln_layer(kiln_opencl memory PRECOMPILE device USES kiln_memory)
target_include_directories(kiln_opencl SYSTEM PUBLIC ${KILN_OPENCL_INCLUDE})

# Only this part sees SYCL's classes.
file(GLOB sources CONFIGURE_DEPENDS interop/*.cpp)
add_library(kiln_opencl_interop OBJECT ${sources})
target_link_libraries(kiln_opencl_interop PRIVATE kiln_opencl kiln_api)
kiln_precompile(kiln_opencl_interop api)

kiln_backend(kiln_opencl kiln_opencl_interop)
