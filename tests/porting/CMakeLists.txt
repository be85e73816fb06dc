# What programs written for DPC++ expect: extensions, flags, and more of C++ in kernels.
kiln_device_suite(porting globals.cpp khr.cpp language.cpp numbers.cpp oneapi.cpp
                  partial_groups.cpp properties.cpp queues.cpp spellings.cpp)
kiln_run_lines(porting *.test)
