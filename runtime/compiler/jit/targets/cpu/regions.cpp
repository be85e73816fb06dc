// Carries values across barriers, and copies each region into a function of its own.
#include "jit/targets/cpu/regions.hpp"

#include "jit/targets/cpu/cuts.hpp"
#include "jit/targets/cpu/shapes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

/// The blocks at whose start `value` is live.
SmallPtrSet<BasicBlock*, 16> live_blocks(Instruction& value) {
  SmallVector<BasicBlock*> pending;
  for (const Use& use : value.uses()) {
    auto* phi = dyn_cast<PHINode>(use.getUser());
    pending.push_back(phi != nullptr ? phi->getIncomingBlock(use)
                                     : cast<Instruction>(use.getUser())->getParent());
  }
  SmallPtrSet<BasicBlock*, 16> live;
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (block != value.getParent() && live.insert(block).second) {
      append_range(pending, predecessors(block));
    }
  }
  return live;
}

class cutter {
public:
  cutter(Function& item, private_memory& memory, const cut_list& places)
      : item_(item), memory_(memory), builder_(item.getContext()) {
    for (const cut& each : places.cuts) {
      cuts_.push_back({each});
      graph_.last_after_pause += each.kind < cut_kind::sub_group ? 1 : 0;
      graph_.last_within_group += each.kind < cut_kind::group ? 1 : 0;
    }
  }

  region_graph run(const shape_analysis::block_set& out_of_step, bool at_sub_groups) {
    find_uniform_values(out_of_step, at_sub_groups);
    item_.getEntryBlock().splitBasicBlock(item_.getEntryBlock().begin());
    find_live_values();
    assign_homes();
    for (BasicBlock& block : item_) {
      if (isa<ReturnInst>(block.getTerminator())) {
        set_next_region(block, region_graph::finished);
      }
    }
    for (const auto [index, each] : enumerate(cuts_)) {
      ReplaceInstWithInst(each.suspend->getTerminator(), ReturnInst::Create(item_.getContext()));
      set_next_region(*each.suspend, index + 1);
    }
    extract(*item_.getEntryBlock().getSingleSuccessor(), nullptr);
    for (const crossing& each : cuts_) {
      extract(*each.resume, &each);
    }
    item_.eraseFromParent();
    return graph_;
  }

private:
  /// A cut, and the values that cross it.
  struct crossing : cut {
    SmallVector<Instruction*> live;
    /// The live values that are not recomputed, and those that the others are computed from.
    SmallSetVector<Instruction*, 8> kept;
  };

  /// A region's function while it is being written.
  struct draft {
    region& made;
    const crossing* start;
    /// The item function's arguments, blocks and instructions, to their copies.
    ValueToValueMapTy copies{};
    MapVector<Instruction*, Instruction*> restored;
    SmallVector<std::pair<Instruction*, StoreInst*>> saves;
  };

  /// A member of the saved values, or a position in private memory.
  struct home {
    bool is_uniform;
    std::uint64_t place;
  };

  void find_uniform_values(const shape_analysis::block_set& out_of_step, bool at_sub_groups) {
    const shape_analysis shapes(item_, out_of_step);
    const bool may_part = graph_.last_within_group != 0 || any_of(cuts_, [&](const cut& each) {
                            return shapes.schedule().node_of(each.suspend).mask_owner;
                          });
    if (may_part) {
      graph_.next_regions = memory_.reserve(sizeof(std::uint32_t), Align(sizeof(std::uint32_t)));
    }
    // Sub-groups need not be in the same iteration of a loop when they wait.
    for (Instruction& instruction : instructions(item_)) {
      if (!at_sub_groups && shapes[&instruction].is_uniform()) {
        uniform_.insert(&instruction);
      }
    }
  }

  void find_live_values() {
    DenseMap<const BasicBlock*, crossing*> resumed_at;
    for (crossing& each : cuts_) {
      resumed_at[each.resume] = &each;
    }
    for (Instruction& value : instructions(item_)) {
      for (const BasicBlock* block : live_blocks(value)) {
        if (crossing* crossed = resumed_at.lookup(block)) {
          crossed->live.push_back(&value);
        }
      }
    }
  }

