kiln_layer(kiln_launch USES kiln_memory)
