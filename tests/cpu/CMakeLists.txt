# The host device's compiler and loader.
kiln_run_lines(cpu *.ll)

kiln_unit_suite(native_loader loader.cpp $<FILTER:$<TARGET_OBJECTS:kiln_host>,INCLUDE,/native/>
                ${PROJECT_SOURCE_DIR}/runtime/device/processor.cpp)
target_link_libraries(test_native_loader PRIVATE kiln_program_layer kiln_lifecycle kiln_base)
target_include_directories(test_native_loader PRIVATE $<TARGET_PROPERTY:kiln_host,INCLUDE_DIRECTORIES>)

kiln_program(test_host_kernels host_kernels.cpp lane_forms.cpp large_kernels.cpp lock_step.cpp
             steady_tests.cpp waits.cpp)
target_link_libraries(test_host_kernels PRIVATE kiln_test_main)
kiln_test(cpu.kernels env KILN_DEVICE=host $<TARGET_FILE:test_host_kernels>)
kiln_test(cpu.kernels-scalar env KILN_DEVICE=host KILN_VECTORIZE=0 $<TARGET_FILE:test_host_kernels>)
if(pocl IN_LIST KILN_REQUIRED_DEVICES)
  kiln_test(cpu.kernels-pocl env KILN_DEVICE=pocl $<TARGET_FILE:test_host_kernels>)
  kiln_test(cpu.kernels-spirv env KILN_DEVICE=pocl KILN_SPIRV=1 $<TARGET_FILE:test_host_kernels>)
endif()

kiln_program(test_host_threads threads.cpp)
target_link_libraries(test_host_threads PRIVATE kiln_test_main TBB::tbb)
kiln_test(cpu.threads env KILN_DEVICE=host $<TARGET_FILE:test_host_threads>)
kiln_test(cpu.threads-pinned env KILN_DEVICE=host bash -c
          "taskset -c $(grep -Pom1 'Cpus_allowed_list:.\\K[0-9]+' /proc/self/status) $0"
          $<TARGET_FILE:test_host_threads>)
