kiln_layer(kiln_core . USES kiln_program_layer)
target_compile_definitions(kiln_core PUBLIC KILN_BUILDING_LIBRARY)
