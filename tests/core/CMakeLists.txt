# The scheduler's state machine, the movement of buffers and mirrored memory, with no real device.
kiln_unit_suite(core buffer_storage.cpp launch_plan.cpp mirror.cpp task_graph.cpp)
target_link_libraries(test_core PRIVATE kiln_core kiln_program_layer kiln_base)
