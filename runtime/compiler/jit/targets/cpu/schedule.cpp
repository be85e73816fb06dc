// Orders blocks, and follows the sets of waiting lanes through them.
#include "jit/targets/cpu/schedule.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

constexpr StringLiteral every_lane_name = "kiln.every_lane";
constexpr StringLiteral first_lane_name = "kiln.first_lane";

/// One for each width of integer.
FunctionCallee declare_question(Module& module, StringRef name, Type* type) {
  FunctionCallee callee = module.getOrInsertFunction(
      (name + ".i" + Twine(type->getIntegerBitWidth())).str(), type, type);
  cast<Function>(callee.getCallee())->setDoesNotAccessMemory();
  return callee;
}

bool asks(const Value* value, StringRef name) {
  const auto* call = dyn_cast<CallInst>(value);
  return call != nullptr && call->getCalledOperand()->getName().starts_with(name);
}

} // namespace

FunctionCallee declare_every_lane(Module& module) {
  return declare_question(module, every_lane_name, Type::getInt1Ty(module.getContext()));
}

bool is_every_lane_call(const Value* value) { return asks(value, every_lane_name); }

FunctionCallee declare_first_lane(Module& module, Type* type) {
  return declare_question(module, first_lane_name, type);
}

bool is_first_lane_call(const Value* value) { return asks(value, first_lane_name); }

bool is_rare(const BasicBlock& block) {
  // Between the weights of an ordinary branch and those of `[[unlikely]]`, which are 2000 to 1.
  constexpr std::uint64_t odds = 256;
  const BasicBlock* only = block.getSinglePredecessor();
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  if (only == nullptr || only->getTerminator()->getNumSuccessors() != 2 ||
      !extractBranchWeights(*only->getTerminator(), first, second)) {
    return false;
  }
  return only->getTerminator()->getSuccessor(0) == &block ? first * odds < second
                                                          : second * odds < first;
}

schedule::schedule(Function& function) : dominators_(function), loops_(dominators_) {
  // In this tree, what follows a loop hangs from the loop's preheader, after the header.
  DenseMap<BasicBlock*, std::vector<BasicBlock*>> below;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    if (const DomTreeNode* dominator = dominators_[block]->getIDom()) {
      BasicBlock* parent = dominator->getBlock();
      for (Loop* loop = loops_.getLoopFor(parent); loop != nullptr && !loop->contains(block);
           loop = loop->getParentLoop()) {
        parent = loop->getLoopPreheader();
      }
      below[parent].push_back(block);
    }
  }
  add_subtree(&function.getEntryBlock(), below);
  update();
}

void schedule::add_subtree(BasicBlock* block,
                           const DenseMap<BasicBlock*, std::vector<BasicBlock*>>& below) {
  const unsigned index = indices_[block] = nodes_.size();
  Loop* loop = loops_.getLoopFor(block);
  nodes_.push_back({block, loop});
  if (const auto children = below.find(block); children != below.end()) {
    for (BasicBlock* child : children->second) {
      add_subtree(child, below);
      nodes_[index_of(child)].anchor = index;
    }
  }
  if (loops_.isLoopHeader(block)) {
    ends_[loop] = nodes_.size();
    nodes_.push_back({nullptr, loop, index});
  }
}

bool schedule::add_divergent_branch(const BasicBlock* block) {
  return branches_.insert(block).second;
}

void schedule::update() {
  while (!propagate()) {
  }
  for (unsigned index = 0; index < nodes_.size(); ++index) {
    nodes_[index].mask_owner = find_mask_owner(index);
  }
}

unsigned schedule::target(unsigned from, const BasicBlock* successor) const {
  const unsigned index = index_of(successor);
  return index <= from && is_divergent(nodes_[index].loop) ? end_of(nodes_[index].loop) : index;
}

unsigned schedule::next(unsigned from, ArrayRef<unsigned> targets) const {
  const std::set<unsigned>& waiting = nodes_[from].waiting;
  unsigned first = waiting.empty() ? none : *waiting.begin();
  for (const unsigned index : targets) {
    first = std::min(first, index);
  }
  return first;
}

