// Lays out private arrays, and takes apart the copies and fills that would hide their elements.
#include "jit/targets/cpu/private_memory.hpp"

#include "jit/bulk_memory.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

/// Every pointer into one alloca, and every access through them.
struct array_uses {
  SmallSetVector<Value*, 16> pointers;
  SmallVector<Instruction*> accesses;
  std::uint64_t smallest = UINT64_MAX;
  std::uint64_t largest = 1;

  /// False if the address escapes, mixes with another, or is used misaligned.
  bool collect(AllocaInst& array) {
    pointers.insert(&array);
    SmallVector<Instruction*> merges;
    for (unsigned i = 0; i < pointers.size(); ++i) {
      for (Use& use : pointers[i]->uses()) {
        auto* user = cast<Instruction>(use.getUser());
        if (isa<PHINode, SelectInst, ICmpInst>(user)) {
          merges.push_back(user);
        }
        if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
          pointers.insert(user);
        } else if (!isa<ICmpInst>(user) && !add_access(*user, use)) {
          return false;
        }
      }
    }
    return all_of(merges, [&](Instruction* merge) {
      return all_of(merge->operands(), [&](Value* operand) {
        return !operand->getType()->isPointerTy() || pointers.contains(operand);
      });
    });
  }

  bool add_access(Instruction& user, const Use& use) {
    if (!isa<LoadInst>(user) && !(isa<StoreInst>(user) && use.getOperandNo() == 1)) {
      return false;
    }
    const std::uint64_t bytes = user.getDataLayout().getTypeStoreSize(getLoadStoreType(&user));
    accesses.push_back(&user);
    smallest = std::min(smallest, bytes);
    largest = std::max(largest, bytes);
    return isPowerOf2_64(bytes) && getLoadStoreAlignment(&user).value() >= bytes;
  }
};

/// The size of the first scalar in the private array behind `pointer`, or zero if there is none.
std::uint64_t private_element_bytes(const Value* pointer) {
  const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
  if (array == nullptr) {
    return 0;
  }
  Type* type = array->getAllocatedType();
  while (type->getNumContainedTypes() != 0) {
    type = type->getContainedType(0);
  }
  return PowerOf2Ceil(array->getDataLayout().getTypeAllocSize(type));
}

void expand(MemIntrinsic& call) {
  constexpr std::uint64_t most_unrolled = 16;
  auto* copy = dyn_cast<MemTransferInst>(&call);
  std::uint64_t element = private_element_bytes(call.getDest());
  if (copy != nullptr) {
    element = std::max(element, private_element_bytes(copy->getSource()));
  }
  const std::uint64_t piece = MinAlign(widest_piece(call), element);
  const std::uint64_t count = byte_count(call) / piece;
  if (count > most_unrolled && (element == 0 || isa<MemMoveInst>(call))) {
    return;
  }
  expand_in_pieces(call, piece, count > most_unrolled);
}

} // namespace

std::uint64_t private_memory::reserve(std::uint64_t slot_bytes, Align alignment) {
  const std::uint64_t position = alignTo(slot_bytes_, alignment);
  slot_bytes_ = position + slot_bytes;
  return position;
}

Value* private_memory::address(IRBuilderBase& builder, std::uint64_t position,
                               std::uint64_t slot_bytes) const {
  const Function& item = *builder.GetInsertBlock()->getParent();
  Value* array = builder.CreatePtrAdd(
      argument(item, item_argument::private_memory),
      builder.CreateMul(argument(item, item_argument::slots), builder.getInt64(position)));
  return builder.CreatePtrAdd(
      array, builder.CreateMul(argument(item, slot_), builder.getInt64(slot_bytes)));
}

bool private_memory::interleave(AllocaInst& array, std::uint64_t bytes) {
  array_uses uses;
  if (!uses.collect(array)) {
    return false;
  }
  // With a constant in the array's place, each pointer into it is an offset in disguise.
  IRBuilder<> builder(&array);
  Value* origin = builder.getInt64(std::uint64_t{1} << 20);
  const std::uint64_t granule = uses.largest;
  Value* first = address(builder, reserve(alignTo(bytes, granule), Align(granule)), granule);
  Value* slots = argument(*array.getFunction(), item_argument::slots);
  for (Instruction* access : uses.accesses) {
    builder.SetInsertPoint(access);
    Use& pointer = access->getOperandUse(isa<LoadInst>(access) ? 0 : 1);
    Value* offset = builder.CreateSub(builder.CreatePtrToInt(pointer, origin->getType()), origin);
    Value* start = first;
    if (uses.smallest != granule) {
      start = builder.CreatePtrAdd(first, builder.CreateAnd(offset, granule - 1));
      offset = builder.CreateAnd(offset, ~(granule - 1));
    }
    pointer = builder.CreatePtrAdd(start, builder.CreateMul(offset, slots));
    const Align alignment = std::min(getLoadStoreAlignment(access), Align(uses.smallest));
    if (auto* load = dyn_cast<LoadInst>(access)) {
      load->setAlignment(alignment);
    } else {
      cast<StoreInst>(access)->setAlignment(alignment);
    }
  }
  for (Value* pointer : uses.pointers) {
    cast<Instruction>(pointer)->dropPoisonGeneratingFlags();
  }
  array.replaceAllUsesWith(builder.CreateIntToPtr(origin, array.getType()));
  return true;
}

Error private_memory::adopt_allocas(Function& item) {
  for (Instruction& instruction : make_early_inc_range(item.getEntryBlock())) {
    auto* array = dyn_cast<AllocaInst>(&instruction);
    if (array == nullptr) {
      continue;
    }
    if (array->getAlign() > native::private_memory_alignment) {
      return unsupported_kernel("the host device aligns private variables to at most " +
                                Twine(native::private_memory_alignment) + " bytes");
    }
    const std::uint64_t bytes =
        alignTo(*array->getAllocationSize(item.getDataLayout()), array->getAlign());
    if (!interleave(*array, bytes)) {
      IRBuilder<> builder(array);
      array->replaceAllUsesWith(address(builder, reserve(bytes, array->getAlign()), bytes));
    }
    array->eraseFromParent();
  }
  return Error::success();
}

void expand_memory_intrinsics(Function& function) {
  for (MemIntrinsic* call : fixed_bulk_operations(function)) {
    expand(*call);
  }
}

} // namespace kiln::jit::cpu
