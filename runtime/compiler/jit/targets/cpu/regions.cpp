// Carries values across barriers, and copies each region into a function of its own.
#include "jit/targets/cpu/regions.hpp"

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

/// Rewrites each loop variable that starts from a value of the item's own and takes uniform steps
/// as that value plus a uniform sum. It then keeps its stride across a barrier.
void split_inductions(Function& item) {
  const shape_analysis shapes(item);
  for (Loop* loop : shapes.schedule().loops().getLoopsInPreorder()) {
    const auto is_barrier = [](Instruction& each) {
      return collective_of(each) == collective::barrier;
    };
    if (none_of(loop->blocks(), [&](BasicBlock* block) { return any_of(*block, is_barrier); })) {
      continue;
    }
    for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis())) {
      Value* start = phi.getIncomingValueForBlock(loop->getLoopPreheader());
      auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
      if (next == nullptr || shapes[start].is_uniform() || next->getNumOperands() != 2 ||
          !is_contained(next->operands(), &phi)) {
        continue;
      }
      Value* step = next->getOperand(next->getOperand(0) == &phi ? 1 : 0);
      auto* address = dyn_cast<GetElementPtrInst>(next);
      if (!shapes[step].is_uniform() ||
          (address != nullptr ? !step->getType()->isIntegerTy(64)
                              : next->getOpcode() != Instruction::Add)) {
        continue;
      }
      IRBuilder<> builder(&phi);
      PHINode* sum = builder.CreatePHI(step->getType(), 2, "steps");
      sum->addIncoming(Constant::getNullValue(step->getType()), loop->getLoopPreheader());
      builder.SetInsertPoint(next);
      sum->addIncoming(builder.CreateAdd(sum, step), loop->getLoopLatch());
      builder.SetInsertPoint(loop->getHeader()->getFirstInsertionPt());
      phi.replaceAllUsesWith(address != nullptr
                                 ? builder.CreateGEP(address->getSourceElementType(), start, sum)
                                 : builder.CreateAdd(start, sum));
      phi.eraseFromParent();
    }
  }
}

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
  cutter(Function& item, private_memory& memory, bool at_sub_groups)
      : item_(item), memory_(memory), builder_(item.getContext()) {
    // An item that waits for its sub-group goes on before any that waits for the group.
    for (const collective kind : {collective::sub_group_barrier, collective::barrier}) {
      for (CallInst* call : find_collectives(item)) {
        if (collective_of(*call) == kind && (at_sub_groups || kind == collective::barrier)) {
          cuts_.push_back({call});
          splits_sub_groups_ |= kind == collective::sub_group_barrier;
        }
      }
    }
  }

  region_graph run() {
    if (cuts_.empty()) {
      graph_.regions.push_back({&item_, {region_graph::finished}});
      return graph_;
    }
    split_inductions(item_);
    find_uniform_values();
    split_blocks();
    assign_homes();
    for (cut& each : cuts_) {
      restore(each);
    }
    make_variables();
    for (BasicBlock& block : item_) {
      if (isa<ReturnInst>(block.getTerminator())) {
        set_next_region(block, region_graph::finished);
      }
    }
    for (auto [index, each] : enumerate(cuts_)) {
      save(each, index + 1);
    }
    extract(*item_.getEntryBlock().getSingleSuccessor());
    for (const cut& each : cuts_) {
      extract(*each.resume);
    }
    item_.eraseFromParent();
    return graph_;
  }