void schedule::leave(unsigned from, ArrayRef<unsigned> targets) {
  const unsigned following = next(from, targets);
  if (following == none || following <= from) {
    return;
  }
  const auto defer = [&](unsigned index) {
    if (index != following) {
      nodes_[following].waiting.insert(index);
      nodes_[index].is_deferred = true;
    }
  };
  for_each(nodes_[from].waiting, defer);
  for_each(targets, defer);
}

bool schedule::has_lanes_waiting_in(unsigned index, const Loop* loop) const {
  const std::set<unsigned>& waiting = nodes_[index].waiting;
  return !waiting.empty() && (loop == nullptr || *waiting.begin() <= end_of(loop));
}

/// False if it found a loop to be divergent, which changes what waits where.
bool schedule::propagate() {
  for (node& each : nodes_) {
    each.waiting.clear();
    each.is_deferred = each.is_merge = false;
  }
  const unsigned known_loops = divergent_loops_.size();
  for (unsigned index = 0; index < nodes_.size(); ++index) {
    node& current = nodes_[index];
    if (current.block == nullptr) {
      leave(index, {});
      continue;
    }
    if (loops_.isLoopHeader(current.block) && is_divergent(current.loop)) {
      current.waiting.insert(end_of(current.loop));
      nodes_[end_of(current.loop)].is_deferred = true;
    }
    SmallVector<unsigned, 2> targets;
    for (BasicBlock* successor : successors(current.block)) {
      node& reached = nodes_[targets.emplace_back(target(index, successor))];
      reached.is_merge |= current.waiting.contains(targets.back());
      for (Loop* loop = current.loop; loop != nullptr && !loop->contains(successor);
           loop = loop->getParentLoop()) {
        if (is_divergent(current.block) || has_lanes_waiting_in(index, loop)) {
          divergent_loops_.insert(loop);
          reached.is_merge = true;
        }
      }
    }
    if (is_divergent(current.block)) {
      leave(index, targets);
    } else {
      for (const unsigned each : targets) {
        leave(index, each);
      }
    }
    // The block is skipped if it has no lanes.
    leave(index, {});
  }
  return divergent_loops_.size() == known_loops;
}

bool schedule::receives_all_lanes_of_anchor(unsigned index) const {
  const unsigned anchor = nodes_[index].anchor;
  for (unsigned between = anchor; between < index; ++between) {
    const BasicBlock* block = nodes_[between].block;
    if (block != nullptr && (succ_empty(block) || any_of(successors(block), [&](auto* successor) {
                               return index_of(successor) <= anchor || index_of(successor) > index;
                             }))) {
      return false;
    }
  }
  return true;
}

unsigned schedule::find_mask_owner(unsigned index) const {
  const node& current = nodes_[index];
  if (index == 0 || current.block == nullptr) {
    return index;
  }
  if (loops_.isLoopHeader(current.block)) {
    return is_divergent(current.loop) ? index : nodes_[current.anchor].mask_owner;
  }
  if (const BasicBlock* only = current.block->getSinglePredecessor()) {
    const auto* branch = cast<BranchInst>(only->getTerminator());
    if (branch->isConditional() && is_every_lane_call(branch->getCondition()) &&
        branch->getSuccessor(0) == current.block) {
      return 0;
    }
  }
  if (!has_lanes_waiting_in(index, current.loop)) {
    return current.loop == nullptr ? 0 : node_of(current.loop->getHeader()).mask_owner;
  }
  const unsigned owner = nodes_[current.anchor].mask_owner;
  const auto passes_all_lanes = [&](const BasicBlock* block) {
    return !is_divergent(block) && node_of(block).mask_owner == owner;
  };
  const bool is_entered_together =
      !current.is_deferred && all_of(predecessors(current.block), passes_all_lanes);
  return is_entered_together || receives_all_lanes_of_anchor(index) ? owner : index;
}

} // namespace kiln::jit::cpu
