kiln_program(vector_add vector_add.cpp)
add_subdirectory(custom_force)
add_subdirectory(python)
add_subdirectory(simulation)

if(extras)
  add_subdirectory(mpi)
endif()
