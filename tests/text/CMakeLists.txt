# Whole kernels from text, in C++ and in CUDA, as a user's program meets them on each device.
kiln_device_suite(text kernels.cpp cuda.cpp)
kiln_device_test(text_bounds ${CMAKE_COMMAND} -E env KILN_CHECK=bounds $<TARGET_FILE:test_text>
                 --run_test=@bounds)
kiln_test(text_scalar ${CMAKE_COMMAND} -E env KILN_DEVICE=host KILN_VECTORIZE=0
          $<TARGET_FILE:test_text> --run_test=@warps)
kiln_run_lines(text *.test)
