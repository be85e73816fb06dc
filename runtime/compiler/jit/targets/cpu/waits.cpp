// Takes a loop for a wait if its end depends on what another work-item writes, unless it is one of
// the kinds that always end by themselves.
#include "jit/targets/cpu/waits.hpp"

#include "jit/targets/cpu/item_function.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// A pause costs a pass over the group. Searches that only look like waits seldom run this long.
constexpr unsigned spins_between_pauses = 256;

const Value* address_of(const Instruction& access) {
  return access.getOperand(isa<StoreInst>(access) ? 1 : 0);
}

/// Whether work-items can talk to each other through this instruction.
bool is_signal(const Instruction& instruction) {
  return (instruction.isAtomic() || instruction.isVolatile()) &&
         (isa<FenceInst>(instruction) ||
          !isa<AllocaInst>(getUnderlyingObject(address_of(instruction))));
}

class loop_analysis {
public:
  loop_analysis(const Loop& loop, const DominatorTree& dominators)
      : loop_(loop), dominators_(dominators) {}

  /// `senders` are the kernel's signals, other than loads.
  bool may_wait(ArrayRef<const Instruction*> senders) {
    const auto in_every_iteration = [&](const Instruction& each) {
      const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&each);
      return (collective_of(each) == collective::barrier && always_runs(each.getParent())) ||
             (exchange != nullptr && is_retried(*exchange));
    };
    if (any_of(loop_.blocks(), [&](auto* block) { return any_of(*block, in_every_iteration); })) {
      return false;
    }
    find_what_decides_the_end();
    // A search for a free place, as in a hash table, which nothing outside the loop gives back.
    const bool is_sole_sender = all_of(senders, [&](auto* each) { return loop_.contains(each); });
    return any_of(deciding_, [&](const Instruction* each) {
      return is_signal(*each) && (!is_sole_sender || loop_.isLoopInvariant(address_of(*each)));
    });
  }

private:
  bool always_runs(const BasicBlock* block) const {
    return dominators_.dominates(block, loop_.getLoopLatch());
  }

  /// The value that a variable of the loop has from the second iteration on.
  const Value* carried(const Value* value) const {
    const auto* phi = dyn_cast<PHINode>(value);
    return phi != nullptr && phi->getParent() == loop_.getHeader()
               ? phi->getIncomingValueForBlock(loop_.getLoopLatch())
               : value;
  }

  /// Whether each iteration expects what the last one saw, and the loop ends when it is right. The
  /// exchange then fails only because another has succeeded.
  bool is_retried(const AtomicCmpXchgInst& exchange) const {
    const auto without_casts = [](const Value* value) {
      return isa<BitCastInst, IntToPtrInst, PtrToIntInst>(value) ? cast<User>(value)->getOperand(0)
                                                                 : value;
    };
    const Value* expected = without_casts(carried(without_casts(exchange.getCompareOperand())));
    const auto* load = dyn_cast<LoadInst>(expected);
    const bool is_fresh = load != nullptr
                              ? loop_.contains(load) && is_signal(*load) &&
                                    load->getPointerOperand() == exchange.getPointerOperand()
                              : match(expected, m_ExtractValue<0>(m_Specific(&exchange)));
    return is_fresh && loop_.isLoopInvariant(exchange.getPointerOperand()) &&
           any_of(exchange.users(), [&](const User* success) {
             return match(success, m_ExtractValue<1>(m_Value())) && ends_loop(*success);
           });
  }

  bool ends_loop(const Value& truth) const {
    return any_of(loop_.blocks(), [&](const BasicBlock* block) {
      const auto* branch = cast<BranchInst>(block->getTerminator());
      if (!branch->isConditional() || !always_runs(block)) {
        return false;
      }
      const auto taken = isImpliedCondition(&truth, branch->getCondition(), block->getDataLayout());
      return taken && !loop_.contains(branch->getSuccessor(*taken ? 0 : 1));
    });
  }

  /// The atomic addition or subtraction with whose result `value` grows, or null.
  const AtomicRMWInst* counter_behind(const Value* value) const {
    constexpr unsigned most_steps = 8;
    for (unsigned step = 0; step < most_steps && !loop_.isLoopInvariant(value); ++step) {
      const auto& instruction = *cast<Instruction>(value);
      if (const auto* counter = dyn_cast<AtomicRMWInst>(value)) {
        return match(counter->getValOperand(), m_StrictlyPositive()) ? counter : nullptr;
      }
      const auto changes = [&](const Value* each) { return !loop_.isLoopInvariant(each); };
      const bool keeps_order = isa<PHINode, SExtInst, ZExtInst>(value) ||
                               match(value, m_Add(m_Value(), m_Value())) ||
                               match(value, m_Mul(m_Value(), m_StrictlyPositive())) ||
                               match(value, m_Shl(m_Value(), m_Constant())) ||
                               collective_of(instruction) == collective::shuffle;
      if (!keeps_order || count_if(instruction.operand_values(), changes) != 1) {
        break;
      }
      value = *find_if(instruction.operand_values(), changes);
    }
    return nullptr;
  }

  /// Whether the branch leaves when a counter that the loop itself advances has passed a limit, as
  /// in a queue of work.
  bool counts_to_limit(const BranchInst& exit) const {
    const auto* compare = dyn_cast<ICmpInst>(exit.getCondition());
    if (compare == nullptr) {
      return false;
    }
    auto stays = loop_.contains(exit.getSuccessor(0)) ? compare->getPredicate()
                                                      : compare->getInversePredicate();
    const unsigned side = loop_.isLoopInvariant(compare->getOperand(0)) ? 1 : 0;
    stays = side == 0 ? stays : CmpInst::getSwappedPredicate(stays);
    const AtomicRMWInst* counter = counter_behind(compare->getOperand(side));
    if (counter == nullptr || !loop_.isLoopInvariant(compare->getOperand(1 - side))) {
      return false;
    }
    return counter->getOperation() == AtomicRMWInst::Add
               ? ICmpInst::isLT(stays) || ICmpInst::isLE(stays)
               : counter->getOperation() == AtomicRMWInst::Sub &&
                     (ICmpInst::isGT(stays) || ICmpInst::isGE(stays));
  }

  void add(const Value* value) {
    if (!loop_.isLoopInvariant(value)) {
      deciding_.insert(cast<Instruction>(value));
    }
  }

  /// Adds the branches on the ways from `first` to `last`, which it dominates.
  void add_branches(const BasicBlock* first, const BasicBlock* last) {
    SmallSetVector<const BasicBlock*, 8> between(pred_begin(last), pred_end(last));
    for (unsigned i = 0; i < between.size(); ++i) {
      add(between[i]->getTerminator());
      if (between[i] != first) {
        between.insert(pred_begin(between[i]), pred_end(between[i]));
      }
    }
  }

  /// Adds `instruction`, and what decides whether it runs.
  void add_with_conditions(const Instruction& instruction) {
    add(&instruction);
    if (!always_runs(instruction.getParent())) {
      add_branches(loop_.getHeader(), instruction.getParent());
    }
  }

  void find_what_decides_the_end() {
    DenseMap<const Value*, SmallVector<const Instruction*, 2>> stores;
    for (const BasicBlock* block : loop_.blocks()) {
      const auto& branch = *cast<BranchInst>(block->getTerminator());
      if (loop_.isLoopExiting(block) && !counts_to_limit(branch)) {
        add_with_conditions(branch);
      }
      for (const Instruction& store : make_filter_range(*block, IsaPred<StoreInst>)) {
        stores[getUnderlyingObject(address_of(store))].push_back(&store);
      }
    }
    for (unsigned i = 0; i < deciding_.size(); ++i) {
      const Instruction& instruction = *deciding_[i];
      for_each(instruction.operand_values(), [&](const Value* each) { add(each); });
      const BasicBlock* block = instruction.getParent();
      if (isa<PHINode>(instruction) && block != loop_.getHeader()) {
        add_branches(dominators_[block]->getIDom()->getBlock(), block);
      } else if (isa<LoadInst>(instruction)) {
        for (const Instruction* store :
             std::exchange(stores[getUnderlyingObject(address_of(instruction))], {})) {
          add_with_conditions(*store);
        }
      }
    }
  }

  const Loop& loop_;
  const DominatorTree& dominators_;
  SmallSetVector<const Instruction*, 32> deciding_;
};