private:
  struct cut {
    CallInst* barrier;
    BasicBlock* suspend = nullptr;
    BasicBlock* resume = nullptr;
    SmallVector<Instruction*> live;
    /// The live values that are not recomputed, and those that the others are computed from.
    SmallSetVector<Instruction*, 8> kept;
    MapVector<Instruction*, Instruction*> restored;
  };

  /// A member of the saved values, or a position in private memory.
  struct home {
    bool is_uniform;
    std::uint64_t place;
  };

  void find_uniform_values() {
    const shape_analysis shapes(item_);
    const bool may_part = splits_sub_groups_ || any_of(cuts_, [&](const cut& each) {
                            return shapes.schedule().node_of(each.barrier->getParent()).mask_owner;
                          });
    if (may_part) {
      graph_.next_regions = memory_.reserve(sizeof(std::uint32_t), Align(sizeof(std::uint32_t)));
    }
    // Sub-groups need not be in the same iteration of a loop when they wait.
    for (Instruction& instruction : instructions(item_)) {
      if (!splits_sub_groups_ && shapes[&instruction].is_uniform()) {
        uniform_.insert(&instruction);
      }
    }
  }

  void split_blocks() {
    item_.getEntryBlock().splitBasicBlock(item_.getEntryBlock().begin());
    for (cut& each : cuts_) {
      each.suspend = each.barrier->getParent()->splitBasicBlock(each.barrier, "suspend");
      each.resume = each.suspend->splitBasicBlock(each.barrier, "resume");
      each.barrier->eraseFromParent();
    }
    for (Instruction& value : instructions(item_)) {
      const auto live = live_blocks(value);
      for (cut& each : cuts_) {
        if (live.contains(each.resume)) {
          each.live.push_back(&value);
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

  void keep(cut& at, Value* value) {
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
    for (cut& each : cuts_) {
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

  Value* address(Instruction* value, item_argument uniform_values) {
    const home where = homes_.lookup(value);
    return where.is_uniform
               ? builder_.CreateStructGEP(graph_.saved_type, argument(item_, uniform_values),
                                          where.place)
               : memory_.address(builder_, where.place,
                                 item_.getDataLayout().getTypeAllocSize(stored_type(value)));
  }

  Value* restore(cut& at, Value* value) {
    auto* original = dyn_cast<Instruction>(value);
    if (original == nullptr) {
      return value;
    }
    if (Instruction* known = at.restored.lookup(original)) {
      return known;
    }
    Instruction* copy = nullptr;
    if (at.kept.contains(original)) {
      Value* stored =
          builder_.CreateLoad(stored_type(value), address(original, item_argument::saved));
      copy = cast<Instruction>(builder_.CreateTrunc(stored, value->getType()));
    } else {
      copy = original->clone();
      for (Use& operand : copy->operands()) {
        operand = restore(at, operand);
      }
      builder_.Insert(copy);
    }
    copy->setName(value->getName());
    return at.restored[original] = copy;
  }

  void restore(cut& at) {
    builder_.SetInsertPoint(at.resume->begin());
    for (Instruction* value : at.live) {
      restore(at, value);
    }
  }

  /// A restored value is a second definition, so each becomes a variable until regions are apart.
  void make_variables() {
    MapVector<Instruction*, SmallVector<Instruction*>> definitions;
    for (const cut& each : cuts_) {
      for (const auto& [value, copy] : each.restored) {
        definitions[value].push_back(copy);
      }
    }
    for (auto& [value, copies] : definitions) {
      builder_.SetInsertPoint(item_.getEntryBlock().getTerminator());
      AllocaInst* variable = variables_[value] = builder_.CreateAlloca(value->getType());
      for (Use& use : make_early_inc_range(value->uses())) {
        auto* phi = dyn_cast<PHINode>(use.getUser());
        builder_.SetInsertPoint(phi != nullptr ? phi->getIncomingBlock(use)->getTerminator()
                                               : cast<Instruction>(use.getUser()));
        use = builder_.CreateLoad(value->getType(), variable);
      }
      copies.push_back(value);
      for (Instruction* definition : copies) {
        builder_.SetInsertPoint(*definition->getInsertionPointAfterDef());
        builder_.CreateStore(definition, variable);
      }
    }
  }

  Value* next_region_address() {
    return graph_.next_regions
               ? memory_.address(builder_, *graph_.next_regions, sizeof(std::uint32_t))
               : argument(item_, item_argument::saving);
  }

  void set_next_region(BasicBlock& exit, unsigned index) {
    builder_.SetInsertPoint(exit.getTerminator());
    builder_.CreateStore(builder_.getInt32(index), next_region_address());
    exits_[&exit] = index;
  }

  void save(cut& at, unsigned index) {
    ReplaceInstWithInst(at.suspend->getTerminator(), ReturnInst::Create(item_.getContext()));
    set_next_region(*at.suspend, index);
    for (Instruction* value : at.kept) {
      Value* current = builder_.CreateLoad(value->getType(), variables_[value]);
      saves_.emplace_back(value,
                          builder_.CreateStore(builder_.CreateZExt(current, stored_type(value)),
                                               address(value, item_argument::saving)));
    }
  }

  /// Copies the entry block, which holds only variables, and all that `start` reaches.
  void extract(BasicBlock& start) {
    const unsigned index = graph_.regions.size();
    Function& body = create_sibling(item_, builder_.getVoidTy(), "region" + Twine(index));
    region& made = graph_.regions.emplace_back(region{&body});
    ValueToValueMapTy map;
    for (auto [from, to] : zip(item_.args(), body.args())) {
      map[&from] = &to;
    }
    SmallVector<BasicBlock*> originals{&item_.getEntryBlock()};
    append_range(originals, depth_first(&start));
    SmallVector<BasicBlock*> copies;
    for (BasicBlock* block : originals) {
      map[block] = copies.emplace_back(CloneBasicBlock(block, map, "", &body));
      if (const auto exit = exits_.find(block); exit != exits_.end()) {
        made.successors.push_back(exit->second);
      }
    }
    for (BasicBlock* block : copies) {
      for (PHINode& phi : block->phis()) {
        phi.removeIncomingValueIf(
            [&](unsigned i) { return map.count(phi.getIncomingBlock(i)) == 0; });
      }
      for (Instruction& instruction : *block) {
        instruction.dropDbgRecords();
      }
    }
    copies[0]->getTerminator()->setSuccessor(0, &start);
    remapInstructionsInBlocks(copies, map);
    if (graph_.next_regions && index != 0) {
      admit_only_waiting_items(body, index);
    }

    SmallVector<AllocaInst*> variables;
    for (const auto& [value, variable] : variables_) {
      variables.push_back(cast<AllocaInst>(map[variable]));
    }
    DominatorTree dominators(body);
    PromoteMemToReg(variables, dominators);
    if (index != 0) {
      drop_unchanged_saves(cuts_[index - 1], map);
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

  void drop_unchanged_saves(const cut& start, ValueToValueMapTy& map) {
    for (const auto& [value, original] : saves_) {
      auto* store = cast_or_null<StoreInst>(map.lookup(original));
      if (store == nullptr || !start.kept.contains(value)) {
        continue;
      }
      Value* stored = store->getValueOperand();
      if (stored->getType() != value->getType()) {
        stored = cast<Instruction>(stored)->getOperand(0);
      }
      if (stored == map.lookup(start.restored.lookup(value))) {
        store->eraseFromParent();
      }
    }
  }

  static constexpr unsigned too_costly = 32;

  Function& item_;
  private_memory& memory_;
  IRBuilder<> builder_;
  region_graph graph_;
  std::vector<cut> cuts_;
  bool splits_sub_groups_ = false;
  SmallPtrSet<const Value*, 32> uniform_;
  DenseMap<Instruction*, unsigned> costs_;
  DenseMap<Instruction*, home> homes_;
  MapVector<Instruction*, AllocaInst*> variables_;
  SmallVector<std::pair<Instruction*, StoreInst*>> saves_;
  DenseMap<BasicBlock*, unsigned> exits_;
};

} // namespace

void exchange_through_memory(Function& item, private_memory& memory, unsigned sub_group_size,
                             Value* group_size) {
  constexpr std::uint64_t word = sizeof(std::uint64_t);
  const std::uint64_t position = memory.reserve(word, Align(word));
  const FunctionCallee wait = item.getParent()->getOrInsertFunction(
      "__kiln_device_sub_group_barrier", Type::getVoidTy(item.getContext()));
  for (CallInst* call : find_collectives(item)) {
    const collective kind = collective_of(*call);
    if (kind != collective::shuffle && kind != collective::ballot) {
      continue;
    }
    IRBuilder<> builder(call);
    Type* type = builder.getInt64Ty();
    Value* mine = memory.address(builder, position, word);
    builder.CreateStore(builder.CreateZExt(call->getArgOperand(0), type), mine);
    builder.CreateCall(wait);

    Value* id = argument(item, item_argument::item);
    Value* lane = builder.CreateAnd(id, sub_group_size - 1);
    const auto read = [&](Value* other) {
      return builder.CreateLoad(type,
                                builder.CreateGEP(type, mine, builder.CreateSub(other, lane)));
    };
    Value* result = builder.getInt64(0);
    if (kind == collective::shuffle) {
      result = read(
          builder.CreateAnd(builder.CreateZExt(call->getArgOperand(1), type), sub_group_size - 1));
    } else {
      Value* present = builder.CreateSub(group_size, builder.CreateSub(id, lane));
      for (unsigned other = 0; other < sub_group_size; ++other) {
        Value* index = builder.getInt64(other);
        result = builder.CreateSelect(
            builder.CreateICmpULT(index, present),
            builder.CreateOr(result, builder.CreateShl(read(index), other)), result);
      }
    }
    call->replaceAllUsesWith(builder.CreateTrunc(result, call->getType()));
    builder.CreateCall(wait);
    call->eraseFromParent();
  }
}

region_graph cut_at_barriers(Function& item, private_memory& memory, bool at_sub_groups) {
  return cutter(item, memory, at_sub_groups).run();
}

} // namespace kiln::jit::cpu
