// Turns the kernel into a function of one work-item.
#include "jit/targets/cpu/item_function.hpp"

#include "base/abi.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

/// The name of the operation of abi/intrinsics.hpp that this calls, or nothing.
StringRef device_operation(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
  return name.consume_front("__kiln_device_") ? name : "";
}

item_argument operator+(item_argument first, unsigned offset) {
  return item_argument{static_cast<unsigned>(first) + offset};
}

Function& move_body(Function& kernel) {
  static constexpr std::array names{"x",       "y",           "z",       "item",         "lane",
                                    "count",   "group.x",     "group.y", "group.z",      "size.x",
                                    "size.y",  "size.z",      "slots",   "cached.bytes", "local",
                                    "private", "private.end", "saved",   "saving"};
  static_assert(names.size() == static_cast<unsigned>(item_argument::first_parameter));
  LLVMContext& context = kernel.getContext();
  SmallVector<Type*> types(static_cast<unsigned>(item_argument::local_memory),
                           Type::getInt64Ty(context));
  types.resize(names.size(), PointerType::getUnqual(context));
  append_range(types, kernel.getFunctionType()->params());
  Function& item = *Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                     Function::ExternalLinkage, "item", kernel.getParent());
  item.splice(item.begin(), &kernel);
  for (const auto [index, name] : enumerate(names)) {
    item.getArg(index)->setName(name);
  }
  for (Argument& parameter : kernel.args()) {
    Argument* moved = item.getArg(names.size() + parameter.getArgNo());
    parameter.replaceAllUsesWith(moved);
    moved->setName(parameter.getName());
  }
  return item;
}

class query_lowering {
public:
  query_lowering(const compilation& work, const item_space& space, Function& item)
      : job_(work.job), space_(space), item_(item),
        builder_(&*item.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {
    Value* rest = get(item_argument::x);
    for (unsigned coordinate = 0; coordinate < 3; ++coordinate) {
      const unsigned axis = space.axis[coordinate];
      if (!space.is_flat) {
        local_id_[axis] =
            space.size[coordinate] == 1 ? builder_.getInt64(0) : get(item_argument::x + coordinate);
      } else if (axis + 1 < static_cast<unsigned>(job_.dimensions)) {
        local_id_[axis] = builder_.CreateURem(rest, size(axis));
        rest = builder_.CreateUDiv(rest, size(axis));
      } else {
        local_id_[axis] = std::exchange(rest, builder_.getInt64(0));
      }
    }
    for (unsigned axis = 0; axis < 3; ++axis) {
      global_id_[axis] = local_id_[axis];
      if (space.has_groups) {
        Value* start =
            builder_.CreateMul(get(item_argument::group_x + axis), size(axis), "", true, true);
        global_id_[axis] = builder_.CreateAdd(start, local_id_[axis], "id", true, true);
      }
    }
  }

  /// Null if the instruction is not a query.
  Value* lower(Instruction& instruction) {
    const StringRef name = device_operation(instruction);
    if (name == "local_memory") {
      return get(item_argument::local_memory);
    }
    if (name == "address_space") {
      builder_.SetInsertPoint(&instruction);
      return address_space(instruction.getOperand(0));
    }
    if (name != "global_id" && name != "local_id" && name != "group_id") {
      return nullptr;
    }
    const unsigned axis = cast<ConstantInt>(instruction.getOperand(0))->getZExtValue();
    if (name == "group_id") {
      return get(item_argument::group_x + axis);
    }
    return name == "global_id" ? global_id_[axis] : local_id_[axis];
  }

private:
  Value* get(item_argument which) const { return argument(item_, which); }

  Value* size(unsigned axis) {
    const std::uint32_t known = space_.has_groups ? job_.geometry.local_size[axis] : 0;
    return known != 0 ? builder_.getInt64(known) : get(item_argument::size_x + axis);
  }

  /// The arena holds local memory and then private memory.
  Value* address_space(Value* pointer) {
    if (isa<AllocaInst>(getUnderlyingObject(pointer))) {
      return builder_.getInt32(abi::private_space);
    }
    Value* result = builder_.getInt32(abi::global_space);
    for (const auto& [limit, below] : {std::pair{item_argument::private_end, abi::private_space},
                                       {item_argument::private_memory, abi::local_space},
                                       {item_argument::local_memory, abi::global_space}}) {
      result = builder_.CreateSelect(builder_.CreateICmpULT(pointer, get(limit)),
                                     builder_.getInt32(below), result);
    }
    return result;
  }

  const program::job& job_;
  const item_space& space_;
  Function& item_;
  IRBuilder<> builder_;
  std::array<Value*, 3> local_id_{};
  std::array<Value*, 3> global_id_{};
};

} // namespace

