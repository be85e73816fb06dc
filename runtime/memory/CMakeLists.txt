kiln_layer(kiln_memory PRECOMPILE device USES kiln_device)
