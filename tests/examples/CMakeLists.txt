if(NOT KILN_BUILD_EXAMPLES)
  return()
endif()

kiln_unit_suite(custom_force_input particles.cpp tables.cpp)
target_link_libraries(test_custom_force_input PRIVATE custom_force_host)

# These run the custom_force program as a user does, so they are not SYCL programs themselves.
add_executable(test_custom_force program.cpp)
target_link_libraries(test_custom_force PRIVATE kiln_test_main)
target_compile_definitions(test_custom_force PRIVATE CUSTOM_FORCE="$<TARGET_FILE:custom_force>")
add_dependencies(test_custom_force custom_force)
kiln_device_test(custom_force $<TARGET_FILE:test_custom_force> --run_test=results)
kiln_test(custom_force_errors $<TARGET_FILE:test_custom_force> --run_test=errors)

add_executable(test_simulate simulation.cpp)
target_link_libraries(test_simulate PRIVATE kiln_test_main)
target_compile_definitions(test_simulate PRIVATE SIMULATE="$<TARGET_FILE:simulate>")
add_dependencies(test_simulate simulate)
kiln_device_test(simulate $<TARGET_FILE:test_simulate> --run_test=dynamics)
kiln_test(simulate_cases env KILN_DEVICE=host $<TARGET_FILE:test_simulate> --run_test=cases)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH parent)
set(KILN_NIST_DATA ${parent}/shared/data/nist-lj CACHE PATH
    "NIST's Lennard-Jones configurations and expected.tsv; their test is skipped if absent")
kiln_device_test(custom_force_nist ${CMAKE_CURRENT_SOURCE_DIR}/nist.sh $<TARGET_FILE:custom_force>
                 ${KILN_NIST_DATA})

kiln_device_test(vector_add bash -c "'$<TARGET_FILE:vector_add>' | grep '^11 22 33 44 on '")
if(TARGET cufft_filter)
  kiln_test(cufft_filter ${PROJECT_SOURCE_DIR}/tests/support/on-device.sh
            ${PROJECT_BINARY_DIR}/bin/kiln cuda optional $<TARGET_FILE:cufft_filter>)
endif()

if(extras)
  kiln_device_test(python env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${extras}/bin/python -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/test_custom_force.py)
  kiln_device_test(mpi ${CMAKE_CURRENT_SOURCE_DIR}/mpi.sh ${extras}/bin/mpirun
                   $<TARGET_FILE:custom_force_mpi> $<TARGET_FILE:custom_force>)
endif()
