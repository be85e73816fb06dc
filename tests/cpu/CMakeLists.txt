# The host device's compiler and loader.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  kiln_run_lines(cpu *.ll)
endif()

kiln_unit_suite(native_loader loader.cpp $<FILTER:$<TARGET_OBJECTS:kiln_host>,INCLUDE,/native/>)
target_link_libraries(test_native_loader PRIVATE kiln_program_layer kiln_base)
target_include_directories(test_native_loader PRIVATE $<TARGET_PROPERTY:kiln_host,INCLUDE_DIRECTORIES>)

kiln_program(test_host_kernels host_kernels.cpp)
target_link_libraries(test_host_kernels PRIVATE kiln_test_main)
kiln_test(cpu.kernels env KILN_DEVICE=host $<TARGET_FILE:test_host_kernels>)
kiln_test(cpu.kernels-scalar env KILN_DEVICE=host KILN_VECTORIZE=0 $<TARGET_FILE:test_host_kernels>)

kiln_program(test_host_threads threads.cpp)
target_link_libraries(test_host_threads PRIVATE kiln_test_main TBB::tbb)
kiln_test(cpu.threads env KILN_DEVICE=host $<TARGET_FILE:test_host_threads>)
kiln_test(cpu.threads-pinned env KILN_DEVICE=host bash -c
          "taskset -c $(grep -Pom1 'Cpus_allowed_list:.\\K[0-9]+' /proc/self/status) $0"
          $<TARGET_FILE:test_host_threads>)

add_library(kernel_generator OBJECT kernel_generator.cpp)
kiln_program(differential differential.cpp)
target_link_libraries(differential PRIVATE kernel_generator)

set(compare ${CMAKE_CURRENT_SOURCE_DIR}/differential.sh $<TARGET_FILE:differential>)
set(peers ${KILN_REQUIRED_DEVICES})
list(REMOVE_ITEM peers host)
kiln_test(cpu.differential ${compare} 0 150)
kiln_test(cpu.differential-devices ${compare} 150 30 ${peers})
# This one jumps into a loop after a barrier, which crashes PoCL unless the JIT rewrites the loop.
kiln_test(cpu.differential-irreducible ${compare} 2043 1 ${peers})
# This one's loop with two entries goes wrong on NVIDIA unless the JIT rewrites it.
kiln_test(cpu.differential.nvidia ${PROJECT_SOURCE_DIR}/tests/support/on-device.sh
          ${PROJECT_BINARY_DIR}/bin/kiln nvidia optional ${compare} 280 20 nvidia)
# PoCL would run parts of this one twice (tests/drivers/repeated_item.cl).
kiln_test(cpu.differential-one-column ${compare} 426 1 ${peers})
# In this one PoCL's global id is stale (tests/drivers/stale_global_id.cl).
kiln_test(cpu.differential-global-id ${compare} 3251 1 ${peers})
# In this one PoCL would add barriers (tests/drivers/barrier_in_divergent_loop.cl).
kiln_test(cpu.differential-implicit-barrier ${compare} 2699 1 ${peers})
# In this one an index that is negative in some lanes is computed outside the test that guards it.
kiln_test(cpu.differential-hoisted ${compare} 5113 1)
