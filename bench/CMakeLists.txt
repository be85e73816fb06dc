# The benchmarks' programs, which run.sh builds by name. It builds the peers' programs itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/../../lib")
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)

add_library(bench_harness STATIC harness/harness.cpp kernels/benchmarks.cpp)
target_link_libraries(bench_harness PUBLIC custom_force_host)

kiln_program(bench_kiln kernels/sycl.cpp)
target_link_libraries(bench_kiln PRIVATE bench_harness)

kiln_program(bench_kiln_extended kernels/sycl.cpp kernels/kiln.cpp)
target_link_libraries(bench_kiln_extended PRIVATE bench_harness)

find_library(KILN_OPENCL_LOADER OpenCL)
if(KILN_OPENCL_LOADER)
  add_executable(bench_opencl kernels/opencl.cpp)
  target_include_directories(bench_opencl SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
  target_link_libraries(bench_opencl PRIVATE bench_harness ${KILN_OPENCL_LOADER})
endif()

add_executable(bench_peak harness/peak.cpp)
target_compile_options(bench_peak PRIVATE -O3 -march=native -ffp-contract=fast)
target_link_libraries(bench_peak PRIVATE Threads::Threads)

kiln_program(bench_many_kernels latency/many_kernels.cpp)
kiln_program(bench_new_text latency/new_text.cpp)
kiln_program(bench_failure_sites latency/failure_sites.cpp)
kiln_program(bench_codelet_memory latency/codelet_memory.cpp)
kiln_program(bench_scaling latency/scaling.cpp)
