kiln_program(vector_add vector_add.cpp)
add_subdirectory(custom_force)
add_subdirectory(python)

if(extras)
  add_subdirectory(mpi)
endif()
