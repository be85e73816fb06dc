// Gives the objects that a kernel declares in local memory their places.
#include "jit/kernel_ir.hpp"
#include "jit/language/language.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <map>

namespace kiln::jit {
namespace {

constexpr llvm::StringLiteral array = "__kiln_device_local_array";
/// Too much for any device, yet safe to add to.
constexpr std::uint64_t excessive_bytes = std::uint64_t{1} << 62;

llvm::CallInst* replace_with_array(llvm::CallInst& call, std::uint64_t offset, llvm::Value* bytes) {
  llvm::IRBuilder<> builder(&call);
  llvm::CallInst* start =
      builder.CreateCall(call.getModule()->getOrInsertFunction(array, call.getType(),
                                                               bytes->getType(), bytes->getType()),
                         {builder.getInt64(offset), bytes});
  start->getCalledFunction()->setDoesNotAccessMemory();
  replace_call(&call, start);
  return start;
}

} // namespace

llvm::Error place_local_objects(compilation& work) {
  llvm::SmallVector<llvm::CallInst*> accessors = calls_to(work, array);
  std::uint64_t used = 0;
  std::map<std::uint64_t, std::uint64_t> variables; // Their offsets, by identity.
  auto objects = calls_to(work, "__kiln_device_local_object");
  llvm::append_range(objects, calls_to(work, "__kiln_device_local_variable"));
  for (llvm::CallInst* call : objects) {
    if (!llvm::all_of(call->args(), llvm::IsaPred<llvm::ConstantInt>)) {
      return llvm::createStringError("the size of an object in local memory is not a constant");
    }
    const bool is_variable = call->arg_size() == 3;
    const std::uint64_t bytes = constant_argument(*call, call->arg_size() - 2);
    // Starting each on 16 bytes lets a GPU load four floats of it at once.
    std::uint64_t offset = llvm::alignTo(
        used, std::max<std::uint64_t>(constant_argument(*call, call->arg_size() - 1), 16));
    if (is_variable && bytes == 0) {
      accessors.push_back(replace_with_array(
          *call, 0, launch_value(work, offsetof(program::launch_block, local_bytes))));
      continue;
    }
    if (is_variable) {
      offset = variables.try_emplace(constant_argument(*call, 0), offset).first->second;
    }
    used = std::min(std::max(used, offset + bytes), excessive_bytes);
    replace_with_array(*call, offset, call->getArgOperand(call->arg_size() - 2));
  }
  if (used == 0) {
    return llvm::Error::success();
  }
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
