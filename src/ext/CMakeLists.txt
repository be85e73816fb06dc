# The out-of-line part of <sycl/ext/kiln.hpp>.
kiln_layer(kiln_ext USES kiln_api)
