kiln_layer(kiln_device PRECOMPILE device USES kiln_program_layer)
