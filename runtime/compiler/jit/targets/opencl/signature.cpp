// Gives a kernel the arguments with which OpenCL launches it.
#include "jit/parameters.hpp"
#include "jit/targets/opencl/opencl.hpp"

#include <kiln/abi/intrinsics.hpp>

namespace kiln::jit {

void make_opencl_signature(compilation& work) {
  llvm::IRBuilder<> builder(kernel_start(work));
  const llvm::Argument* by_value = work.artifact.closure == program::closure_passing::by_value
                                       ? closure_argument(work)
                                       : nullptr;
  llvm::Type* address_type = work.job.target.is_cuda
                                 ? static_cast<llvm::Type*>(builder.getPtrTy(global_space))
                                 : builder.getInt64Ty();
  const auto is_address = [&](const llvm::Argument& argument) {
    return argument.getType()->isPointerTy() && &argument != by_value;
  };
  const bool has_local_argument = work.artifact.uses_local_memory && !work.job.target.is_cuda;
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Argument& argument : work.kernel().args()) {
    types.push_back(is_address(argument) ? address_type : argument.getType());
  }
  if (has_local_argument) {
    types.push_back(builder.getPtrTy(local_space));
  }

  llvm::Function* old = redeclare_kernel(work, types);
  llvm::Function& kernel = work.kernel();
  for (llvm::Argument& before : old->args()) {
    llvm::Argument& argument = *kernel.getArg(before.getArgNo());
    llvm::AttrBuilder attributes(work.context,
                                 old->getAttributes().getParamAttrs(before.getArgNo()));
    llvm::Value* value = &argument;
    if (is_address(before)) {
      const llvm::Align alignment = before.getParamAlign().valueOrOne();
      attributes.clear();
      if (address_type->isPointerTy()) {
        attributes.addAlignmentAttr(alignment);
      } else {
        // Clearing bits that are zero tells the optimiser so, and unlike an assumption it lasts.
        value = builder.CreateIntToPtr(alignment > 1 ? builder.CreateAnd(value, -alignment.value())
                                                     : value,
                                       builder.getPtrTy(global_space));
      }
      value = builder.CreateAddrSpaceCast(value, builder.getPtrTy());
    } else if (&before == by_value) {
      attributes.clear();
      attributes.addAlignmentAttr(alignof(std::uint64_t))
          .addByValAttr(llvm::StructType::get(llvm::ArrayType::get(
              builder.getInt64Ty(), llvm::divideCeil(work.artifact.closure_size, 8))));
    }
    argument.addAttrs(attributes);
    before.replaceAllUsesWith(value);
  }
  old->eraseFromParent();

  if (has_local_argument) {
    llvm::Argument* local = kernel.getArg(kernel.arg_size() - 1);
    local->addAttr(
        llvm::Attribute::getWithAlignment(work.context, llvm::Align(abi::local_memory_alignment)));
    lower_calls(work, "__kiln_device_local_memory", [&](auto& at_call, const llvm::CallInst&) {
      return at_call.CreateAddrSpaceCast(local, at_call.getPtrTy());
    });
  }
}

} // namespace kiln::jit
