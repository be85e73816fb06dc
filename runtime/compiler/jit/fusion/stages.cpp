// The order of the stages before and after kernels are joined.
#include "jit/common/stages.hpp"
#include "jit/fusion/fusion.hpp"
#include "jit/fusion/visits.hpp"
#include "jit/passes.hpp"
#include "jit/pipeline.hpp"

namespace kiln::jit {
namespace {

/// Hands each stored value to the later loads of it, and then drops the stores that are
/// overwritten. It rewrites no arithmetic.
llvm::Error forward_values(compilation& work) {
  return run_kernel_passes(work, "simplifycfg,early-cse<memssa>,simplifycfg,early-cse<memssa>,dse,"
                                 "adce,simplifycfg");
}

auto find_stage(std::vector<stage>& stages, llvm::Error (*run)(compilation&)) {
  return std::ranges::find(stages, run, &stage::run);
}

} // namespace

std::vector<stage> member_stages() {
  std::vector<stage> stages(opening_stages().begin(), opening_stages().end());
  find_stage(stages, drop_visits)->run = keep_visits;
  return stages;
}

std::vector<stage> fused_stages(const program::target& device) {
  std::vector<stage> stages = closing_stages(device);
  stages.insert(find_stage(stages, apply_pointer_facts) + 1, {"forward", forward_values});
  stages.insert(stages.begin(), {"closure", open_closure});
  return stages;
}

} // namespace kiln::jit
