// Lowers maths calls to PTX's instructions and to NVIDIA's libdevice.
#include "jit/kernel_ir.hpp"
#include "jit/math/library.hpp"
#include "jit/math/table.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/MemoryBuffer.h>

#include <numbers>

namespace kiln::jit {
namespace {

using llvm::Value;

/// By name, since the header that lists NVVM's intrinsics is large.
Value* instruction(llvm::IRBuilderBase& builder, llvm::StringRef name,
                   llvm::ArrayRef<Value*> operands) {
  const auto id = llvm::Function::lookupIntrinsicID(("llvm.nvvm." + name).str());
  return builder.CreateIntrinsic(id, {}, operands);
}

/// The special function unit's approximations. Flushing subnormals makes each one instruction.
Value* emit_native(llvm::IRBuilderBase& builder, llvm::StringRef name, Value* x, Value* y) {
  const auto approximate = [&](llvm::StringRef operation, llvm::ArrayRef<Value*> operands) {
    return instruction(builder, (operation + ".approx.ftz.f").str(), operands);
  };
  const auto times = [&](Value* value, double factor) {
    return builder.CreateFMul(value, llvm::ConstantFP::get(value->getType(), factor));
  };
  if (name.starts_with("exp")) {
    const double factor = std::numbers::log2e * (name == "exp10" ? std::numbers::ln10 : 1);
    return approximate("ex2", name == "exp2" ? x : times(x, factor));
  }
  if (name.starts_with("log")) {
    const double factor = std::numbers::ln2 * (name == "log10" ? std::numbers::log10e : 1);
    return name == "log2" ? approximate("lg2", x) : times(approximate("lg2", x), factor);
  }
  if (name == "powr") {
    return approximate("ex2", builder.CreateFMul(y, approximate("lg2", x)));
  }
  if (name == "tan") {
    return approximate("div", {approximate("sin", x), approximate("cos", x)});
  }
  if (name == "divide") {
    return approximate("div", {x, y});
  }
  return approximate(name == "recip" ? "rcp" : name, x);
}

/// Unlike CUDA's fast form, it takes a negative base, and zero to the power of zero.
Value* approximate_power(llvm::IRBuilderBase& builder, Value* x, Value* y) {
  llvm::Type* real = x->getType();
  const auto is_whole = [&](Value* value) {
    return builder.CreateFCmpOEQ(builder.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, value),
                                 value);
  };
  Value* one = llvm::ConstantFP::get(real, 1);
  Value* zero = llvm::ConstantFP::get(real, 0);
  Value* is_even = is_whole(builder.CreateFMul(y, llvm::ConstantFP::get(real, 0.5)));
  Value* if_negative = builder.CreateSelect(
      is_whole(y), builder.CreateSelect(is_even, one, llvm::ConstantFP::get(real, -1)),
      llvm::ConstantFP::getNaN(real));
  Value* base = builder.CreateSelect(builder.CreateFCmpOEQ(y, zero), one, x);
  return builder.CreateFMul(
      emit_native(builder, "powr", builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, base), y),
      builder.CreateSelect(builder.CreateFCmpOLT(x, zero), if_negative, one));
}

/// Under fast maths, float gets what nvcc gives it under `-use_fast_math`.
bool may_approximate(const llvm::Value* value) {
  const auto* operation = llvm::dyn_cast<llvm::FPMathOperator>(value);
  return operation != nullptr && value->getType()->isFloatTy() && operation->hasApproxFunc();
}

/// Null if no instruction is accurate enough. These two are within 2 ulp, subnormals included.
Value* emit_instructions(const math::call_site& site) {
  llvm::IRBuilder<> builder(site.call);
  llvm::StringRef name = site.callee->name;
  Value* x = site.call->getArgOperand(0);
  if (name.consume_front("native_")) {
    return emit_native(builder, name, x, site.call->getArgOperand(site.call->arg_size() - 1));
  }
  if (may_approximate(site.call)) {
    if (name == "pow") {
      return approximate_power(builder, x, site.call->getArgOperand(1));
    }
    if (math::find(("native_" + name).str()) != nullptr) {
      return emit_native(builder, name, x, site.call->getArgOperand(site.call->arg_size() - 1));
    }
  }
  if (name == "rsqrt") {
    return instruction(builder, x->getType()->isFloatTy() ? "rsqrt.approx.f" : "rsqrt.approx.d", x);
  }
  return name == "exp2" && x->getType()->isFloatTy() ? instruction(builder, "ex2.approx.f", x)
                                                     : nullptr;
}

