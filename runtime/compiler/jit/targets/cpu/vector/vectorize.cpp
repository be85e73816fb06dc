// Emits the schedule's nodes in order, with masks and phis held in variables.
#include "jit/targets/cpu/vector/vectorize.hpp"

#include "base/assert.hpp"
#include "jit/targets/cpu/vector/arithmetic.hpp"
#include "jit/targets/cpu/vector/atomics.hpp"
#include "jit/targets/cpu/vector/grouped_access.hpp"
#include "jit/targets/cpu/vector/guards.hpp"
#include "jit/targets/cpu/vector/loads.hpp"
#include "jit/targets/cpu/vector/replicate.hpp"
#include "jit/targets/cpu/vector/stores.hpp"
#include "jit/targets/cpu/vector/strided.hpp"
#include "jit/targets/cpu/vector/sub_groups.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

struct node_state {
  BasicBlock* start = nullptr;
  AllocaInst* arrived = nullptr; ///< The mask, while it is being collected.
  Value* mask = nullptr;
  bool has_lanes = false; ///< The mask is known not to be empty.
  SmallVector<unsigned, 2> anchored;
};

class flow_writer : vector_writer {
public:
  flow_writer(lane_values& values, Function& item)
      : vector_writer(values), schedule_(shapes_.schedule()), unit_(vector_unit_of(values.work())),
        stores_(values, unit_, item), states_(schedule_.nodes().size()) {}

  vector_function run() {
    if (lanes_.is_partial) {
      Value* count =
          builder_.CreateTrunc(builder_.argument(item_argument::count), builder_.getInt32Ty());
      states_[0].mask = builder_.CreateICmpSLT(builder_.steps(count->getType(), 1),
                                               builder_.splat(count, lanes_.width));
    }
    declare_variables();
    finished_ = builder_.new_block("finished");
    declined_ = builder_.new_block("declined");
    ReturnInst::Create(builder_.getContext(), builder_.getTrue(), finished_);
    ReturnInst::Create(builder_.getContext(), builder_.getFalse(), declined_);
    builder_.CreateBr(start_of(0));

    for (const auto [index, node] : enumerate(schedule_.nodes())) {
      if (node.block != nullptr) {
        emit_block(index);
      } else if (schedule_.is_divergent(node.loop)) {
        emit_loop_end(index);
      }
    }
    removeUnreachableBlocks(builder_.output());
    DominatorTree dominators(builder_.output());
    PromoteMemToReg(variables_, dominators);
    return {&builder_.output(), shapes_.declines(), stores_.has_nontemporal_stores()};
  }

private:
  BasicBlock* start_of(unsigned index) {
    if (index == schedule::none) {
      return finished_;
    }
    if (states_[index].start == nullptr) {
      const BasicBlock* original = schedule_.nodes()[index].block;
      states_[index].start =
          builder_.new_block(original != nullptr ? original->getName() : "repeat");
    }
    return states_[index].start;
  }

  AllocaInst* new_variable(Type* type) {
    BasicBlock& entry = builder_.output().getEntryBlock();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }

  void declare_variables() {
    const auto declare = [&](Type* type) { return variables_.emplace_back(new_variable(type)); };
    for (const auto [index, node] : enumerate(schedule_.nodes())) {
      if (index != 0 && node.mask_owner == index) {
        states_[index].arrived = declare(builder_.wide_type(builder_.getInt1Ty()));
      }
      if (node.is_deferred) {
        states_[node.anchor].anchored.push_back(index);
      }
      if (node.block == nullptr) {
        continue;
      }
      for (const PHINode& phi : node.block->phis()) {
        const shape form = shapes_[&phi];
        for (unsigned row = 0; row < (form.is_strided && !form.same_rows ? lanes_.rows : 1);
             ++row) {
          phis_[&phi].push_back(
              declare(form.is_strided ? phi.getType() : builder_.wide_type(phi.getType())));
        }
      }
    }
  }

