# The out-of-line part of <sycl/ext/kiln/formula.hpp>.
kiln_layer(kiln_formula PRECOMPILE standard USES kiln_base)
