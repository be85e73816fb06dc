// The pipeline to SPIR-V for a driver that runs the work-items and the groups, as a GPU's does.
#include "jit/common/stages.hpp"
#include "jit/math/math.hpp"
#include "jit/math/table.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/spirv/spirv.hpp"
#include "jit/targets/targets.hpp"

namespace kiln::jit {
namespace {

// Legalising comes after all optimisation, which would bring back what it removes.
constexpr stage stages[] = {{"spirv-barriers", leave_barriers_together},
                            {"spirv-optimize", simplify},
                            {"spirv-zeros", order_zeros},
                            {"spirv-loops", make_reducible},
                            {"spirv-lower", lower_to_opencl},
                            {"spirv-scalars", scalarize_for_spirv},
                            {"spirv-operations", legalize_operations},
                            {"spirv-atomics", legalize_atomics},
                            {"spirv-integers", legalize_integers},
                            {"spirv-booleans", legalize_booleans},
                            {"spirv-freezes", remove_freezes},
                            {"spirv-address-spaces", assign_address_spaces},
                            {"spirv-pocl", avoid_pocl_faults},
                            {"spirv-math", lower_math_to_spirv},
                            {"spirv-translate", translate_to_spirv}};

} // namespace

constinit const target_hooks spirv_hooks{
    .stages = stages,
    .file_extension = ".spv",
    .takes_closure_by_value = true,
    .has_fused_multiply_add = [](const program::target&) { return true; },
    // OpenCL has every function, but PoCL's sinpi, cospi, tanpi and atanpi give zeros of the wrong
    // sign. Intel's native division has 12 bits, and CUDA's `__fdividef` promises 2 ulp.
    .prefers_library =
        [](const program::target& device, const math::function& function) {
          return device.is_pocl || function.name == "native_divide";
        }};

} // namespace kiln::jit
