# The out-of-line part of <sycl/ext/kiln/formula.hpp>.
kiln_layer(kiln_formula USES kiln_base)
