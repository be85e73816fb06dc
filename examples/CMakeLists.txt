kiln_program(vector_add vector_add.cpp)
add_subdirectory(custom_force)
add_subdirectory(python)
add_subdirectory(simulation)

# Without CUDA's toolkit it is compiled, and not linked.
add_library(cufft_filter_object OBJECT cufft_filter.cpp)
kiln_compile_with_kiln(cufft_filter_object)
find_library(KILN_CUFFT cufft HINTS /usr/local/cuda/lib64)
if(KILN_CUFFT)
  kiln_program(cufft_filter $<TARGET_OBJECTS:cufft_filter_object>)
  target_link_libraries(cufft_filter PRIVATE ${KILN_CUFFT})
endif()

if(extras)
  add_subdirectory(mpi)
endif()