item_space choose_item_space(const compilation& work) {
  const program::job& job = work.job;
  item_space space;
  space.has_groups = job.kind == abi::launch_kind::nd_range;
  std::array<std::uint64_t, 3> known{1, 1, 1};
  for (int axis = 0; axis < job.dimensions && job.kind != abi::launch_kind::single_task; ++axis) {
    known[axis] = job.geometry.local_size[axis];
  }
  std::stable_partition(space.axis.begin(), space.axis.end(),
                        [&](unsigned axis) { return known[axis] != 1; });
  for (unsigned coordinate = 0; coordinate < 3; ++coordinate) {
    space.size[coordinate] = known[space.axis[coordinate]];
  }
  const bool rows_hold_sub_groups =
      space.size[1] == 1 ||
      (space.size[0] != 0 && space.size[0] % work.artifact.sub_group_size == 0);
  if (!rows_hold_sub_groups && uses_sub_groups(work.kernel())) {
    space.is_flat = true;
    space.axis = {0, 1, 2};
    space.size = {space.size[0] * space.size[1] * space.size[2], 1, 1};
  }
  const std::uint64_t items = space.size[0] * space.size[1] * space.size[2];
  space.is_one_sub_group =
      items != 0 && items <= work.artifact.sub_group_size && uses_sub_groups(work.kernel());
  return space;
}

Function& make_item_function(compilation& work, const item_space& space) {
  Function& item = move_body(work.kernel());
  work.kernel().eraseFromParent();
  query_lowering queries(work, space, item);
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    if (Value* value = queries.lower(instruction)) {
      instruction.replaceAllUsesWith(value);
      instruction.eraseFromParent();
    }
  }
  return item;
}

Function& create_sibling(Function& model, Type* result, const Twine& name) {
  Function& sibling =
      *Function::Create(FunctionType::get(result, model.getFunctionType()->params(), false),
                        Function::ExternalLinkage, name, model.getParent());
  sibling.setAttributes(model.getAttributes());
  for (auto [from, to] : zip(model.args(), sibling.args())) {
    to.setName(from.getName());
  }
  return sibling;
}

FunctionCallee declare_pause(Module& module) {
  return module.getOrInsertFunction("__kiln_device_pause", Type::getVoidTy(module.getContext()));
}

collective collective_of(const Instruction& instruction) {
  return StringSwitch<collective>(device_operation(instruction))
      .Case("barrier", collective::barrier)
      .Case("pause", collective::pause)
      .Case("sub_group_barrier", collective::sub_group_barrier)
      .StartsWith("sub_group_shuffle", collective::shuffle)
      .Case("sub_group_ballot", collective::ballot)
      .Default(collective::none);
}

SmallVector<CallInst*> find_collectives(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (collective_of(instruction) != collective::none) {
      calls.push_back(cast<CallInst>(&instruction));
    }
  }
  return calls;
}

bool uses_sub_groups(Function& function) {
  return any_of(instructions(function), [](const Instruction& each) {
    return collective_of(each) >= collective::sub_group_barrier;
  });
}

bool stops_for_group(Function& function) {
  return any_of(instructions(function), [](const Instruction& each) {
    return is_contained({collective::barrier, collective::pause}, collective_of(each));
  });
}

bool is_in_arena(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return all_of(objects, [](const Value* object) {
    const auto* base = dyn_cast<Argument>(object);
    return base != nullptr &&
           is_contained({item_argument::local_memory, item_argument::private_memory},
                        item_argument{base->getArgNo()});
  });
}

} // namespace kiln::jit::cpu