  void clear_variables(unsigned index) {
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

  /// If lanes reach a merge with one value on several edges, and the anchor has that value already,
  /// the variable starts with it and those edges need no blend.
  Value* usual_value(const PHINode& phi) const {
    const schedule::node& node = schedule_.node_of(phi.getParent());
    if (!node.is_merge || !node.is_deferred) {
      return nullptr;
    }
    const BasicBlock* anchor = schedule_.nodes()[node.anchor].block;
    SmallDenseMap<Value*, unsigned> counts;
    Value* usual = nullptr;
    unsigned most = 1;
    for (Value* each : phi.incoming_values()) {
      const auto* made = dyn_cast<Instruction>(each);
      if (!isa<UndefValue>(each) && ++counts[each] > most &&
          (made == nullptr || schedule_.dominators().dominates(made->getParent(), anchor))) {
        usual = each;
        most = counts[each];
      }
    }
    return usual;
  }

  void store_usual_values(unsigned anchor) {
    for (const unsigned later : states_[anchor].anchored) {
      if (const BasicBlock* block = schedule_.nodes()[later].block) {
        for (const PHINode& phi : block->phis()) {
          if (Value* usual = usual_value(phi)) {
            builder_.CreateStore(values_.vector(usual), phis_[&phi].front());
            usual_values_[&phi] = usual;
          }
        }
      }
    }
  }

  bool is_known_to_have_lanes(unsigned index) const {
    const auto& nodes = schedule_.nodes();
    if (nodes[index].mask_owner == 0 || schedule_.loops().isLoopHeader(nodes[index].block)) {
      return true;
    }
    for (unsigned above = nodes[index].anchor; above != schedule::none;
         above = nodes[above].anchor) {
      if (nodes[above].mask_owner == nodes[index].mask_owner && states_[above].has_lanes) {
        return true;
      }
    }
    return false;
  }

  /// Whether running the block with no lane would be wrong, or cost more than testing for that.
  bool needs_lanes(const BasicBlock& block) const {
    // A test and a branch that is sometimes mispredicted take about as long as this many
    // instructions.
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

  void enter_block(unsigned index) {
    const schedule::node& node = schedule_.nodes()[index];
    node_state& state = states_[index];
    start_of(index)->moveAfter(&builder_.output().back());
    builder_.SetInsertPoint(state.start);
    builder_.SetCurrentDebugLocation(node.block->getFirstNonPHI()->getDebugLoc());
    values_.forget_nearby_vectors();
    builder_.mask = state.mask =
        state.arrived != nullptr
            ? builder_.CreateLoad(state.arrived->getAllocatedType(), state.arrived)
            : states_[node.mask_owner].mask;
    for (const PHINode& phi : node.block->phis()) {
      value_list values;
      for (AllocaInst* variable : phis_[&phi]) {
        values.push_back(
            builder_.CreateLoad(variable->getAllocatedType(), variable, phi.getName()));
      }
      if (shapes_[&phi].is_strided) {
        values_.set_bases(&phi, values);
      } else {
        values_.set_vector(&phi, values.front());
      }
    }
    for (const unsigned later : state.anchored) {
      clear_variables(later);
    }

    state.has_lanes = is_known_to_have_lanes(index);
    if (!state.has_lanes && needs_lanes(*node.block)) {
      BasicBlock* active = builder_.new_block(node.block->getName() + ".active");
      builder_.CreateCondBr(
          builder_.CreateOrReduce(builder_.mask), active, start_of(schedule_.next(index, {})),
          is_rare(*node.block) ? MDBuilder(builder_.getContext()).createUnlikelyBranchWeights()
                               : nullptr);
      builder_.SetInsertPoint(active);
      state.has_lanes = true;
    }
  }

  void emit_block(unsigned index) {
    enter_block(index);
    BasicBlock& block = *schedule_.nodes()[index].block;
    group_writer groups(values_, unit_, block);
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
      builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (instruction.isTerminator()) {
        emit_terminator(index);
      } else if (!groups.emit(instruction)) {
        emit(instruction);
      }
    }
  }

  /// Hands the instruction to the part that knows its kind.
  void emit(Instruction& instruction) {
    const auto is_uniform = [&](const Value* each) { return shapes_[each].is_uniform(); };
    if (collective_of(instruction) != collective::none) {
      emit_collective(values_, cast<CallInst>(instruction));
    } else if (is_every_lane_call(&instruction)) {
      values_.set_bases(&instruction, {test_every_lane(values_, instruction.getOperand(0))});
    } else if (is_first_lane_call(&instruction)) {
      KILN_ASSERT(shapes_[instruction.getOperand(0)].is_exact());
      values_.set_bases(&instruction, {values_.scalar(instruction.getOperand(0))});
    } else if (!instruction.getType()->isVoidTy()) {
      if (shapes_[&instruction].is_strided) {
        emit_strided(values_, instruction, declined_);
      } else {
        values_.set_vector(&instruction, emit_varying(instruction));
      }
    } else if (all_of(instruction.operand_values(), is_uniform)) {
      // Stores, copies and fences give the same result however often they are repeated.
      emit_once(values_, instruction);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      stores_.widen_store(*store);
    } else {
      replicate(values_, instruction);
    }
  }

  Value* emit_varying(Instruction& instruction) {
    if (!isa<LoadInst, AtomicRMWInst>(instruction) || !has_lane_types(instruction)) {
      return widen(values_, instruction);
    }
    auto* load = dyn_cast<LoadInst>(&instruction);
    return load != nullptr ? widen_load(values_, unit_, *load)
                           : widen_atomic(values_, cast<AtomicRMWInst>(instruction));
  }

  void send_lanes(unsigned from, BasicBlock* successor, Value* mask) {
    const unsigned target = schedule_.target(from, successor);
    const bool merges =
        schedule_.nodes()[target].is_merge && target == schedule_.index_of(successor);
    if (AllocaInst* arrived = states_[target].arrived) {
      Value* all = builder_.explicit_mask(mask);
      if (merges) {
        all = builder_.CreateOr(builder_.CreateLoad(all->getType(), arrived), all);
      }
      builder_.CreateStore(all, arrived);
    }
    for (PHINode& phi : successor->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(schedule_.nodes()[from].block);
      if (merges && (isa<UndefValue>(incoming) || incoming == usual_values_.lookup(&phi))) {
        continue;
      }
      for (const auto [row, variable] : enumerate(phis_[&phi])) {
        Value* value =
            shapes_[&phi].is_strided ? values_.scalar(incoming, row) : values_.vector(incoming);
        if (merges) {
          value = builder_.blend(mask, value, builder_.CreateLoad(value->getType(), variable));
        }
        builder_.CreateStore(value, variable);
      }
    }
  }

  void emit_terminator(unsigned index) {
    BasicBlock* block = schedule_.nodes()[index].block;
    store_usual_values(index);
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch == nullptr || branch->isUnconditional() || schedule_.is_divergent(block)) {
      SmallVector<unsigned, 2> targets;
      for (BasicBlock* successor : successors(block)) {
        Value* mask = builder_.mask;
        if (branch->isConditional()) {
          Value* taken = values_.vector(branch->getCondition());
          taken = targets.empty() ? taken : builder_.CreateNot(taken);
          // An inactive lane's condition may be poison.
          mask = builder_.mask != nullptr ? builder_.CreateLogicalAnd(builder_.mask, taken) : taken;
        }
        send_lanes(index, successor, mask);
        targets.push_back(schedule_.target(index, successor));
      }
      builder_.CreateBr(start_of(schedule_.next(index, targets)));
      return;
    }
    BranchInst* copy = builder_.CreateCondBr(values_.scalar(branch->getCondition()),
                                             builder_.new_block("edge"), builder_.new_block("edge"),
                                             branch->getMetadata(LLVMContext::MD_prof));
    for (const unsigned side : {0, 1}) {
      builder_.SetInsertPoint(copy->getSuccessor(side));
      values_.forget_nearby_vectors();
      BasicBlock* successor = branch->getSuccessor(side);
      send_lanes(index, successor, builder_.mask);
      builder_.CreateBr(start_of(schedule_.next(index, schedule_.target(index, successor))));
    }
  }

