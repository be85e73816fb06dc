// Keeps a choice between two reals from becoming `min` or `max`.
//
// LLVM 19's code generator makes that of `a < b ? b : a` if one is known not to be NaN. But those
// instructions order -0 below +0, where the comparison takes them as equal.
#include "jit/kernel_ir.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::jit {
namespace {

void choose_between_bits(llvm::SelectInst& choice) {
  llvm::IRBuilder<> builder(&choice);
  llvm::Type* type = choice.getType();
  llvm::Type* bits = type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits()));
  llvm::Value* first = builder.CreateBitCast(choice.getTrueValue(), bits);
  llvm::Value* second = builder.CreateBitCast(choice.getFalseValue(), bits);
  replace_call(&choice, builder.CreateBitCast(
                            builder.CreateSelect(choice.getCondition(), first, second), type));
}

} // namespace

llvm::Error keep_selects(compilation& work) {
  for (llvm::SelectInst* choice : all_of_kind<llvm::SelectInst>(work.kernel())) {
    llvm::Value* first = nullptr;
    llvm::Value* second = nullptr;
    const auto is_not_zero = [](llvm::Value* value) {
      return llvm::PatternMatch::match(value, llvm::PatternMatch::m_NonZeroFP());
    };
    if (llvm::is_contained({llvm::SPF_FMINNUM, llvm::SPF_FMAXNUM},
                           llvm::matchSelectPattern(choice, first, second).Flavor) &&
        !choice->hasNoSignedZeros() && !is_not_zero(first) && !is_not_zero(second)) {
      choose_between_bits(*choice);
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
