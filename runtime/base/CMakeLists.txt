kiln_layer(kiln_base format cache PRECOMPILE standard USES ${CMAKE_DL_LIBS} Threads::Threads)
target_include_directories(kiln_base SYSTEM PRIVATE ${KILN_XXHASH_INCLUDE})

file(GLOB toolchain_gcc RELATIVE ${LLVM_INSTALL_PREFIX} ${LLVM_INSTALL_PREFIX}/lib/gcc/*-conda-*/*)
list(POP_BACK toolchain_gcc newest_gcc)
target_compile_definitions(kiln_base PRIVATE KILN_VERSION="${PROJECT_VERSION}"
                                             KILN_LLVM_VERSION="${LLVM_PACKAGE_VERSION}"
                                             KILN_TOOLCHAIN_PREFIX="${LLVM_INSTALL_PREFIX}"
                                             KILN_TOOLCHAIN_GCC="${newest_gcc}"
                                             KILN_SPIRV_TRANSLATOR="${KILN_SPIRV_TRANSLATOR}")

# Threads, exit, fork and signals. Only libkiln has this state, and not the modules that it loads.
file(GLOB sources CONFIGURE_DEPENDS lifecycle/*.cpp)
add_library(kiln_lifecycle OBJECT ${sources})
target_link_libraries(kiln_lifecycle PUBLIC kiln_base)
kiln_precompile(kiln_lifecycle standard)
target_compile_definitions(kiln_lifecycle PUBLIC KILN_BUILDING_LIBRARY)