/// A sine and a cosine of one angle share their argument reduction, where one of them is certain to
/// be followed by the other.
void pair_sines(llvm::Module& module) {
  for (const auto& [sine, callee] : math::find_calls(module)) {
    if (callee->name != "sin" || may_approximate(sine)) {
      continue;
    }
    Value* angle = sine->getArgOperand(0);
    llvm::Type* real = angle->getType();
    const auto cosine = llvm::find_if(angle->users(), [&](const llvm::User* user) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      return call && call->getParent() == sine->getParent() && !call->use_empty() &&
             call->getCalledFunction() &&
             math::identify(*call->getCalledFunction()) == math::find("cos");
    });
    if (cosine == angle->user_end()) {
      continue;
    }
    auto* other = llvm::cast<llvm::CallInst>(*cosine);
    llvm::BasicBlock& entry = sine->getFunction()->getEntryBlock();
    llvm::IRBuilder<> builder(&entry, entry.begin());
    Value* slots[] = {builder.CreateAlloca(real), builder.CreateAlloca(real)};
    builder.SetInsertPoint(sine->comesBefore(other) ? sine : other);
    builder.CreateCall(module.getOrInsertFunction(
                           real->isFloatTy() ? "__nv_sincosf" : "__nv_sincos", builder.getVoidTy(),
                           real, builder.getPtrTy(), builder.getPtrTy()),
                       {angle, slots[0], slots[1]});
    sine->replaceAllUsesWith(builder.CreateLoad(real, slots[0]));
    other->replaceAllUsesWith(builder.CreateLoad(real, slots[1]));
  }
}

} // namespace

llvm::Error approximate_quotients(compilation& work) {
  using namespace llvm::PatternMatch;
  const auto root_of = [](Value* value) -> Value* {
    Value* square = nullptr;
    return may_approximate(value) && match(value, m_Sqrt(m_Value(square))) ? square : nullptr;
  };
  // Backwards, so that a quotient still sees the root that it divides by.
  const auto steps = all_of_kind(work.kernel());
  for (llvm::Instruction* step : llvm::reverse(steps)) {
    llvm::IRBuilder<> builder(step);
    if (Value* square = root_of(step)) {
      replace_call(step, emit_native(builder, "sqrt", square, nullptr));
    } else if (step->getOpcode() == llvm::Instruction::FDiv && may_approximate(step)) {
      Value* divisor = step->getOperand(1);
      Value* inverse = root_of(divisor) != nullptr
                           ? emit_native(builder, "rsqrt", root_of(divisor), nullptr)
                           : emit_native(builder, "recip", divisor, nullptr);
      replace_call(step, builder.CreateFMulFMF(step->getOperand(0), inverse, step));
    }
  }
  return llvm::Error::success();
}

llvm::Error lower_math_to_ptx(compilation& work) {
  const std::string& libdevice_path = work.job.libdevice_path;
  llvm::Module& module = *work.module;
  pair_sines(module);
  for (const math::call_site& site : math::find_calls(module)) {
    if (site.call->use_empty()) {
      site.call->eraseFromParent();
    } else if (Value* value = emit_instructions(site)) {
      math::replace(*site.call, value);
    } else {
      site.call->setCalledFunction(module.getOrInsertFunction(
          "__nv_" + site.callee->libm_name(site.call->getType()), site.call->getFunctionType()));
    }
  }
  math::erase_unused_declarations(module);

  const auto needed = llvm::find_if(module, [](const llvm::Function& function) {
    return function.isDeclaration() && function.getName().starts_with("__nv_");
  });
  if (needed == module.end()) {
    return llvm::Error::success();
  }
  const llvm::StringRef name = needed->getName().drop_front(llvm::StringRef("__nv_").size());
  if (libdevice_path.empty()) {
    return unsupported_kernel("it calls " + name +
                              ", which needs NVIDIA's libdevice.10.bc; install the CUDA toolkit or "
                              "conda-forge's cuda-nvvm-tools");
  }
  const auto file = llvm::MemoryBuffer::getFile(libdevice_path, false, false);
  if (!file) {
    return unsupported_kernel("it calls " + name + ", and " + libdevice_path +
                              " cannot be read: " + file.getError().message());
  }
  return math::link_needed(module, **file).takeError();
}

} // namespace kiln::jit
