kiln_program(simulate engine.cpp grid.cpp kernel_text.cpp main.cpp model.cpp options.cpp)
target_link_libraries(simulate PRIVATE custom_force_device)
