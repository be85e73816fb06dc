// The optimisation that every target gets before its own.
#include "jit/common/chosen_variables.hpp"
#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/passes.hpp"

#include <llvm/IR/Instructions.h>

namespace kiln::jit {
namespace {

constexpr llvm::StringLiteral straight_code =
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>";

// Unrolling loops with small constant counts lets arrays live in registers and specialised arrays
// fold. Jump threading and unswitching are left out: they tangle control flow for a vectoriser.
constexpr llvm::StringLiteral loops =
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg,loop(loop-deletion,"
    "loop-unroll-full),sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>";

constexpr llvm::StringLiteral memory = "memcpyopt,dse,sroa";

bool has_variables(const llvm::Function& function) {
  return llvm::isa<llvm::AllocaInst>(function.getEntryBlock().front());
}

} // namespace

llvm::Error simplify(compilation& work) {
  std::string pipeline = straight_code.str();
  if (has_loop(work.kernel())) {
    pipeline += "," + loops.str();
  }
  if (has_variables(work.kernel())) {
    pipeline += "," + memory.str();
  }
  llvm::Error error = run_kernel_passes(work, pipeline + ",adce,simplifycfg");
  if (error || !has_variables(work.kernel()) || !separate_chosen_variables(work.kernel())) {
    return error;
  }
  return run_kernel_passes(work, "adce," + straight_code.str() + ",adce,simplifycfg");
}

} // namespace kiln::jit
