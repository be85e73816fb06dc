# The out-of-line part of SYCL's classes.
kiln_layer(kiln_api USES kiln_schedule)
