# The module and its library go side by side into the build's python/ folder.
add_library(custom_force_python MODULE binding.cpp)
kiln_compile_with_kiln(custom_force_python)
target_link_libraries(custom_force_python PRIVATE custom_force_device)
set_target_properties(custom_force_python PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
configure_file(custom_force.py ${PROJECT_BINARY_DIR}/python/custom_force.py COPYONLY)
