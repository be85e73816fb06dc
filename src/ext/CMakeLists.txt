# The out-of-line part of <sycl/ext/kiln.hpp>.
kiln_layer(kiln_ext PRECOMPILE api USES kiln_api)
