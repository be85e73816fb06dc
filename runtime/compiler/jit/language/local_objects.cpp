// Gives the objects that a kernel declares in local memory their places.
#include "jit/kernel_ir.hpp"
#include "jit/language/language.hpp"

#include <kiln/abi/intrinsics.hpp>

namespace kiln::jit {

llvm::Error place_local_objects(compilation& work) {
  constexpr llvm::StringLiteral array = "__kiln_device_local_array";
  const llvm::SmallVector<llvm::CallInst*> accessors = calls_to(work, array);
  std::uint64_t used = 0;
  for (llvm::CallInst* call : calls_to(work, "__kiln_device_local_object")) {
    if (!llvm::all_of(call->args(), llvm::IsaPred<llvm::ConstantInt>)) {
      return llvm::createStringError("the size of an object in local memory is not a constant");
    }
    // Starting each on 16 bytes lets a GPU load four floats of it at once.
    const std::uint64_t offset =
        llvm::alignTo(used, std::max<std::uint64_t>(constant_argument(*call, 1), 16));
    used = offset + constant_argument(*call, 0);
    llvm::IRBuilder<> builder(call);
    replace_call(
        call, builder.CreateCall(work.module->getOrInsertFunction(array, call->getFunctionType()),
                                 {builder.getInt64(offset), call->getArgOperand(0)}));
  }
  if (used == 0) {
    return llvm::Error::success();
  }
  work.module->getFunction(array)->setDoesNotAccessMemory();
  work.artifact.local_object_bytes = llvm::alignTo(used, abi::local_memory_alignment);
  for (llvm::CallInst* call : accessors) {
    llvm::IRBuilder<> builder(call);
    call->setArgOperand(0,
                        builder.CreateNUWAdd(call->getArgOperand(0),
                                             builder.getInt64(work.artifact.local_object_bytes)));
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