struct waiting_loop {
  BasicBlock* header;
  BasicBlock* preheader;
};

SmallVector<waiting_loop> find_waits(Function& kernel) {
  SmallVector<const Instruction*> senders;
  for (const Instruction& instruction : instructions(kernel)) {
    if (is_signal(instruction) && !isa<LoadInst>(instruction)) {
      senders.push_back(&instruction);
    }
  }
  SmallVector<waiting_loop> waits;
  if (senders.empty()) {
    return waits;
  }
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (loop_analysis(*loop, dominators).may_wait(senders)) {
      waits.push_back({loop->getHeader(), loop->getLoopPreheader()});
    }
  }
  return waits;
}

/// The header becomes that of an outer loop, which pauses and then spins for a while.
void add_pause(const waiting_loop& wait) {
  BasicBlock* outer = wait.header;
  BasicBlock* inner = outer->splitBasicBlock(outer->getFirstNonPHIIt(), "spin");
  BasicBlock* latch =
      *find_if(predecessors(outer), [&](auto* from) { return from != wait.preheader; });
  auto* spun = BasicBlock::Create(outer->getContext(), "spun", outer->getParent());
  latch->getTerminator()->replaceSuccessorWith(outer, spun);
  outer->replacePhiUsesWith(latch, spun);

  IRBuilder<> builder(inner, inner->begin());
  SmallVector<PHINode*> copies;
  for (PHINode& phi : outer->phis()) {
    phi.replaceAllUsesWith(copies.emplace_back(builder.CreatePHI(phi.getType(), 2)));
  }
  for (auto [phi, copy] : zip(outer->phis(), copies)) {
    copy->addIncoming(&phi, outer);
    copy->addIncoming(phi.getIncomingValueForBlock(spun), spun);
  }
  PHINode* left = builder.CreatePHI(builder.getInt32Ty(), 2, "spins");
  builder.SetInsertPoint(spun);
  Value* fewer = builder.CreateSub(left, builder.getInt32(1));
  builder.CreateCondBr(builder.CreateIsNotNull(fewer), inner, outer);
  left->addIncoming(builder.getInt32(spins_between_pauses), outer);
  left->addIncoming(fewer, spun);

  builder.SetInsertPoint(outer->getTerminator());
  builder.CreateCall(declare_pause(*outer->getModule()));
}

} // namespace

bool may_wait(Function& kernel) { return !find_waits(kernel).empty(); }

bool pause_in_waits(Function& kernel) {
  const auto waits = find_waits(kernel);
  // Inner loops come first, while their preheaders are still whole.
  for_each(reverse(waits), add_pause);
  return !waits.empty();
}

} // namespace kiln::jit::cpu
