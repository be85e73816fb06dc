// Keeps or drops the places where a looping kernel turns to its next point.
#include "jit/fusion/visits.hpp"

#include "jit/kernel_ir.hpp"

namespace kiln::jit {
namespace {

llvm::SmallVector<llvm::CallInst*> visits_in(const llvm::Module& module) {
  llvm::SmallVector<llvm::CallInst*> calls;
  if (llvm::Function* visit = module.getFunction("__kiln_device_visit")) {
    for (llvm::User* user : visit->users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
        calls.push_back(call);
      }
    }
  }
  return calls;
}

llvm::FunctionCallee declare_point(llvm::Module& module, llvm::Type* index) {
  llvm::FunctionCallee callee = module.getOrInsertFunction(
      point_function, llvm::FunctionType::get(llvm::ArrayType::get(index, 3),
                                              llvm::SmallVector<llvm::Type*, 6>(6, index), false));
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  function.setDoesNotThrow();
  function.setWillReturn();
  return callee;
}

} // namespace

llvm::Error keep_visits(compilation& work) {
  for (llvm::CallInst* visit : visits_in(*work.module)) {
    const auto* count = llvm::dyn_cast<llvm::ConstantInt>(visit->getArgOperand(2));
    if (count == nullptr || count->getZExtValue() > 3) {
      return llvm::createStringError("the dimensions of a visit are not a constant");
    }
    const unsigned dimensions = count->getZExtValue();
    llvm::IRBuilder<> builder(visit);
    llvm::Type* index = builder.getInt64Ty();
    const auto element = [&](unsigned array, unsigned axis) {
      return builder.CreateConstGEP1_32(index, visit->getArgOperand(array), dimensions - 1 - axis);
    };
    llvm::SmallVector<llvm::Value*> arguments;
    for (const unsigned array : {0, 1}) {
      for (unsigned axis = 0; axis < dimensions; ++axis) {
        arguments.push_back(builder.CreateLoad(index, element(array, axis)));
      }
      // On an unused axis the point is 0, and the extent is 1.
      arguments.append(3 - dimensions, builder.getInt64(array));
    }
    llvm::Value* point = builder.CreateCall(declare_point(*work.module, index), arguments);
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      builder.CreateStore(builder.CreateExtractValue(point, axis), element(0, axis));
    }
  }
  return drop_visits(work);
}

llvm::Error drop_visits(compilation& work) {
  for (llvm::CallInst* visit : visits_in(*work.module)) {
    visit->eraseFromParent();
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
