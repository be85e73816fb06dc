// Looks up and calls the functions of math.def.
#include "jit/math/table.hpp"

#include "jit/math/math.hpp"

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::math {
namespace {

constexpr function functions[] = {
#define KILN_MATH_C(name, kind) {#name, signature::kind, origin::c},
#define KILN_MATH_SYCL(name, kind) {#name, signature::kind, origin::sycl},
#define KILN_MATH_NATIVE(name, kind) {"native_" #name, signature::kind, origin::native},
#include <kiln/abi/math.def>
};

} // namespace

llvm::FunctionType* function::type(llvm::Type* real) const {
  llvm::SmallVector<llvm::Type*, 2> parameters{real};
  if (signature != signature::unary) {
    parameters.push_back(
        signature == signature::binary ? real : llvm::Type::getInt32Ty(real->getContext()));
  }
  return llvm::FunctionType::get(real, parameters, false);
}

std::string function::symbol(llvm::StringRef prefix, const llvm::Type* real) const {
  return (prefix + name + (real->isFloatTy() ? "_f32" : "_f64")).str();
}

std::string function::libm_name(const llvm::Type* real) const {
  return (name + (real->isFloatTy() ? "f" : "")).str();
}

const function* find(llvm::StringRef name) {
  const auto* found = llvm::find_if(functions, [&](const function& f) { return f.name == name; });
  return found == std::end(functions) ? nullptr : found;
}

const function* identify(const llvm::Function& declaration) {
  llvm::StringRef name = declaration.getName();
  llvm::Type* real = declaration.getReturnType();
  if (!declaration.isDeclaration() || !name.consume_front(normal_prefix) ||
      !(real->isFloatTy() ? name.consume_back("_f32")
                          : real->isDoubleTy() && name.consume_back("_f64"))) {
    return nullptr;
  }
  const function* found = find(name);
  const bool matches = found && found->type(real) == declaration.getFunctionType() &&
                       (found->origin != origin::native || real->isFloatTy());
  return matches ? found : nullptr;
}

llvm::Function* declare_pure(llvm::Module& module, llvm::StringRef name, llvm::FunctionType* type) {
  auto* declaration =
      llvm::cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
  declaration->setAttributes({});
  declaration->setDoesNotAccessMemory();
  declaration->setDoesNotThrow();
  declaration->setWillReturn();
  declaration->setNoSync();
  return declaration;
}

llvm::Value* call(llvm::IRBuilderBase& builder, const function& callee,
                  llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Type* real = arguments[0]->getType();
  return builder.CreateCall(declare_pure(*builder.GetInsertBlock()->getModule(),
                                         callee.symbol(normal_prefix, real), callee.type(real)),
                            arguments);
}

llvm::SmallVector<llvm::CallInst*> direct_calls(llvm::Function& callee) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (const llvm::Use& use : callee.uses()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    if (call && call->isCallee(&use) && call->getFunctionType() == callee.getFunctionType()) {
      calls.push_back(call);
    }
  }
  return calls;
}

llvm::SmallVector<call_site> find_calls(llvm::Module& module) {
  llvm::SmallVector<call_site> sites;
  for (llvm::Function& declaration : module) {
    if (const function* callee = identify(declaration)) {
      for (llvm::CallInst* call : direct_calls(declaration)) {
        sites.push_back({call, callee});
      }
    }
  }
  return sites;
}

void replace(llvm::CallInst& call, llvm::Value* value) {
  call.replaceAllUsesWith(value);
  call.eraseFromParent();
}

void erase_unused_declarations(llvm::Module& module) {
  for (llvm::Function& declaration : llvm::make_early_inc_range(module)) {
    if (declaration.use_empty() && identify(declaration)) {
      declaration.eraseFromParent();
    }
  }
}

} // namespace kiln::jit::math

bool kiln::jit::is_math_function(const llvm::Function& function) {
  return math::identify(function) != nullptr;
}
