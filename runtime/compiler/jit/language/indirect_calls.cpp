// Turns a call through a pointer into a switch over the functions whose addresses the kernel has.
#include "jit/common/failures.hpp"
#include "jit/language/calls.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/xxhash.h>

namespace kiln::jit {
namespace {

using llvm::Constant;
using llvm::Function;

/// From the name, so that a number which one kernel has stored names no other function in the next.
/// It is even, as a pointer to a member function that is not virtual must be, and no host's
/// address.
llvm::ConstantInt* number_of(const Function& function) {
  const std::uint64_t hash = llvm::xxh3_64bits(function.getName());
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(function.getContext()),
                                (hash << 4U) | (std::uint64_t{1} << 63U));
}

Constant* number_as_pointer(Function& function) {
  return llvm::ConstantExpr::getIntToPtr(number_of(function), function.getType());
}

bool holds_function(const Constant& value) {
  return llvm::isa<Function>(value) ||
         (llvm::isa<llvm::ConstantAggregate, llvm::ConstantExpr>(value) &&
          llvm::any_of(value.operand_values(), [](const llvm::Value* part) {
            return holds_function(*llvm::cast<Constant>(part));
          }));
}

/// A comparison keeps the address, and so is refused: the other side may come from the host.
bool becomes_number(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  return !llvm::isa<llvm::ICmpInst>(use.getUser()) && (call == nullptr || !call->isCallee(&use));
}

bool can_be_called(const Function* function, const llvm::CallInst& call) {
  return function->getFunctionType() == call.getFunctionType() &&
         function->getName() != "__cxa_pure_virtual";
}

} // namespace

/// `value` with integers for its functions and its type information, in the same layout.
Constant* indirect_calls::numbered(Constant* value, bool is_vtable, std::int64_t index) {
  llvm::Type* word = llvm::Type::getInt64Ty(work_.context);
  if (auto* function = llvm::dyn_cast<Function>(value)) {
    constexpr std::int64_t first_virtual = 2; // After the offset to the top, and the type.
    targets_.push_back(
        {function, nullptr, is_vtable ? std::optional((index - first_virtual) * 8) : std::nullopt});
    return number_of(*function);
  }
  if (value->getType()->isPointerTy() && (is_vtable || value->isNullValue())) {
    return llvm::isa<llvm::GlobalValue>(value) ? Constant::getNullValue(word)
                                               : llvm::ConstantExpr::getPtrToInt(value, word);
  }
  if (llvm::Operator::getOpcode(value) == llvm::Instruction::PtrToInt && holds_function(*value)) {
    return numbered(llvm::cast<Constant>(value->getOperand(0)), false, 0);
  }
  if (!llvm::isa<llvm::ConstantAggregate>(value) || !holds_function(*value)) {
    return value;
  }
  llvm::SmallVector<Constant*> parts;
  for (const llvm::Use& part : value->operands()) {
    parts.push_back(numbered(llvm::cast<Constant>(part), is_vtable, part.getOperandNo()));
  }
  if (value->getType()->isArrayTy() &&
      llvm::all_equal(llvm::map_range(parts, std::mem_fn(&Constant::getType)))) {
    return llvm::ConstantArray::get(llvm::ArrayType::get(parts[0]->getType(), parts.size()), parts);
  }
  const auto* record = llvm::dyn_cast<llvm::StructType>(value->getType());
  return llvm::ConstantStruct::getAnon(parts, record != nullptr && record->isPacked());
}

void indirect_calls::number_functions() {
  llvm::Module& module = *work_.module;
  if (llvm::any_of(module.globals(), [](const llvm::GlobalVariable& global) {
        return global.getName().starts_with("_ZTV");
      })) {
    refuse_typeid(module);
  }
  for (llvm::GlobalVariable* old : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    if (!old->hasInitializer() || !holds_function(*old->getInitializer())) {
      continue;
    }
    const std::size_t first = targets_.size();
    Constant* contents = numbered(old->getInitializer(), old->getName().starts_with("_ZTV"), 0);
    auto* table = new llvm::GlobalVariable(module, contents->getType(), true,
                                           llvm::GlobalValue::PrivateLinkage, contents);
    table->setAlignment(old->getAlign());
    for (target& added : llvm::drop_begin(targets_, first)) {
      added.table = table;
    }
    old->replaceAllUsesWith(table);
    old->eraseFromParent();
  }
  for (Function& function : module) {
    function.removeDeadConstantUsers();
    if (llvm::any_of(function.uses(), becomes_number)) {
      targets_.push_back({&function, nullptr, std::nullopt});
      function.replaceUsesWithIf(number_as_pointer(function), becomes_number);
    }
  }
}

