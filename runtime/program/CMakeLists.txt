kiln_layer(kiln_program_layer PRECOMPILE standard USES kiln_jobs kiln_lifecycle)
target_compile_definitions(kiln_program_layer PRIVATE KILN_LLVM_LIBRARY="$<TARGET_FILE:LLVM>")
target_link_options(kiln_program_layer INTERFACE LINKER:--build-id)
