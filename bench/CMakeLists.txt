# Lists the benchmarks' sources in compile_commands.json, for clang-tidy. run.py builds them itself,
# so that it can do so with any installation.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(bench_sources OBJECT EXCLUDE_FROM_ALL ${sources})
kiln_compile_with_kiln(bench_sources)
target_include_directories(bench_sources PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_include_directories(bench_sources SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE})