  /// How many instructions compute `value` again from arguments and uniform values. Doing so keeps
  /// its stride known, which loading it would not.
  unsigned recomputation_cost(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr) {
      return 0;
    }
    if (const auto known = costs_.find(instruction); known != costs_.end()) {
      return known->second;
    }
    unsigned cost = too_costly;
    if (isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, FreezeInst,
            MinMaxIntrinsic>(instruction) &&
        instruction->getType()->isIntOrPtrTy()) {
      cost = 1;
      for (Value* operand : instruction->operands()) {
        cost += uniform_.contains(operand) ? 0 : recomputation_cost(operand);
      }
    }
    return costs_[instruction] = std::min(cost, too_costly);
  }

  bool is_recomputed(Instruction* value) {
    return !uniform_.contains(value) && recomputation_cost(value) < too_costly;
  }

  void keep(crossing& at, Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction != nullptr && is_recomputed(instruction)) {
      for (Value* operand : instruction->operands()) {
        keep(at, operand);
      }
    } else if (instruction != nullptr) {
      at.kept.insert(instruction);
    }
  }

  /// Vectors of odd integers are packed, which arrays are not.
  Type* stored_type(const Value* value) {
    Type* type = value->getType();
    return type->isIntegerTy()
               ? builder_.getIntNTy(item_.getDataLayout().getTypeAllocSizeInBits(type))
               : type;
  }

  void assign_homes() {
    const DataLayout& layout = item_.getDataLayout();
    SmallVector<Type*> members{builder_.getInt32Ty()};
    for (crossing& each : cuts_) {
      for (Instruction* value : each.live) {
        keep(each, value);
      }
      for (Instruction* value : each.kept) {
        Type* type = stored_type(value);
        if (homes_.contains(value)) {
          continue;
        }
        if (uniform_.contains(value)) {
          homes_[value] = {true, members.size()};
          members.push_back(type);
        } else {
          homes_[value] = {
              false, memory_.reserve(layout.getTypeAllocSize(type), layout.getABITypeAlign(type))};
        }
      }
    }
    graph_.saved_type = StructType::get(item_.getContext(), members);
  }

  Argument* own(item_argument which) const {
    return argument(*builder_.GetInsertBlock()->getParent(), which);
  }

  Value* address(Instruction* value, item_argument uniform_values) {
    const home where = homes_.lookup(value);
    return where.is_uniform
               ? builder_.CreateStructGEP(graph_.saved_type, own(uniform_values), where.place)
               : memory_.address(builder_, where.place,
                                 item_.getDataLayout().getTypeAllocSize(stored_type(value)));
  }

  Value* next_region_address() {
    return graph_.next_regions
               ? memory_.address(builder_, *graph_.next_regions, sizeof(std::uint32_t))
               : own(item_argument::saving);
  }

  void set_next_region(BasicBlock& exit, unsigned index) {
    builder_.SetInsertPoint(exit.getTerminator());
    builder_.CreateStore(builder_.getInt32(index), next_region_address());
    exits_[&exit] = index;
  }

  /// Copies all that `first` reaches. It follows `start`, unless that is null.
  void extract(BasicBlock& first, const crossing* start) {
    const unsigned index = graph_.regions.size();
    Function& body = create_sibling(item_, builder_.getVoidTy(), "region" + Twine(index));
    draft current{graph_.regions.emplace_back(region{&body}), start};
    current.made.waits = start != nullptr && start->kind == cut_kind::wait;
    for (auto [from, to] : zip(item_.args(), body.args())) {
      current.copies[&from] = &to;
    }
    auto* entry = BasicBlock::Create(body.getContext(), "", &body);
    const auto originals = to_vector(depth_first(&first));
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : originals) {
      current.copies[block] =
          blocks.emplace_back(CloneBasicBlock(block, current.copies, "", &body));
    }
    BranchInst::Create(blocks.front(), entry);
    for (const auto [original, block] : zip(originals, blocks)) {
      for (PHINode& phi : block->phis()) {
        phi.removeIncomingValueIf(
            [&](unsigned i) { return current.copies.count(phi.getIncomingBlock(i)) == 0; });
      }
      for (Instruction& instruction : *block) {
        instruction.dropDbgRecords();
      }
      if (const auto exit = exits_.find(original); exit != exits_.end()) {
        current.made.successors.push_back(exit->second);
        if (exit->second != region_graph::finished) {
          save(current, cuts_[exit->second - 1], *block);
        }
      }
    }
    const SmallVector<Instruction*> redefined = restore_used_values(current, *blocks.front());
    remapInstructionsInBlocks(blocks, current.copies);
    if (graph_.next_regions && start != nullptr) {
      admit_only_waiting_items(body, index);
    }
    merge_definitions(current, redefined);
  }

  /// The homes of the values that the region does not define are still right.
  void save(draft& current, const crossing& at, BasicBlock& exit) {
    builder_.SetInsertPoint(exit.getTerminator());
    for (Instruction* value : at.kept) {
      if (current.copies.count(value) == 0) {
        continue;
      }
      current.saves.emplace_back(
          value, builder_.CreateStore(builder_.CreateZExt(value, stored_type(value)),
                                      address(value, item_argument::saving)));
      if (const home where = homes_.lookup(value);
          where.is_uniform && !is_contained(current.made.saved_members, where.place)) {
        current.made.saved_members.push_back(where.place);
      }
    }
  }

  Value* restore(draft& current, Value* value) {
    auto* original = dyn_cast<Instruction>(value);
    if (original == nullptr) {
      return value;
    }
    if (Instruction* known = current.restored.lookup(original)) {
      return known;
    }
    Instruction* copy = nullptr;
    if (current.start->kept.contains(original)) {
      Value* stored =
          builder_.CreateLoad(stored_type(value), address(original, item_argument::saved));
      copy = cast<Instruction>(builder_.CreateTrunc(stored, value->getType()));
    } else {
      copy = original->clone();
      for (Use& operand : copy->operands()) {
        operand = restore(current, operand);
      }
      builder_.Insert(copy);
    }
    copy->setName(value->getName());
    return current.restored[original] = copy;
  }

  /// Returns the restored values that the region also defines, as in a loop.
  SmallVector<Instruction*> restore_used_values(draft& current, BasicBlock& first) {
    SmallVector<Instruction*> redefined;
    if (current.start == nullptr) {
      return redefined;
    }
    SmallPtrSet<const Value*, 32> used;
    for (const Instruction& instruction : instructions(current.made.body)) {
      used.insert(instruction.value_op_begin(), instruction.value_op_end());
    }
    builder_.SetInsertPoint(first.begin());
    for (Instruction* value :
         concat<Instruction* const>(current.start->live, current.start->kept)) {
      if (!used.erase(value)) {
        continue;
      }
      Value* restored = restore(current, value);
      if (!current.copies.insert({value, restored}).second) {
        redefined.push_back(value);
      }
    }
    return redefined;
  }

  /// A value with two definitions becomes a variable, and then a value again.
  void merge_definitions(draft& current, ArrayRef<Instruction*> redefined) {
    SmallVector<AllocaInst*> variables;
    for (Instruction* original : redefined) {
      auto* value = cast<Instruction>(current.copies[original]);
      builder_.SetInsertPoint(current.made.body->getEntryBlock().getTerminator());
      AllocaInst* variable = variables.emplace_back(builder_.CreateAlloca(value->getType()));
      for (Use& use : make_early_inc_range(value->uses())) {
        auto* phi = dyn_cast<PHINode>(use.getUser());
        builder_.SetInsertPoint(phi != nullptr ? phi->getIncomingBlock(use)->getTerminator()
                                               : cast<Instruction>(use.getUser()));
        use = builder_.CreateLoad(value->getType(), variable);
      }
      for (Instruction* definition : {current.restored[original], value}) {
        builder_.SetInsertPoint(*definition->getInsertionPointAfterDef());
        builder_.CreateStore(definition, variable);
      }
    }
    if (!variables.empty()) {
      DominatorTree dominators(*current.made.body);
      PromoteMemToReg(variables, dominators);
      drop_unchanged_saves(current);
    }
  }

  void admit_only_waiting_items(Function& body, unsigned index) {
    auto* absent = BasicBlock::Create(body.getContext(), "absent", &body);
    ReturnInst::Create(body.getContext(), absent);
    Instruction* jump = body.getEntryBlock().getTerminator();
    builder_.SetInsertPoint(jump);
    Value* next = builder_.CreateLoad(builder_.getInt32Ty(), next_region_address());
    builder_.CreateCondBr(builder_.CreateICmpEQ(next, builder_.getInt32(index)),
                          jump->getSuccessor(0), absent);
    jump->eraseFromParent();
  }

  static void drop_unchanged_saves(const draft& current) {
    for (const auto& [value, store] : current.saves) {
      Value* stored = store->getValueOperand();
      if (stored->getType() != value->getType()) {
        stored = cast<Instruction>(stored)->getOperand(0);
      }
      if (current.start->kept.contains(value) && stored == current.restored.lookup(value)) {
        store->eraseFromParent();
      }
    }
  }

  /// In instructions: enough for the index arithmetic of three dimensions.
  static constexpr unsigned too_costly = 32;

  Function& item_;
  private_memory& memory_;
  IRBuilder<> builder_;
  region_graph graph_;
  std::vector<crossing> cuts_;
  SmallPtrSet<const Value*, 32> uniform_;
  DenseMap<Instruction*, unsigned> costs_;
  DenseMap<Instruction*, home> homes_;
  DenseMap<BasicBlock*, unsigned> exits_;
};

} // namespace

region_graph cut_at_barriers(Function& item, private_memory& memory, bool at_sub_groups) {
  if (!at_sub_groups && !stops_for_group(item)) {
    return {.regions = {{&item, {region_graph::finished}}}};
  }
  const cut_list places = make_cuts(item, at_sub_groups);
  return cutter(item, memory, places).run(places.out_of_step, at_sub_groups);
}

} // namespace kiln::jit::cpu
