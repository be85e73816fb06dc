// Folds the logarithm of a constant long double in the host's code, as GCC does and LLVM does not.
#include "host_logarithms.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <cmath>
#include <cstring>
#include <limits>

namespace kiln::plugin {
namespace {

/// Null unless the call cannot set errno and does not depend on the rounding mode.
llvm::Constant* value_of(const llvm::CallInst& call) {
  const auto* argument =
      call.arg_size() == 1 ? llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(0)) : nullptr;
  constexpr bool compiler_has_x87 = std::numeric_limits<long double>::digits == 64;
  if (!compiler_has_x87 || argument == nullptr || !argument->getType()->isX86_FP80Ty() ||
      call.getType() != argument->getType() || !argument->getValueAPF().isFiniteNonZero() ||
      argument->isNegative() || call.isNoBuiltin() || call.isStrictFP()) {
    return nullptr;
  }
  constexpr unsigned bits = 80;
  long double value = 0;
  std::memcpy(&value, argument->getValueAPF().bitcastToAPInt().getRawData(), bits / 8);
  value = std::log(value);
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), &value, bits / 8);
  return llvm::ConstantFP::get(call.getContext(), llvm::APFloat(llvm::APFloat::x87DoubleExtended(),
                                                                llvm::APInt(bits, words)));
}

} // namespace

llvm::PreservedAnalyses fold_logarithms::run(llvm::Function& function,
                                             llvm::FunctionAnalysisManager&) {
  bool changed = false;
  for (const char* name : {"logl", "llvm.log.f80"}) {
    llvm::Function* logarithm = function.getParent()->getFunction(name);
    if (logarithm == nullptr || !logarithm->isDeclaration()) {
      continue;
    }
    for (llvm::User* user : llvm::make_early_inc_range(logarithm->users())) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (llvm::Constant* value =
              call && call->getFunction() == &function ? value_of(*call) : nullptr) {
        call->replaceAllUsesWith(value);
        call->eraseFromParent();
        changed = true;
      }
    }
  }
  return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
}

} // namespace kiln::plugin
