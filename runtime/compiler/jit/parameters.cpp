// Keeps the kernel's arguments and `artifact.parameters` in step.
#include "jit/parameters.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>

#include <optional>

namespace kiln::jit {
namespace {

using program::launch_block;

/// Each of `kept` is an argument of the present kernel, or null for a new one of type `added`.
void set_arguments(compilation& work, llvm::ArrayRef<llvm::Argument*> kept, llvm::Type* added) {
  llvm::SmallVector<llvm::Type*> types;
  llvm::SmallVector<llvm::AttributeSet> attributes;
  const llvm::AttributeList old_attributes = work.kernel().getAttributes();
  for (const llvm::Argument* argument : kept) {
    types.push_back(argument != nullptr ? argument->getType() : added);
    attributes.push_back(argument != nullptr ? old_attributes.getParamAttrs(argument->getArgNo())
                                             : llvm::AttributeSet{});
  }
  llvm::Function* old = redeclare_kernel(work, types);
  llvm::Function& kernel = work.kernel();
  kernel.setAttributes(
      llvm::AttributeList::get(work.context, old_attributes.getFnAttrs(), {}, attributes));
  for (llvm::Argument& argument : kernel.args()) {
    if (llvm::Argument* before = kept[argument.getArgNo()]) {
      before->replaceAllUsesWith(&argument);
    }
  }
  old->eraseFromParent();
}

/// The axis, if `offset` lies in the array member of launch_block at `member`.
std::optional<unsigned> axis_in(std::size_t offset, std::size_t member) {
  const std::size_t axis = (offset - member) / sizeof(std::uint64_t);
  return offset >= member && axis < 3 ? std::optional<unsigned>(axis) : std::nullopt;
}

std::optional<std::uint64_t> known_launch_value(const program::job& job, std::size_t offset) {
  const auto is_unused = [&](unsigned axis) {
    return job.kind == abi::launch_kind::single_task || static_cast<int>(axis) >= job.dimensions;
  };
  if (const auto axis = axis_in(offset, offsetof(launch_block, global_offset))) {
    return is_unused(*axis) || !job.geometry.has_offset ? std::optional(0) : std::nullopt;
  }
  if (offset >= offsetof(launch_block, local_bytes)) {
    return std::nullopt;
  }
  const unsigned axis = offset / sizeof(std::uint64_t) % 3;
  if (is_unused(axis)) {
    return 1;
  }
  if (axis_in(offset, offsetof(launch_block, local_size)) && job.geometry.local_size[axis] != 0) {
    return job.geometry.local_size[axis];
  }
  return std::nullopt;
}

} // namespace

llvm::Function* redeclare_kernel(compilation& work, llvm::ArrayRef<llvm::Type*> arguments) {
  llvm::Function* old = &work.kernel();
  auto* kernel = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(work.context), arguments, false),
      llvm::GlobalValue::ExternalLinkage, "", *work.module);
  kernel->takeName(old);
  kernel->addFnAttrs(llvm::AttrBuilder(work.context, old->getAttributes().getFnAttrs()));
  kernel->copyMetadata(old, 0);
  old->clearMetadata();
  kernel->splice(kernel->end(), old);
  return old;
}

llvm::Argument* parameter_for(compilation& work, program::parameter_source source,
                              std::size_t offset, llvm::Type* type) {
  std::vector<program::parameter>& parameters = work.artifact.parameters;
  llvm::SmallVector<llvm::Argument*> arguments(llvm::make_pointer_range(work.kernel().args()));
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (parameters[index].source == source && parameters[index].offset == offset &&
        arguments[index]->getType() == type) {
      return arguments[index];
    }
  }
  const std::size_t index = parameters.size();
  arguments.insert(arguments.begin() + index, nullptr);
  set_arguments(work, arguments, type);
  const std::uint64_t size = work.module->getDataLayout().getTypeStoreSize(type);
  parameters.push_back(
      {source, static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)});
  work.kernel().addParamAttr(index, llvm::Attribute::NoUndef);
  return work.kernel().getArg(index);
}

llvm::Argument* closure_argument(compilation& work) {
  return work.artifact.closure == program::closure_passing::none
             ? nullptr
             : work.kernel().getArg(work.artifact.parameters.size());
}

void drop_unused_parameters(compilation& work) {
  program::artifact& artifact = work.artifact;
  llvm::SmallVector<llvm::Argument*> used;
  std::vector<program::parameter> parameters;
  for (llvm::Argument& argument : work.kernel().args()) {
    const bool is_closure = argument.getArgNo() == artifact.parameters.size();
    if (!argument.use_empty()) {
      used.push_back(&argument);
      if (!is_closure) {
        parameters.push_back(artifact.parameters[argument.getArgNo()]);
      }
    } else if (is_closure) {
      artifact.closure = program::closure_passing::none;
    }
  }
  set_arguments(work, used, nullptr);
  artifact.parameters = std::move(parameters);
}

llvm::Value* launch_value(compilation& work, std::size_t offset) {
  llvm::Type* type = llvm::Type::getInt64Ty(work.context);
  if (const std::optional<std::uint64_t> known = known_launch_value(work.job, offset)) {
    return llvm::ConstantInt::get(type, *known);
  }
  llvm::Argument* value =
      parameter_for(work, program::parameter_source::launch_block, offset, type);
  const bool is_extent = axis_in(offset, offsetof(launch_block, global_size)) ||
                         axis_in(offset, offsetof(launch_block, group_count));
  if (axis_in(offset, offsetof(launch_block, local_size)) ||
      (is_extent && work.job.geometry.small_indices)) {
    const llvm::ConstantRange range(llvm::APInt(64, 0), llvm::APInt(64, 1ULL << 31));
    value->addAttr(llvm::Attribute::get(work.context, llvm::Attribute::Range, range));
  }
  return value;
}

} // namespace kiln::jit
