# The out-of-line part of SYCL's classes.
kiln_layer(kiln_api PRECOMPILE api USES kiln_schedule)
