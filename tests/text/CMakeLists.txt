# Whole kernels from text, in C++ and in CUDA, as a user's program meets them on each device.
kiln_device_suite(text kernels.cpp cuda.cpp)
kiln_device_test(text_bounds ${CMAKE_COMMAND} -E env KILN_CHECK=bounds $<TARGET_FILE:test_text>
                 --run_test=@bounds)
kiln_test(text_scalar ${CMAKE_COMMAND} -E env KILN_DEVICE=host KILN_VECTORIZE=0
          $<TARGET_FILE:test_text> --run_test=@warps)
if(pocl IN_LIST KILN_REQUIRED_DEVICES)
  kiln_test(text.like_a_gpu env KILN_DEVICE=pocl KILN_SEPARATE_MEMORY=1 $<TARGET_FILE:test_text>)
endif()
kiln_run_lines(text *.test)
