kiln_layer(kiln_schedule USES kiln_launch)
