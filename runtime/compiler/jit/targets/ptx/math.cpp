// Lowers maths calls to PTX's instructions and to NVIDIA's libdevice.
#include "jit/math/library.hpp"
#include "jit/math/table.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/IR/IRBuilder.h>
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

/// Null if no instruction is accurate enough. These two are within 2 ulp, subnormals included.
Value* emit_instructions(const math::call_site& site) {
  llvm::IRBuilder<> builder(site.call);
  llvm::StringRef name = site.callee->name;
  Value* x = site.call->getArgOperand(0);
  if (name.consume_front("native_")) {
    return emit_native(builder, name, x, site.call->getArgOperand(site.call->arg_size() - 1));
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
    if (callee->name != "sin") {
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
