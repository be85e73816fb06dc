# Finds everything that Kiln builds against.
find_package(LLVM 19.1 REQUIRED CONFIG)
find_package(Threads REQUIRED)
find_package(TBB REQUIRED CONFIG)
find_library(KILN_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.19.1 HINTS ${LLVM_LIBRARY_DIR}
             REQUIRED)
find_program(KILN_CLANG clang++ PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(KILN_SPIRV_TRANSLATOR NAMES llvm-spirv-19 llvm-spirv HINTS ${LLVM_TOOLS_BINARY_DIR}
             REQUIRED)
find_path(KILN_XXHASH_INCLUDE xxhash.h REQUIRED)
find_path(KILN_OPENCL_INCLUDE CL/cl.h REQUIRED)

# PoCL loads the same shared libLLVM, and two copies of LLVM cannot share a process.
add_library(kiln_llvm INTERFACE)
target_include_directories(kiln_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(kiln_llvm INTERFACE LLVM)

add_library(kiln_clang INTERFACE)
target_link_libraries(kiln_clang INTERFACE ${KILN_CLANG_LIBRARY} kiln_llvm)