indirect_calls::choice indirect_calls::choice_for(llvm::CallInst& call) const {
  choice options;
  const auto add = [&](llvm::function_ref<bool(const target&)> is_possible) {
    for (const target& next : targets_) {
      if (can_be_called(next.function, call) && is_possible(next)) {
        options.functions.insert({next.function, number_of(*next.function)});
      }
    }
  };
  llvm::SmallVector<const llvm::Value*> sources;
  llvm::getUnderlyingObjects(call.getCalledOperand(), sources);
  for (const llvm::Value* source : sources) {
    if (llvm::isa<Constant>(source)) {
      add([&](const target& next) { return number_as_pointer(*next.function) == source; });
      options.is_complete &= !llvm::isa<llvm::ConstantData>(source);
      continue;
    }
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(source);
    const llvm::Value* place = load != nullptr ? load->getPointerOperand() : nullptr;
    const llvm::Value* holder = place != nullptr ? llvm::getUnderlyingObject(place, 0) : nullptr;
    if (llvm::isa_and_present<llvm::GlobalVariable>(holder)) {
      add([&](const target& next) { return next.table == holder; });
      // A table may hold null too.
      options.is_complete = false;
      continue;
    }
    // Anything else may come from the host. A virtual call reads a fixed slot of some table.
    options.is_complete = false;
    llvm::APInt offset(64, 0);
    const bool has_slot =
        place != nullptr && place->stripAndAccumulateConstantOffsets(work_.module->getDataLayout(),
                                                                     offset, true) == holder;
    add([&](const target& next) {
      return !has_slot || !next.virtual_slot || *next.virtual_slot == offset.getSExtValue();
    });
  }
  return options;
}

void indirect_calls::expand(llvm::CallInst& call, const choice& options) {
  llvm::BasicBlock* before = call.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&call);
  const auto add_block = [&] {
    return llvm::BasicBlock::Create(work_.context, "", before->getParent(), after);
  };
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::SwitchInst* branch = builder.CreateSwitch(
      builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), add_block());
  builder.SetInsertPoint(branch->getDefaultDest());
  llvm::Instruction* nowhere = builder.CreateUnreachable();
  if (!options.is_complete) {
    fail_at(work_, *nowhere,
            "made a virtual call or called through a pointer, to a function whose address the "
            "kernel did not take itself");
  }
  llvm::PHINode* result = nullptr;
  if (!call.getType()->isVoidTy()) {
    result = llvm::PHINode::Create(call.getType(), options.functions.size(), "", after->begin());
  }
  for (const auto& [function, number] : options.functions) {
    builder.SetInsertPoint(add_block());
    branch->addCase(number, builder.GetInsertBlock());
    auto* direct = llvm::cast<llvm::CallInst>(builder.Insert(call.clone()));
    direct->setCalledFunction(function);
    builder.CreateBr(after);
    if (result != nullptr) {
      result->addIncoming(direct, direct->getParent());
    }
  }
  replace_call(&call, result);
}

bool indirect_calls::expand() {
  llvm::SmallVector<llvm::CallInst*> calls = all_of_kind<llvm::CallInst>(work_.kernel());
  llvm::erase_if(calls, [](const llvm::CallInst* call) {
    return call->isInlineAsm() || llvm::isa<Function>(call->getCalledOperand());
  });
  if (!calls.empty() && !std::exchange(is_numbered_, true)) {
    number_functions();
  }
  // All are chosen first, because expanding one hides where its result comes from.
  const auto choices = llvm::to_vector<1>(
      llvm::map_range(calls, [&](llvm::CallInst* call) { return choice_for(*call); }));
  bool changed = false;
  for (const auto [call, options] : llvm::zip(calls, choices)) {
    if (!options.functions.empty()) {
      expand(*call, options);
      changed = true;
    }
  }
  return changed;
}

void indirect_calls::finish() {
  llvm::SmallPtrSet<const llvm::Value*, 16> numbers;
  for (const target& next : targets_) {
    numbers.insert(number_of(*next.function));
  }
  if (!numbers.empty()) {
    refuse_comparisons(work_.kernel(), numbers);
  }
}

} // namespace kiln::jit