  void emit_loop_end(unsigned index) {
    const unsigned header = schedule_.nodes()[index].anchor;
    start_of(index)->moveAfter(&builder_.output().back());
    builder_.SetInsertPoint(start_of(index));
    AllocaInst* arrived = states_[index].arrived;
    Value* staying = builder_.CreateLoad(arrived->getAllocatedType(), arrived);
    builder_.CreateStore(staying, states_[header].arrived);
    builder_.CreateCondBr(builder_.CreateOrReduce(staying), start_of(header),
                          start_of(schedule_.next(index, {})));
  }

  const schedule& schedule_;
  const vector_unit unit_;
  store_writer stores_;
  std::vector<node_state> states_;
  SmallVector<AllocaInst*> variables_;
  DenseMap<const PHINode*, SmallVector<AllocaInst*, 1>> phis_;
  DenseMap<const PHINode*, Value*> usual_values_;
  BasicBlock* finished_ = nullptr;
  BasicBlock* declined_ = nullptr;
};

} // namespace

vector_function vectorize(compilation& work, Function& item, const bundle& lanes) {
  const shape_analysis shapes(item, lanes);
  lane_builder builder(create_sibling(item, Type::getInt1Ty(work.context), "bundle"), lanes);
  lane_values values(work, builder, item, shapes);
  return flow_writer(values, item).run();
}

} // namespace kiln::jit::cpu
