// Lowers maths calls to OpenCL.std, which has every function of math.def under the same name.
#include "jit/math/table.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/IR/Instructions.h>

namespace kiln::jit {
namespace {

/// Makes the calls to `old` call the built-in, named as the SPIR-V translator expects.
void redirect(llvm::Function& old, llvm::StringRef builtin) {
  const std::string plain = ("__spirv_ocl_" + builtin).str();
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

llvm::Error lower_math_to_spirv(compilation& work) {
  for (llvm::Function& declaration : llvm::make_early_inc_range(*work.module)) {
    if (const math::function* function = math::identify(declaration)) {
      redirect(declaration, function->name);
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
