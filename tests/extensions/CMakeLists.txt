# Codelets, specialisation and diagnostics, as a user's program meets them on each device.
kiln_device_suite(extensions codelets.cpp exact_folding.cpp specialization.cpp failures.cpp
                  refusals.cpp)
target_compile_options(test_extensions PRIVATE -UNDEBUG -D_GLIBCXX_ASSERTIONS -g1)
target_compile_definitions(test_extensions PRIVATE
                           KILN_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")

kiln_program(test_bounds bounds.cpp)
target_link_libraries(test_bounds PRIVATE kiln_test_main)
kiln_device_test(bounds ${CMAKE_COMMAND} -E env KILN_CHECK=bounds $<TARGET_FILE:test_bounds>)

kiln_unit_suite(front_end front_end.cpp includes.cpp layouts.cpp)
kiln_compile_with_kiln(test_front_end)
kiln_run_lines(extensions *.test)
