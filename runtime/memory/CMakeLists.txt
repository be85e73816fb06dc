kiln_layer(kiln_memory USES kiln_device)
