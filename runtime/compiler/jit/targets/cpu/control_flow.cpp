// Emits the schedule's nodes in order, with masks and phis held in variables.
#include "jit/targets/cpu/vectorizer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

bool is_rare(const BasicBlock& block) {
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

} // namespace

vectorizer::vectorizer(compilation& work, Function& item, const bundle& lanes)
    : work_(work), layout_(item.getDataLayout()), unit_(vector_unit_of(work)), lanes_(lanes),
      item_(item), output_(create_sibling(item, Type::getInt1Ty(work.context), "bundle")),
      shapes_(item, lanes), schedule_(shapes_.schedule()),
      builder_(work.context, InstSimplifyFolder(layout_)), states_(schedule_.nodes().size()) {}

Function& vectorizer::run() {
  builder_.SetInsertPoint(new_block("entry"));
  bind_arguments();
  declare_variables();
  find_streams();
  finished_ = new_block("finished");
  declined_ = new_block("declined");
  ReturnInst::Create(work_.context, builder_.getTrue(), finished_);
  ReturnInst::Create(work_.context, builder_.getFalse(), declined_);
  builder_.CreateBr(start_of(0));

  for (const auto [index, node] : enumerate(schedule_.nodes())) {
    if (node.block != nullptr) {
      emit_block(index);
    } else if (schedule_.is_divergent(node.loop)) {
      emit_loop_end(index);
    }
  }
  removeUnreachableBlocks(output_);
  DominatorTree dominators(output_);
  PromoteMemToReg(variables_, dominators);
  return output_;
}

BasicBlock* vectorizer::new_block(const Twine& name) {
  return BasicBlock::Create(work_.context, name, &output_);
}

BasicBlock* vectorizer::start_of(unsigned index) {
  if (index == schedule::none) {
    return finished_;
  }
  if (states_[index].start == nullptr) {
    const BasicBlock* original = schedule_.nodes()[index].block;
    states_[index].start = new_block(original != nullptr ? original->getName() : "repeat");
  }
  return states_[index].start;
}

AllocaInst* vectorizer::new_variable(Type* type) {
  BasicBlock& entry = output_.getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

void vectorizer::declare_variables() {
  const auto declare = [&](Type* type) { return variables_.emplace_back(new_variable(type)); };
  for (const auto [index, node] : enumerate(schedule_.nodes())) {
    if (index != 0 && node.mask_owner == index) {
      states_[index].arrived = declare(wide_type(builder_.getInt1Ty()));
    }
    if (node.is_deferred) {
      states_[node.anchor].anchored.push_back(index);
    }
    if (node.block == nullptr) {
      continue;
    }
    for (const PHINode& phi : node.block->phis()) {
      const shape form = shapes_[&phi];
      for (unsigned row = 0; row < (form.is_strided && !form.same_rows ? lanes_.rows : 1); ++row) {
        phis_[&phi].push_back(declare(form.is_strided ? phi.getType() : wide_type(phi.getType())));
      }
    }
  }
}

void vectorizer::clear_variables(unsigned index) {
  if (AllocaInst* arrived = states_[index].arrived) {
    builder_.CreateStore(Constant::getNullValue(arrived->getAllocatedType()), arrived);
  }
  if (const BasicBlock* block = schedule_.nodes()[index].block) {
    for (const PHINode& phi : block->phis()) {
      for (AllocaInst* variable : phis_[&phi]) {
        builder_.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
      }
    }
  }
}

bool vectorizer::is_known_to_have_lanes(unsigned index) const {
  const auto& nodes = schedule_.nodes();
  if (nodes[index].mask_owner == 0 || schedule_.loops().isLoopHeader(nodes[index].block)) {
    return true;
  }
  for (unsigned above = nodes[index].anchor; above != schedule::none; above = nodes[above].anchor) {
    if (nodes[above].mask_owner == nodes[index].mask_owner && states_[above].has_lanes) {
      return true;
    }
  }
  return false;
}

/// Whether running the block with no lane would be wrong, or cost more than testing for that.
bool vectorizer::needs_lanes(const BasicBlock& block) const {
  constexpr unsigned most_unskipped = 12;
  const Instruction* terminator = block.getTerminator();
  if (terminator->getNumSuccessors() > 1 && !schedule_.is_divergent(&block)) {
    return true;
  }
  const auto enters_loop = [&](const BasicBlock* next) {
    return schedule_.loops().isLoopHeader(next) &&
           schedule_.index_of(next) > schedule_.index_of(&block);
  };
  unsigned count = 0;
  for (const Instruction& instruction :
       make_range(block.getFirstNonPHIIt(), terminator->getIterator())) {
    if (instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction) ||
        shapes_.is_speculated(instruction) || ++count > most_unskipped) {
      return true;
    }
  }
  return any_of(successors(&block), enters_loop);
}

