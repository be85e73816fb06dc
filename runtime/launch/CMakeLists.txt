kiln_layer(kiln_launch PRECOMPILE device USES kiln_memory)
