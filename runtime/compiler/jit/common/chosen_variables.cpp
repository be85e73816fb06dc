// Frees private variables whose addresses are only chosen between, so that they fit in registers.
#include "jit/common/chosen_variables.hpp"

#include "jit/kernel_ir.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

using namespace llvm;

struct place {
  Value* base;
  std::int64_t offset;

  bool operator==(const place&) const = default;
};

place place_of(Value* pointer, const DataLayout& layout) {
  APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  Value* base = pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
  return {base, offset.getSExtValue()};
}

bool is_choice(const Value* value) {
  return isa<PHINode, SelectInst>(value) && value->getType()->isPointerTy();
}

auto options_of(Instruction* choice) {
  return drop_begin(choice->operands(), isa<SelectInst>(choice) ? 1 : 0);
}

/// Adds the uses that read or write at a constant offset from `pointer`. False if it has others.
bool find_accesses(Value* pointer, SmallVectorImpl<Use*>& accesses) {
  return all_of(pointer->uses(), [&](Use& use) {
    User* user = use.getUser();
    if (const auto* step = dyn_cast<GetElementPtrInst>(user)) {
      return step->hasAllConstantIndices() && find_accesses(user, accesses);
    }
    if (isa<LoadInst, MemIntrinsic>(user) ||
        (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex())) {
      accesses.push_back(&use);
      return true;
    }
    return is_choice(user) && is_choice(pointer);
  });
}

/// Choices that feed one another, and the private variables that they choose between.
class choice_web {
public:
  explicit choice_web(Instruction* first) : layout_(first->getDataLayout()) {
    choices_.insert(first);
    for (unsigned next = 0; next < choices_.size(); ++next) {
      Instruction* choice = choices_[next];
      for (User* user : choice->users()) {
        if (is_choice(user)) {
          choices_.insert(cast<Instruction>(user));
        }
      }
      for (Value* option : options_of(choice)) {
        add_option(option);
      }
    }
  }

  ArrayRef<Instruction*> choices() const { return choices_.getArrayRef(); }

  bool separate() {
    constexpr std::size_t most_variables = 4;
    constexpr std::size_t most_accesses = 32;
    const auto accesses = all_accesses();
    if (variables_.empty() || variables_.size() > most_variables || !accesses ||
        accesses->size() > most_accesses) {
      return false;
    }
    Type* tag = Type::getInt32Ty(choices_[0]->getContext());
    tags_ = mirror(tag, [&](Value* option) { return ConstantInt::get(tag, tag_of(option)); });
    others_ = mirror(choices_[0]->getType(), [&](Value* option) {
      return tag_of(option) == variables_.size() ? option : PoisonValue::get(option->getType());
    });
    // A copy has two addresses, so separating one can make more accesses.
    for (auto left = accesses; !left->empty(); left = all_accesses()) {
      separate(*left->front());
    }
    return true;
  }

private:
  using mirrored = DenseMap<Value*, Instruction*>;

  void add_option(Value* option) {
    const place at = place_of(option, layout_);
    if (is_choice(option)) {
      choices_.insert(cast<Instruction>(option));
    } else if (!isa<AllocaInst>(at.base) || at.base->getType() != option->getType()) {
      has_others_ = true;
    } else if (!is_contained(variables_, at)) {
      variables_.push_back(at);
    }
  }

  /// A variable's position. Every other address has the one after the last.
  std::size_t tag_of(Value* option) const {
    return find(variables_, place_of(option, layout_)) - variables_.begin();
  }

  std::optional<SmallVector<Use*>> all_accesses() const {
    SmallVector<Use*> accesses;
    const auto add = [&](Instruction* choice) { return find_accesses(choice, accesses); };
    return all_of(choices_, add) ? std::optional(accesses) : std::nullopt;
  }

  /// The same choices, between what `translate` makes of each address.
  mirrored mirror(Type* type, function_ref<Value*(Value*)> translate) const {
    mirrored copies;
    for (Instruction* choice : choices_) {
      Instruction* copy = copies[choice] = choice->clone();
      copy->mutateType(type);
      copy->insertBefore(choice);
    }
    for (Instruction* choice : choices_) {
      for (Use& option : options_of(copies[choice])) {
        option.set(is_choice(option) ? copies[option] : translate(option));
      }
    }
    return copies;
  }

  void separate(Use& address) {
    auto* access = cast<Instruction>(address.getUser());
    const auto [choice, offset] = place_of(address, layout_);
    const auto aim = [&](Instruction* user, const place& target) {
      IRBuilder<> builder(user);
      user->setOperand(address.getOperandNo(),
                       builder.CreatePtrAdd(target.base, builder.getInt64(target.offset + offset)));
    };
    for (const auto [tag, variable] : enumerate(ArrayRef(variables_).drop_back(!has_others_))) {
      IRBuilder<> builder(access);
      Instruction* if_chosen = nullptr;
      Instruction* otherwise = nullptr;
      SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(tags_[choice], builder.getInt32(tag)),
                                    access, &if_chosen, &otherwise);
      Instruction* copy = access->clone();
      copy->insertBefore(if_chosen);
      aim(copy, variable);
      if (isa<LoadInst>(access)) {
        PHINode* value = IRBuilder<>(access).CreatePHI(access->getType(), 2);
        access->replaceAllUsesWith(value);
        value->addIncoming(copy, if_chosen->getParent());
        value->addIncoming(access, otherwise->getParent());
      }
      access->moveBefore(otherwise);
    }
    aim(access, has_others_ ? place{others_[choice], 0} : variables_.back());
  }

  const DataLayout& layout_;
  SetVector<Instruction*> choices_;
  SmallVector<place, 4> variables_;
  bool has_others_ = false;
  mirrored tags_;
  mirrored others_;
};

} // namespace

bool separate_chosen_variables(Function& function) {
  bool has_changed = false;
  SmallPtrSet<const Instruction*, 16> seen;
  for (Instruction* instruction : all_of_kind(function)) {
    if (is_choice(instruction) && !seen.contains(instruction)) {
      choice_web web(instruction);
      seen.insert(web.choices().begin(), web.choices().end());
      has_changed |= web.separate();
    }
  }
  return has_changed;
}

} // namespace kiln::jit
