// The pipeline from a simplified kernel to SPIR-V. The driver does the rest of the optimisation.
#include "jit/common/stages.hpp"
#include "jit/math/math.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/spirv/spirv.hpp"

namespace kiln::jit {
namespace {

// Legalising comes after all optimisation, which would bring back what it removes.
constexpr stage stages[] = {{"spirv-barriers", leave_barriers_together},
                            {"spirv-optimize", simplify},
                            {"spirv-zeros", order_zeros},
                            {"spirv-loops", make_reducible},
                            {"spirv-lower", lower_to_opencl},
                            {"spirv-operations", legalize_operations},
                            {"spirv-atomics", legalize_atomics},
                            {"spirv-integers", legalize_integers},
                            {"spirv-freezes", remove_freezes},
                            {"spirv-address-spaces", assign_address_spaces},
                            {"spirv-pocl", avoid_pocl_faults},
                            {"spirv-math", lower_math_to_spirv},
                            {"spirv-translate", translate_to_spirv}};

} // namespace

std::span<const stage> spirv_stages() { return stages; }

} // namespace kiln::jit
