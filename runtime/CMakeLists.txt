# The layers of the runtime, lowest first. A layer may include only those that it USES.
kiln_layer(kiln_support support)
target_compile_definitions(kiln_support PRIVATE KILN_TOOLCHAIN_PREFIX="${LLVM_INSTALL_PREFIX}")

kiln_layer(kiln_format format)
target_include_directories(kiln_format SYSTEM PRIVATE ${KILN_XXHASH_INCLUDE})

kiln_layer(kiln_program_layer program USES kiln_support kiln_format)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
