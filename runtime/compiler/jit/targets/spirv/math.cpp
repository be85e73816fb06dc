// Lowers maths calls to OpenCL.std, which has every function of math.def under the same name.
#include "jit/math/table.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/IR/Instructions.h>

namespace kiln::jit {
namespace {

/// Makes the calls to `old` call the built-in.
void redirect(llvm::Function& old, const std::string& plain) {
  std::string name = "_Z" + std::to_string(plain.size()) + plain;
  for (const llvm::Type* type : old.getFunctionType()->params()) {
    name += type->isFloatTy() ? "f" : type->isDoubleTy() ? "d" : "i";
  }
  llvm::Function* declaration = math::declare_pure(*old.getParent(), name, old.getFunctionType());
  declaration->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  for (llvm::CallInst* call : math::direct_calls(old)) {
    call->setCalledFunction(declaration);
    call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  }
  old.eraseFromParent();
}

} // namespace

void call_builtins_for_math(llvm::Module& module, llvm::StringRef prefix) {
  for (llvm::Function& declaration : llvm::make_early_inc_range(module)) {
    if (const math::function* function = math::identify(declaration)) {
      redirect(declaration, (prefix + function->name).str());
    }
  }
}

llvm::Error lower_math_to_spirv(compilation& work) {
  call_builtins_for_math(*work.module, "__spirv_ocl_");
  return llvm::Error::success();
}

} // namespace kiln::jit
