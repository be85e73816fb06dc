// The pipeline for OpenCL's CPU devices: Kiln's own vector code, as SPIR-V for groups of one.
//
// A driver's compiler for work-groups is slower than Kiln's, has fewer sub-group sizes and, in
// PoCL, has faults. So each of the driver's work-items runs a whole piece of the launch.
#include "jit/targets/cpu/stages.hpp"
#include "jit/passes.hpp"
#include "jit/targets/cpu/entry.hpp"
#include "jit/targets/cpu/piece_kernel.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/processor.hpp"
#include "jit/targets/spirv/spirv.hpp"
#include "jit/targets/spirv_cpu/spirv_cpu.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/IR/IntrinsicsX86.h>

namespace kiln::jit {
namespace {

/// Only what makes the translation shorter. The driver optimises the rest.
llvm::Error tidy(compilation& work) {
  return run_kernel_passes(work, "sroa,early-cse<memssa>,simplifycfg,adce,loop-mssa(licm)");
}

llvm::Error wrap_entry(compilation& work) {
  // It orders the stores that bypass the caches.
  lower_calls(work, llvm::Intrinsic::getName(llvm::Intrinsic::x86_sse_sfence),
              [](llvm::IRBuilder<>& builder, llvm::CallInst&) {
                return builder.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
              });
  cpu::add_piece_kernel(work, {create_opencl_group_id, global_space});
  cpu::inline_regions(work.kernel());
  work.machine.reset();
  declare_spirv_kernel(work, {1, 1, 1});
  return llvm::Error::success();
}

constexpr stage stages[] = {{"spirv-tidy", tidy},
                            {"spirv-wrap", wrap_entry},
                            {"spirv-loops", make_reducible},
                            {"spirv-across-lanes", lower_across_lanes},
                            {"spirv-vectors", split_into_spirv_vectors},
                            {"spirv-crowded-loops", shield_crowded_loops},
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

constinit const target_hooks spirv_cpu_hooks{
    .first_stages = cpu::vectorizing_stages,
    .stages = stages,
    .file_extension = ".spv",
    .takes_closure_by_value = false,
    .has_fused_multiply_add = [](const program::target&) { return processor_has_fma(); },
    .prefers_library = [](const program::target&, const math::function&) { return true; }};

} // namespace kiln::jit
