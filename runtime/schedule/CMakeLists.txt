kiln_layer(kiln_schedule PRECOMPILE device USES kiln_launch)
