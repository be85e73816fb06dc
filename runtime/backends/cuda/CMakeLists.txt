# The driver is loaded at run time, and driver_api.hpp declares what Kiln calls of it.
kiln_layer(kiln_cuda PRECOMPILE device USES kiln_memory)

# Only this part sees SYCL's classes.
add_library(kiln_cuda_interop OBJECT interop/objects.cpp)
target_link_libraries(kiln_cuda_interop PRIVATE kiln_cuda kiln_api)
kiln_precompile(kiln_cuda_interop api)

kiln_backend(kiln_cuda kiln_cuda_interop)
