// Computes what a kernel does with constants of type long double, as <random> does.
#include "jit/kernel_ir.hpp"
#include "jit/language/language.hpp"
#include "jit/passes.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <cmath>
#include <cstring>

namespace kiln::jit {
namespace {

using host_function = long double (*)(long double);

bool is_long_double(const llvm::Value* value) { return value->getType()->isX86_FP80Ty(); }

host_function host_function_for(const llvm::Function& callee) {
  llvm::StringRef name = callee.getName();
  if (!(name.consume_front("llvm.") ? name.consume_back(".f80") : name.consume_back("l"))) {
    return nullptr;
  }
  return llvm::StringSwitch<host_function>(name)
      .Case("log", ::logl)
      .Case("log2", ::log2l)
      .Case("log10", ::log10l)
      .Case("exp", ::expl)
      .Case("sqrt", ::sqrtl)
      .Case("acos", ::acosl)
      .Case("atan", ::atanl)
      .Default(nullptr);
}

/// Stored IR has the layout of the processor that runs the JIT, so the bits carry over.
bool fold_call(llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  const auto* argument =
      call.arg_size() == 1 ? llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(0)) : nullptr;
  const host_function function = callee != nullptr ? host_function_for(*callee) : nullptr;
  if (function == nullptr || argument == nullptr || !is_long_double(argument) ||
      !is_long_double(&call)) {
    return false;
  }
  constexpr unsigned bits = 80;
  long double value = 0;
  std::memcpy(&value, argument->getValueAPF().bitcastToAPInt().getRawData(), bits / 8);
  value = function(value);
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), &value, bits / 8);
  const llvm::APFloat result(llvm::APFloat::x87DoubleExtended(), llvm::APInt(bits, words));
  replace_call(&call, llvm::ConstantFP::get(call.getContext(), result));
  return true;
}

/// A value that a loop with a constant count scales is a constant in each copy of the body.
void unroll_loops_around(llvm::Function& kernel) {
  const llvm::LoopInfo loops{llvm::DominatorTree(kernel)};
  llvm::LLVMContext& context = kernel.getContext();
  llvm::SmallPtrSet<llvm::Loop*, 4> marked;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    llvm::Loop* loop =
        is_long_double(&instruction) ? loops.getLoopFor(instruction.getParent()) : nullptr;
    if (loop != nullptr && marked.insert(loop).second) {
      loop->setLoopID(llvm::makePostTransformationMetadata(
          context, loop->getLoopID(), {"llvm.loop.unroll."},
          llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.full"))));
    }
  }
}

} // namespace

llvm::Error fold_long_double(compilation& work) {
  if (llvm::none_of(llvm::instructions(work.kernel()),
                    [](const llvm::Instruction& next) { return is_long_double(&next); })) {
    return llvm::Error::success();
  }
  for (bool changed = true; std::exchange(changed, false);) {
    if (llvm::Error error = run_kernel_passes(work, "early-cse,sccp")) {
      return error;
    }
    for (llvm::CallInst* call : all_of_kind<llvm::CallInst>(work.kernel())) {
      changed |= fold_call(*call);
    }
  }
  unroll_loops_around(work.kernel());
  return llvm::Error::success();
}

} // namespace kiln::jit
