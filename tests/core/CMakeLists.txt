# The scheduler's state machine, launches, buffers and mirrored memory, with no real device.
kiln_unit_suite(core buffer_storage.cpp layout.cpp mirror.cpp pool.cpp prepared_launch.cpp processors.cpp
                task_graph.cpp)
target_link_libraries(test_core PRIVATE kiln_schedule kiln_launch kiln_memory kiln_device kiln_program_layer
                                        kiln_lifecycle kiln_base)

# LAYER must be able to include the first header, and not the second.
function(layering_test layer allowed forbidden)
  kiln_test(layers.${layer} ${CMAKE_CURRENT_SOURCE_DIR}/layering.sh ${allowed} ${forbidden}
            ${CMAKE_CXX_COMPILER} "$<TARGET_PROPERTY:kiln_${layer},INCLUDE_DIRECTORIES>")
endfunction()
layering_test(base base/files.hpp jobs/job.hpp)
layering_test(jit_objects jobs/job.hpp program/kernel.hpp)
layering_test(program_layer jobs/job.hpp device/device.hpp)
layering_test(device program/kernel.hpp memory/usm_table.hpp)
layering_test(memory device/device.hpp launch/prepare.hpp)
layering_test(launch memory/usm_table.hpp schedule/command.hpp)
layering_test(schedule launch/prepare.hpp api/state.hpp)
layering_test(host device/registry.hpp opencl/calls.hpp)
layering_test(opencl device/registry.hpp schedule/command.hpp)
layering_test(cuda device/registry.hpp opencl/calls.hpp)
layering_test(api schedule/scheduler.hpp opencl/calls.hpp)
kiln_test(layers.sources ${CMAKE_CURRENT_SOURCE_DIR}/includes.sh ${PROJECT_SOURCE_DIR})
