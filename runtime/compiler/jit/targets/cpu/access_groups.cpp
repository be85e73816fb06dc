// Compares addresses as sums of scaled terms, and collects accesses that differ by a constant.
#include "jit/targets/cpu/access_groups.hpp"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Operator.h>

#include <map>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

constexpr std::int64_t longest_group = 16;

struct linear_address {
  enum extension : std::uint8_t { none, sign, zero };

  std::map<std::pair<const Value*, extension>, std::uint64_t> terms;
  std::uint64_t offset = 0;

  linear_address(const Value* pointer, const DataLayout& layout, extension extended = none) {
    if (pointer->getType()->isIntegerTy()) {
      add(pointer, 1, extended, 0);
      return;
    }
    constexpr unsigned most_steps = 16;
    for (unsigned count = 0; count < most_steps && isa<GEPOperator>(pointer); ++count) {
      const auto* step = cast<GEPOperator>(pointer);
      for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index) {
        if (StructType* structure = index.getStructTypeOrNull()) {
          offset += layout.getStructLayout(structure)->getElementOffset(
              cast<ConstantInt>(index.getOperand())->getZExtValue());
        } else {
          add(index.getOperand(), index.getSequentialElementStride(layout),
              index.getOperand()->getType()->isIntegerTy(64) ? none : sign, 0);
        }
      }
      pointer = step->getPointerOperand();
    }
    terms[{pointer, none}] = 1;
  }

  /// An extension passes through arithmetic that does not overflow.
  void add(const Value* value, std::uint64_t scale, extension extended, unsigned depth) {
    constexpr unsigned deepest = 12;
    const auto number = [&](const ConstantInt* constant) {
      return extended == zero ? constant->getZExtValue() : constant->getSExtValue();
    };
    const auto* operation = dyn_cast<Instruction>(value);
    if (value->getType()->getIntegerBitWidth() > 64) {
      operation = nullptr;
    } else if (const auto* constant = dyn_cast<ConstantInt>(value)) {
      offset += scale * number(constant);
      return;
    }
    if (operation != nullptr && extended == none && isa<SExtInst, ZExtInst>(operation)) {
      const bool is_signed = isa<SExtInst>(operation) || operation->hasNonNeg();
      return add(operation->getOperand(0), scale, is_signed ? sign : zero, depth);
    }
    if (operation != nullptr && depth < deepest && distributes(*operation, extended)) {
      const Value* left = operation->getOperand(0);
      const auto* factor = dyn_cast<ConstantInt>(operation->getOperand(1));
      const unsigned opcode = operation->getOpcode();
      if (opcode != Instruction::Mul && opcode != Instruction::Shl) {
        add(left, scale, extended, depth + 1);
        return add(operation->getOperand(1), opcode == Instruction::Sub ? -scale : scale, extended,
                   depth + 1);
      }
      if (factor != nullptr) {
        scale = opcode == Instruction::Mul ? scale * number(factor)
                                           : scale << factor->getLimitedValue(63);
        return add(left, scale, extended, depth + 1);
      }
    }
    terms[{value, extended}] += scale;
  }

  static bool distributes(const Instruction& operation, extension extended) {
    if (const auto* join = dyn_cast<PossiblyDisjointInst>(&operation)) {
      return join->isDisjoint();
    }
    return isa<OverflowingBinaryOperator>(operation) &&
           (extended == none ||
            (extended == sign ? operation.hasNoSignedWrap() : operation.hasNoUnsignedWrap()));
  }
};

struct access {
  Instruction* instruction;
  std::int64_t bytes = 0;
  std::optional<linear_address> address;

  explicit access(Instruction& touching) : instruction(&touching) {
    if (isa<LoadInst, StoreInst>(touching) && is_plain_access(touching)) {
      bytes = touching.getDataLayout().getTypeAllocSize(getLoadStoreType(&touching));
      address.emplace(getLoadStorePointerOperand(&touching), touching.getDataLayout());
    }
  }

  std::optional<std::int64_t> distance_to(const access& other) const {
    return address && other.address && address->terms == other.address->terms
               ? std::optional<std::int64_t>(other.address->offset - address->offset)
               : std::nullopt;
  }

  bool excludes_scopes_of(const access& other) const {
    const MDNode* excluded = instruction->getMetadata(LLVMContext::MD_noalias);
    const MDNode* scopes = other.instruction->getMetadata(LLVMContext::MD_alias_scope);
    return excluded != nullptr && scopes != nullptr && scopes->getNumOperands() != 0 &&
           all_of(scopes->operands(), [&](const MDOperand& scope) {
             return is_contained(excluded->operands(), scope.get());
           });
  }

