# What programs written for DPC++ expect: extensions, flags, and more of C++ in kernels.
kiln_device_suite(porting globals.cpp khr.cpp language.cpp numbers.cpp oneapi.cpp
                  partial_groups.cpp properties.cpp queues.cpp spellings.cpp)
# All of a program's files must agree on its macro.
kiln_device_suite(warp_parts parts_of_warps.cpp)
kiln_run_lines(porting *.test)
