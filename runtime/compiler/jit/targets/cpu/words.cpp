// Replaces the narrow members of an access group by loads and stores of 32 or 16 bits.
#include "jit/targets/cpu/words.hpp"

#include "jit/targets/cpu/access_groups.hpp"
#include "jit/targets/cpu/shapes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;
using member = access_group::member;

constexpr unsigned word_bytes = 4;

bool is_narrow(Instruction& access) {
  return isa<LoadInst, StoreInst>(access) &&
         (getLoadStoreType(&access)->isIntegerTy(8) || getLoadStoreType(&access)->isIntegerTy(16));
}

unsigned bits_of(const member& each) { return getLoadStoreType(each.access)->getIntegerBitWidth(); }

/// The word holds `count` elements from `first`. It is accessed next to `anchor`.
class word_writer {
public:
  word_writer(const member& anchor, unsigned first, unsigned count)
      : builder_(anchor.access), first_(first), type_(builder_.getIntNTy(count * bits_of(anchor))) {
    const std::int64_t elements = std::int64_t{first} - anchor.position;
    address_ = builder_.CreatePtrAdd(getLoadStorePointerOperand(anchor.access),
                                     builder_.getInt64(elements * (bits_of(anchor) / 8)));
  }

  void load(ArrayRef<member> members) {
    Instruction* word = builder_.CreateAlignedLoad(type_, address_, Align(1));
    describe(*word, members);
    for (const member& each : members) {
      each.access->replaceAllUsesWith(
          builder_.CreateTrunc(builder_.CreateLShr(word, shift_of(each)), each.access->getType()));
    }
  }

  void store(ArrayRef<member> members) {
    Value* word = nullptr;
    for (const member& each : members) {
      // One member's poison must not spread to the others.
      Value* part = builder_.CreateShl(
          builder_.CreateZExt(builder_.CreateFreeze(each.access->getOperand(0)), type_),
          shift_of(each));
      word = word != nullptr ? builder_.CreateOr(word, part) : part;
    }
    describe(*builder_.CreateAlignedStore(word, address_, Align(1)), members);
  }

private:
  unsigned shift_of(const member& each) const { return (each.position - first_) * bits_of(each); }

  static void describe(Instruction& word, ArrayRef<member> members) {
    for (const unsigned kind :
         {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_invariant_load}) {
      MDNode* first = members.front().access->getMetadata(kind);
      if (all_of(members,
                 [&](const member& each) { return each.access->getMetadata(kind) == first; })) {
        word.setMetadata(kind, first);
      }
    }
  }

  IRBuilder<> builder_;
  unsigned first_;
  Type* type_;
  Value* address_ = nullptr;
};

void join(const access_group& group) {
  const bool is_load = isa<LoadInst>(group.members.front().access);
  const unsigned per_word = word_bytes * 8 / bits_of(group.members.front());
  SmallVector<Instruction*> replaced;
  for (unsigned first = 0; first < group.length; first += per_word) {
    const unsigned count = std::min(per_word, group.length - first);
    const auto members = to_vector(make_filter_range(
        group.members, [&](const member& each) { return each.position - first < count; }));
    // Two stores to one place are never in a group, so a word of stores has no gap.
    if (!isPowerOf2_32(count) || members.size() < 2 || (!is_load && members.size() != count)) {
      continue;
    }
    word_writer word(is_load ? group.members.front() : group.members.back(), first, count);
    is_load ? word.load(members) : word.store(members);
    append_range(replaced, map_range(members, std::mem_fn(&member::access)));
  }
  for_each(replaced, std::mem_fn(&Instruction::eraseFromParent));
}

} // namespace

void join_narrow_accesses(Function& region) {
  if (count_if(instructions(region), is_narrow) < 2) {
    return;
  }
  const shape_analysis shapes(region, {.width = 8});
  // Where neighbouring lanes have neighbouring elements, as in a stencil, each is a vector already.
  const auto is_apart = [&](Instruction& access) {
    const shape address = shapes[getLoadStorePointerOperand(&access)];
    return is_narrow(access) &&
           (!address.is_strided ||
            std::abs(address.stride) * 8 > getLoadStoreType(&access)->getIntegerBitWidth());
  };
  // A block that reads and writes such rows, as of `half2`, mostly treats the members alike. Then
  // they need not be picked out at all (vector/memberwise.hpp).
  const auto fills_rows_with_shorts = [&](const access_group& group) {
    const shape address = shapes[getLoadStorePointerOperand(group.members.front().access)];
    return bits_of(group.members.front()) == 16 && address.is_strided &&
           address.stride == 2 * std::int64_t{group.length};
  };
  std::vector<access_group> groups;
  for (BasicBlock& block : region) {
    const auto found = find_access_groups(block, is_apart);
    if (count_if(found, fills_rows_with_shorts) < 2 ||
        none_of(found, [&](const access_group& each) {
          return fills_rows_with_shorts(each) && isa<StoreInst>(each.members.front().access);
        })) {
      append_range(groups, found);
    }
  }
  for_each(groups, join);
}

} // namespace kiln::jit::cpu
