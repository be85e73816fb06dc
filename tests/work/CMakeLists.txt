# What a kernel's body uses, on every device.
kiln_device_suite(work atomics.cpp attributes.cpp group_algorithms.cpp hierarchical.cpp
                  index_spaces.cpp language.cpp ordering.cpp output.cpp reductions.cpp)

# The device's code must not depend on how far the host's is optimised.
kiln_device_suite(work_unoptimised language.cpp)
target_compile_options(test_work_unoptimised PRIVATE -O0)
