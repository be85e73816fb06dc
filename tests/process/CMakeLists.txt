# What only a whole process can show: its exit, forks, threads, signals, allocations and libraries.
add_library(process_library MODULE library.cpp)
kiln_compile_with_kiln(process_library)
set_target_properties(process_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

kiln_program(runtime_process fork.cpp life.cpp main.cpp threads.cpp)
target_include_directories(runtime_process PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(runtime_process PRIVATE
                           KILN_LLVM_LIBRARY="$<TARGET_FILE:LLVM>"
                           KILN_TEST_LIBRARY="$<TARGET_FILE:process_library>")
add_dependencies(runtime_process process_library)
find_file(KILN_GOMP libgomp.so.1 HINTS ${LLVM_LIBRARY_DIR} PATH_SUFFIXES lib REQUIRED)
kiln_device_test(runtime_process ${CMAKE_CURRENT_SOURCE_DIR}/process.sh
                 $<TARGET_FILE:runtime_process> ${KILN_GOMP})

add_library(pretend_nvidia MODULE pretend_nvidia.cpp)
target_include_directories(pretend_nvidia SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
set_target_properties(pretend_nvidia PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
kiln_test(runtime_drivers ${CMAKE_CURRENT_SOURCE_DIR}/drivers.sh $<TARGET_FILE:runtime_process>
          $<TARGET_FILE:pretend_nvidia> $<TARGET_FILE:kiln_cli>)

kiln_run_lines(process *.test)
