# The layers of the runtime, lowest first. A layer may include only those that it USES.
kiln_layer(kiln_support support)
file(GLOB toolchain_gcc RELATIVE ${LLVM_INSTALL_PREFIX} ${LLVM_INSTALL_PREFIX}/lib/gcc/*-conda-*/*)
list(POP_BACK toolchain_gcc newest_gcc)
target_compile_definitions(kiln_support PRIVATE KILN_TOOLCHAIN_PREFIX="${LLVM_INSTALL_PREFIX}"
                                                KILN_TOOLCHAIN_GCC="${newest_gcc}"
                                                KILN_SPIRV_TRANSLATOR="${KILN_SPIRV_TRANSLATOR}")
target_link_libraries(kiln_support PUBLIC ${CMAKE_DL_LIBS} Threads::Threads)

kiln_layer(kiln_format format)
target_include_directories(kiln_format SYSTEM PRIVATE ${KILN_XXHASH_INCLUDE})

kiln_layer(kiln_cache cache USES kiln_support kiln_format)

kiln_layer(kiln_program_layer program USES kiln_cache)
target_compile_definitions(kiln_program_layer PRIVATE KILN_LLVM_LIBRARY="$<TARGET_FILE:LLVM>")
target_link_options(kiln_program_layer INTERFACE LINKER:--build-id)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
