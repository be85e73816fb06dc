# libkiln-jit: everything that needs LLVM at run time. Loaded on the first cache miss.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true * */*)
kiln_layer(kiln_jit_objects . ${folders} USES kiln_llvm)

find_program(KILN_SPIRV_TRANSLATOR NAMES llvm-spirv-19 llvm-spirv HINTS ${LLVM_TOOLS_BINARY_DIR}
             REQUIRED)
set_source_files_properties(spirv/translate.cpp PROPERTIES
                            COMPILE_DEFINITIONS KILN_SPIRV_TRANSLATOR="${KILN_SPIRV_TRANSLATOR}")

file(GLOB fragments CONFIGURE_DEPENDS */*.cmake)
foreach(fragment IN LISTS fragments)
  include(${fragment})
endforeach()

kiln_module(kiln-jit kiln_jit_objects kiln_format kiln_support)