void vectorizer::enter_block(unsigned index) {
  const schedule::node& node = schedule_.nodes()[index];
  node_state& state = states_[index];
  start_of(index)->moveAfter(&output_.back());
  builder_.SetInsertPoint(state.start);
  builder_.SetCurrentDebugLocation(node.block->getFirstNonPHI()->getDebugLoc());
  nearby_vectors_.clear();
  mask_ = state.mask = state.arrived != nullptr
                           ? builder_.CreateLoad(state.arrived->getAllocatedType(), state.arrived)
                           : states_[node.mask_owner].mask;
  for (const PHINode& phi : node.block->phis()) {
    value_list values;
    for (AllocaInst* variable : phis_[&phi]) {
      values.push_back(builder_.CreateLoad(variable->getAllocatedType(), variable, phi.getName()));
    }
    if (shapes_[&phi].is_strided) {
      bases_[&phi] = values;
    } else {
      vectors_[&phi] = values.front();
    }
  }
  for (const unsigned later : state.anchored) {
    clear_variables(later);
  }

  state.has_lanes = is_known_to_have_lanes(index);
  if (!state.has_lanes && needs_lanes(*node.block)) {
    BasicBlock* active = new_block(node.block->getName() + ".active");
    builder_.CreateCondBr(
        builder_.CreateOrReduce(mask_), active, start_of(schedule_.next(index, {})),
        is_rare(*node.block) ? MDBuilder(work_.context).createUnlikelyBranchWeights() : nullptr);
    builder_.SetInsertPoint(active);
    state.has_lanes = true;
  }
}

void vectorizer::emit_block(unsigned index) {
  enter_block(index);
  BasicBlock& block = *schedule_.nodes()[index].block;
  find_groups(block);
  for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
    if (instruction.isTerminator()) {
      emit_terminator(index);
    } else {
      emit(instruction);
    }
  }
}

void vectorizer::send_lanes(unsigned from, BasicBlock* successor, Value* mask) {
  const unsigned target = schedule_.target(from, successor);
  const bool merges = schedule_.nodes()[target].is_merge && target == schedule_.index_of(successor);
  if (AllocaInst* arrived = states_[target].arrived) {
    Value* all = explicit_mask(mask);
    if (merges) {
      all = builder_.CreateOr(builder_.CreateLoad(all->getType(), arrived), all);
    }
    builder_.CreateStore(all, arrived);
  }
  for (PHINode& phi : successor->phis()) {
    Value* incoming = phi.getIncomingValueForBlock(schedule_.nodes()[from].block);
    if (merges && isa<UndefValue>(incoming)) {
      continue;
    }
    for (const auto [row, variable] : enumerate(phis_[&phi])) {
      Value* value = shapes_[&phi].is_strided ? scalar(incoming, row) : vector(incoming);
      if (merges) {
        value = blend(mask, value, builder_.CreateLoad(value->getType(), variable));
      }
      builder_.CreateStore(value, variable);
    }
  }
}

void vectorizer::emit_terminator(unsigned index) {
  BasicBlock* block = schedule_.nodes()[index].block;
  auto* branch = dyn_cast<BranchInst>(block->getTerminator());
  if (branch == nullptr || branch->isUnconditional() || schedule_.is_divergent(block)) {
    SmallVector<unsigned, 2> targets;
    for (BasicBlock* successor : successors(block)) {
      Value* mask = mask_;
      if (branch->isConditional()) {
        Value* taken = vector(branch->getCondition());
        taken = targets.empty() ? taken : builder_.CreateNot(taken);
        // An inactive lane's condition may be poison.
        mask = mask_ != nullptr ? builder_.CreateLogicalAnd(mask_, taken) : taken;
      }
      send_lanes(index, successor, mask);
      targets.push_back(schedule_.target(index, successor));
    }
    builder_.CreateBr(start_of(schedule_.next(index, targets)));
    return;
  }
  BranchInst* copy =
      builder_.CreateCondBr(scalar(branch->getCondition()), new_block("edge"), new_block("edge"),
                            branch->getMetadata(LLVMContext::MD_prof));
  for (const unsigned side : {0, 1}) {
    builder_.SetInsertPoint(copy->getSuccessor(side));
    nearby_vectors_.clear();
    BasicBlock* successor = branch->getSuccessor(side);
    send_lanes(index, successor, mask_);
    builder_.CreateBr(start_of(schedule_.next(index, schedule_.target(index, successor))));
  }
}

void vectorizer::emit_loop_end(unsigned index) {
  const unsigned header = schedule_.nodes()[index].anchor;
  start_of(index)->moveAfter(&output_.back());
  builder_.SetInsertPoint(start_of(index));
  AllocaInst* arrived = states_[index].arrived;
  Value* staying = builder_.CreateLoad(arrived->getAllocatedType(), arrived);
  builder_.CreateStore(staying, states_[header].arrived);
  builder_.CreateCondBr(builder_.CreateOrReduce(staying), start_of(header),
                        start_of(schedule_.next(index, {})));
}

Value* vectorizer::choose(Value* condition, emitter first, emitter second, bool is_first_likely) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) {
    return known->isOne() ? first() : second();
  }
  BranchInst* branch = builder_.CreateCondBr(
      condition, new_block("regular"), new_block("otherwise"),
      is_first_likely ? MDBuilder(work_.context).createBranchWeights(63, 1) : nullptr);
  BasicBlock* after = BasicBlock::Create(work_.context, "after");
  PHINode* result = nullptr;
  const auto outer_vectors = nearby_vectors_;
  for (const unsigned side : {0, 1}) {
    builder_.SetInsertPoint(branch->getSuccessor(side));
    if (Value* value = side == 0 ? first() : second()) {
      result = result != nullptr ? result : PHINode::Create(value->getType(), 2, "", after);
      result->addIncoming(value, builder_.GetInsertBlock());
    }
    builder_.CreateBr(after);
    nearby_vectors_ = outer_vectors;
  }
  after->insertInto(&output_);
  builder_.SetInsertPoint(after);
  return result;
}

} // namespace kiln::jit::cpu
