# Random graphs of commands, checked against running them one by one.
kiln_program(command_graphs main.cpp plan.cpp run.cpp)
target_include_directories(command_graphs PRIVATE ${PROJECT_SOURCE_DIR}/tests)
kiln_device_test(graphs $<TARGET_FILE:command_graphs> 0 200)
kiln_test(graphs.every_device env -u KILN_DEVICE KILN_SEPARATE_MEMORY=1
          $<TARGET_FILE:command_graphs> 200 200)
