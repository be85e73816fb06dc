# What a kernel's body uses, on every device.
kiln_device_suite(work atomics.cpp attributes.cpp discarded_overflow.cpp group_algorithms.cpp
                  hierarchical.cpp index_spaces.cpp language.cpp ordering.cpp output.cpp
                  partial_groups.cpp reductions.cpp)

# The device's code must not depend on how far the host's is optimised.
kiln_device_suite(work_unoptimised language.cpp)
target_compile_options(test_work_unoptimised PRIVATE -O0)

kiln_test(work.partial_groups_scalar env KILN_DEVICE=host KILN_VECTORIZE=0 $<TARGET_FILE:test_work>
          --run_test=partial_groups)

# The SPIR-V in which the driver runs the work-groups, and the algorithms that are written for GPUs.
if(pocl IN_LIST KILN_REQUIRED_DEVICES)
  kiln_test(work.like_a_gpu env KILN_DEVICE=pocl KILN_SEPARATE_MEMORY=1 $<TARGET_FILE:test_work>)
endif()
