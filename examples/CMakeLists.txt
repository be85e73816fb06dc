kiln_program(vector_add vector_add.cpp)
add_subdirectory(custom_force)
