// The optimisation that every target gets before its own.
#include "jit/common/bit_counts.hpp"
#include "jit/common/chosen_variables.hpp"
#include "jit/common/dividers.hpp"
#include "jit/common/small_arrays.hpp"
#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/passes.hpp"

#include <llvm/IR/Instructions.h>

namespace kiln::jit {
namespace {

constexpr llvm::StringLiteral tidy = "sroa,early-cse,simplifycfg";
constexpr llvm::StringLiteral combine = "instcombine<no-verify-fixpoint>";

// Unrolling loops with small constant counts lets arrays live in registers and specialised arrays
// fold. Jump threading and unswitching are left out: they tangle control flow for a vectoriser.
constexpr llvm::StringLiteral loops =
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg,loop(loop-deletion,"
    "loop-unroll-full),sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>";

constexpr llvm::StringLiteral memory = "memcpyopt,dse,sroa";

bool has_variables(const llvm::Function& function) {
  return llvm::isa<llvm::AllocaInst>(function.getEntryBlock().front());
}

/// Runs `tidy` and then `pipeline`.
llvm::Error run_after_tidying(compilation& work, const std::string& pipeline) {
  if (!is_long(work.kernel())) {
    return run_kernel_passes(work, tidy.str() + "," + pipeline);
  }
  if (llvm::Error error = run_kernel_passes(work, tidy.str() + ",loop-simplify")) {
    return error;
  }
  add_dividers(work.kernel());
  if (llvm::Error error = run_kernel_passes(work, pipeline)) {
    return error;
  }
  return remove_dividers(work.kernel()) ? run_kernel_passes(work, "simplifycfg,early-cse<memssa>")
                                        : llvm::Error::success();
}

} // namespace

llvm::Error simplify(compilation& work) {
  std::string pipeline = combine.str();
  if (has_loop(work.kernel())) {
    pipeline += "," + loops.str();
  }
  if (has_variables(work.kernel())) {
    pipeline += "," + memory.str();
  }
  llvm::Error error = run_after_tidying(work, pipeline + ",adce,simplifycfg");
  // A GPU has room for larger arrays, and its own compiler or stages see to them.
  if (!error && work.job.target.is_cpu && has_variables(work.kernel()) &&
      mark_loops_over_small_arrays(work.kernel())) {
    error = run_after_tidying(work, loops.str() + "," + memory.str() + ",adce,simplifycfg");
  }
  if (!error && count_cleared_bits(work.kernel())) {
    error = run_after_tidying(work,
                              "adce,loop(indvars,loop-deletion)," + combine.str() + ",simplifycfg");
  }
  if (error || !has_variables(work.kernel()) || !separate_chosen_variables(work.kernel())) {
    return error;
  }
  if (llvm::Error failure = run_kernel_passes(work, "adce")) {
    return failure;
  }
  return run_after_tidying(work, combine.str() + ",adce,simplifycfg");
}

} // namespace kiln::jit
