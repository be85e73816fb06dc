kiln_layer(kiln_device USES kiln_program_layer)
