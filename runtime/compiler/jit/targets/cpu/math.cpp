// Lowers the maths calls that were not inlined to SLEEF, or to libm one lane at a time.
#include "jit/targets/cpu/math.hpp"

#include "jit/math/table.hpp"
#include "jit/targets/cpu/machine.hpp"
#include "jit/targets/cpu/reciprocal_root.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace kiln::jit::cpu {
namespace {

using llvm::Value;

/// SLEEF's suffix for the fastest variant within SYCL's limits. Empty for the functions that it
/// gets wrong at the ends of their range, such as sinh, asinh and fmod, which are left to libm.
llvm::StringRef sleef_accuracy(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Cases("acos", "asin", "atan", "atan2", "cos", "sin", "tan", "tanh", "u35")
      .Cases("atanh", "cbrt", "erf", "exp", "exp10", "exp2", "expm1", "u10")
      .Cases("lgamma", "log", "log10", "log2", "pow", "tgamma", "u10")
      .Default("");
}

struct instruction_set {
  unsigned bits;
  llvm::StringLiteral features;
  llvm::StringLiteral suffix;
  bool is_fused;
};

/// Best first. Zero bits stands for a scalar.
constexpr instruction_set sets[] = {{512, "+avx512f,+evex512", "avx512f", true},
                                    {256, "+avx2,+fma", "avx2", true},
                                    {128, "+avx2,+fma", "avx2128", true},
                                    {0, "+avx2,+fma", "purecfma", true},
                                    {256, "+avx", "avx", false},
                                    {128, "+sse4.1", "sse4", false},
                                    {128, "+sse2", "sse2", false},
                                    {0, "+sse2", "purec", false}};

struct routine {
  std::string name;
  unsigned lanes;
};

/// The widest routine whose lane count divides `lanes`.
routine find_routine(const llvm::TargetMachine& machine, const math::function& function,
                     const llvm::Type* real, unsigned lanes) {
  const llvm::StringRef accuracy = sleef_accuracy(function.name);
  for (const instruction_set& set : sets) {
    const unsigned width = std::max(set.bits / real->getScalarSizeInBits(), 1U);
    if (!accuracy.empty() && lanes % width == 0 &&
        machine.getMCSubtargetInfo()->checkFeatures(set.features)) {
      // Within each of these two families, results depend on neither the width nor the other lanes.
      return {(llvm::Twine(set.is_fused ? "Sleef_finz_" : "Sleef_cinz_") + function.name +
               (real->isFloatTy() ? "f" : "d") + llvm::Twine(width) + "_" + accuracy + set.suffix)
                  .str(),
              width};
    }
  }
  return {function.libm_name(real), 1};
}

/// Without this, LLVM may pass a wide vector in two narrower registers.
void require_vector_width(llvm::Function& caller, unsigned bits) {
  constexpr llvm::StringLiteral name = "min-legal-vector-width";
  if (caller.hasFnAttribute(name) && caller.getFnAttributeAsParsedInteger(name) < bits) {
    caller.addFnAttr(name, std::to_string(bits));
  }
}

Value* call_each_lane(llvm::IRBuilderBase& builder, llvm::Function& function,
                      llvm::ArrayRef<Value*> arguments, unsigned lanes) {
  Value* result = llvm::PoisonValue::get(arguments[0]->getType());
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const auto parts = llvm::to_vector(llvm::map_range(
        arguments, [&](Value* whole) { return builder.CreateExtractElement(whole, lane); }));
    result = builder.CreateInsertElement(result, builder.CreateCall(&function, parts), lane);
  }
  return result;
}

} // namespace

Value* emit_vector_math(compilation& work, llvm::IRBuilderBase& builder, llvm::Function& function,
                        llvm::ArrayRef<Value*> arguments) {
  llvm::Type* real = function.getReturnType();
  const math::function& callee = *math::identify(function);
  if (callee.name == "rsqrt") {
    return emit_reciprocal_root(builder, arguments[0]);
  }
  const unsigned lanes =
      llvm::cast<llvm::FixedVectorType>(arguments[0]->getType())->getNumElements();
  const routine best = find_routine(*work.machine, callee, real, lanes);
  if (best.lanes == 1 || !vector_unit_of(work).has_vector_maths) {
    return call_each_lane(builder, function, arguments, lanes);
  }

  llvm::Function* declaration = math::declare_pure(
      *function.getParent(), best.name, callee.type(llvm::FixedVectorType::get(real, best.lanes)));
  require_vector_width(*builder.GetInsertBlock()->getParent(),
                       best.lanes * real->getScalarSizeInBits());
  llvm::SmallVector<Value*> results;
  for (unsigned first = 0; first < lanes; first += best.lanes) {
    const auto parts = llvm::to_vector(llvm::map_range(arguments, [&](Value* whole) {
      return builder.CreateShuffleVector(whole, llvm::createSequentialMask(first, best.lanes, 0));
    }));
    results.push_back(builder.CreateCall(declaration, parts));
  }
  return results.size() == 1 ? results[0] : llvm::concatenateVectors(builder, results);
}

void lower_reciprocal_roots(compilation& work) {
  for (const auto& [call, callee] : math::find_calls(*work.module)) {
    if (callee->name == "rsqrt") {
      llvm::IRBuilder<> builder(call);
      math::replace(*call, emit_reciprocal_root(builder, call->getArgOperand(0)));
    }
  }
  math::erase_unused_declarations(*work.module);
}

llvm::Error lower_math(compilation& work) {
  lower_reciprocal_roots(work);
  for (llvm::Function& declaration : llvm::make_early_inc_range(*work.module)) {
    if (const math::function* function = math::identify(declaration)) {
      const routine scalar = find_routine(*work.machine, *function, declaration.getReturnType(), 1);
      declaration.replaceAllUsesWith(
          math::declare_pure(*work.module, scalar.name, declaration.getFunctionType()));
      declaration.eraseFromParent();
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit::cpu