  bool commutes_with(const access& other) const {
    if (!address || !other.address) {
      return false;
    }
    if (const auto distance = distance_to(other);
        distance && (*distance >= bytes || *distance <= -other.bytes)) {
      return true;
    }
    return (isa<LoadInst>(instruction) && isa<LoadInst>(other.instruction)) ||
           excludes_scopes_of(other) || other.excludes_scopes_of(*this);
  }
};

/// Takes from `accesses` those that can join the first, looking only so far ahead. `sinking` are
/// the earlier stores that will happen after the first.
access_group gather_group(ArrayRef<access> accesses, ArrayRef<access> sinking,
                          SmallPtrSetImpl<Instruction*>& wanted) {
  constexpr std::size_t horizon = 128;
  const access& first = accesses.front();
  const bool is_load = isa<LoadInst>(first.instruction);
  SmallVector<std::pair<const access*, std::int64_t>> found{{&first, 0}};
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (std::size_t i = 1; i < std::min(accesses.size(), horizon); ++i) {
    const access& next = accesses[i];
    const auto commutes = [&](const access& other) { return next.commutes_with(other); };
    if (!is_load && !all_of(make_pointee_range(make_first_range(found)), commutes)) {
      break;
    }
    const auto distance = first.distance_to(next);
    if (!distance || !wanted.contains(next.instruction) || next.bytes != first.bytes ||
        isa<LoadInst>(next.instruction) != is_load || *distance % first.bytes != 0) {
      continue;
    }
    const std::int64_t position = *distance / first.bytes;
    if (position > highest - longest_group && position < lowest + longest_group &&
        (!is_load || (all_of(accesses.take_front(i), commutes) && all_of(sinking, commutes)))) {
      found.emplace_back(&next, position);
      lowest = std::min(lowest, position);
      highest = std::max(highest, position);
    }
  }
  access_group group{{}, static_cast<unsigned>(highest - lowest + 1)};
  for (const auto& [member, position] : found) {
    wanted.erase(member->instruction);
    group.members.push_back({member->instruction, static_cast<unsigned>(position - lowest)});
  }
  return group;
}

} // namespace

bool is_plain_access(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const DataLayout& layout = access.getDataLayout();
  return !access.isAtomic() && !access.isVolatile() &&
         (type->isIntOrPtrTy() || type->isFloatingPointTy()) &&
         layout.getTypeSizeInBits(type) == layout.getTypeAllocSizeInBits(type);
}

std::optional<std::int64_t> step_per_iteration(Instruction& access, const Loop& loop) {
  std::uint64_t step = 0;
  const linear_address address(getLoadStorePointerOperand(&access), access.getDataLayout());
  for (const auto& [term, scale] : address.terms) {
    if (loop.isLoopInvariant(term.first)) {
      continue;
    }
    const auto* phi = dyn_cast<PHINode>(term.first);
    if (phi == nullptr || phi->getParent() != loop.getHeader()) {
      return std::nullopt;
    }
    const linear_address next(phi->getIncomingValueForBlock(loop.getLoopLatch()),
                              access.getDataLayout(), term.second);
    if (next.terms != decltype(next.terms){{term, 1}}) {
      return std::nullopt;
    }
    step += scale * next.offset;
  }
  return step;
}

std::vector<access_group> find_access_groups(BasicBlock& block,
                                             function_ref<bool(Instruction&)> is_wanted) {
  SmallPtrSet<Instruction*, 16> wanted;
  for (Instruction& instruction : block) {
    if (isa<LoadInst, StoreInst>(instruction) && is_plain_access(instruction) &&
        is_wanted(instruction)) {
      wanted.insert(&instruction);
    }
  }
  std::vector<access_group> groups;
  if (wanted.size() < 2) {
    return groups;
  }
  std::vector<access> accesses;
  for (Instruction& instruction : block) {
    if (instruction.mayReadOrWriteMemory()) {
      accesses.emplace_back(instruction);
    }
  }
  SmallVector<std::size_t> unfinished_stores;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (!wanted.contains(accesses[i].instruction)) {
      continue;
    }
    erase_if(unfinished_stores, [&](std::size_t earlier) {
      return !accesses[i].instruction->comesBefore(groups[earlier].members.back().access);
    });
    std::vector<access> sinking;
    for (const std::size_t earlier : unfinished_stores) {
      for (const access_group::member& each : groups[earlier].members) {
        sinking.emplace_back(*each.access);
      }
    }
    access_group group = gather_group(ArrayRef(accesses).drop_front(i), sinking, wanted);
    if (group.members.size() > 1) {
      if (isa<StoreInst>(accesses[i].instruction)) {
        unfinished_stores.push_back(groups.size());
      }
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

} // namespace kiln::jit::cpu
