# The formula library, as a user's program meets it. Only the suite `codelets` needs a device.
kiln_program(test_formula codelets.cpp functions.cpp syntax.cpp)
target_link_libraries(test_formula PRIVATE kiln_test_main)
kiln_test(formula $<TARGET_FILE:test_formula> --run_test=!codelets)
kiln_device_test(formula $<TARGET_FILE:test_formula> --run_test=codelets)
