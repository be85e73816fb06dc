// The costs of instructions, and the count of live vector registers.
#include "jit/targets/cpu/profile.hpp"

#include "jit/math/math.hpp"
#include "jit/targets/cpu/access_groups.hpp"
#include "jit/targets/cpu/costs.hpp"
#include "jit/targets/cpu/loops.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

double weight_of(const Loop* loop) {
  return std::pow(cost::loop_trips, loop != nullptr ? loop->getLoopDepth() : 0);
}

/// Addressing modes and register allocation absorb these.
bool is_free(const Instruction& instruction) {
  return isa<PHINode, GetElementPtrInst, SExtInst, ZExtInst, TruncInst, BitCastInst, PtrToIntInst,
             IntToPtrInst, FreezeInst, ExtractValueInst>(instruction);
}

/// The cost of one scalar instruction, and of most vector instructions for each register.
double basic_cost(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call != nullptr && is_math_function(*call->getCalledFunction())) {
    return cost::math_call;
  }
  if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv ||
      (call != nullptr && call->getIntrinsicID() == Intrinsic::sqrt)) {
    return instruction.isIntDivRem() && isa<Constant>(instruction.getOperand(1))
               ? cost::division_by_constant
               : cost::division;
  }
  return is_free(instruction) ? 0 : 1;
}

/// Whether a load's address comes from what it read in the last iteration, as in a search.
bool follows_itself(const Instruction& load, const Loop& loop) {
  // In instructions. The step of a search is far shorter, and the limit keeps the analysis linear.
  constexpr std::size_t longest_search = 64;
  SmallSetVector<const User*, 16> reached(load.user_begin(), load.user_end());
  for (std::size_t next = 0; next < std::min(reached.size(), longest_search); ++next) {
    if (const User* user = reached[next]; loop.contains(cast<Instruction>(user))) {
      reached.insert(user->user_begin(), user->user_end());
    }
  }
  return reached.contains(&load);
}

double latency_of(const Instruction& instruction) {
  const bool is_real = instruction.getType()->isFloatingPointTy();
  const bool is_long = is_real ? !isa<SelectInst, PHINode, BitCastInst, UnaryOperator>(instruction)
                               : instruction.getOpcode() == Instruction::Mul;
  return std::max(basic_cost(instruction), is_long ? cost::arithmetic_latency : 0);
}

} // namespace

bool is_vectorisable_alone(const Loop& loop) {
  if (loop.getNumBlocks() != 1) {
    return false;
  }
  bool walks = false;
  for (Instruction& instruction : *loop.getHeader()) {
    if (isa<LoadInst, StoreInst>(instruction)) {
      const auto step = step_per_iteration(instruction, loop);
      if (step != instruction.getDataLayout().getTypeAllocSize(getLoadStoreType(&instruction))) {
        return false;
      }
      walks = true;
    } else if (instruction.mayReadOrWriteMemory() || basic_cost(instruction) > cost::division ||
               (isa<PHINode>(instruction) && instruction.getType()->isFloatingPointTy())) {
      return false;
    }
  }
  return walks;
}

profile::profile(Function& region, const bundle& lanes, const vector_unit& unit)
    : layout_(region.getDataLayout()), lanes_(lanes), unit_(unit), shapes_(region, lanes) {
  for (const schedule::node& node : shapes_.schedule().nodes()) {
    if (node.block != nullptr) {
      add_block(node);
    } else {
      has_loop = true;
      has_divergent_loop |= !stays_together(node.loop);
    }
  }
  wide_share /= std::max(typed_work_, 1.0);
  measure_pressure();
  measure_waiting();
}

bool profile::stays_together(const Loop* loop) const {
  if (loop == nullptr || !shapes_.schedule().is_divergent(loop)) {
    return true;
  }
  const BasicBlock* exiting = loop->getExitingBlock();
  return exiting != nullptr && exiting == loop->getLoopLatch() &&
         shapes_[cast<BranchInst>(exiting->getTerminator())->getCondition()].is_strided;
}

bool profile::is_vector_work(const Instruction& instruction) const {
  if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
    return !shapes_[pointer].is_uniform_in_row();
  }
  return !shapes_[&instruction].is_strided;
}

double profile::registers_for(const Value& value) const {
  const auto* store = dyn_cast<StoreInst>(&value);
  Type* type = store != nullptr ? store->getValueOperand()->getType() : value.getType();
  return std::max(1.0, 1.0 * layout_.getTypeAllocSize(type).getFixedValue() * lanes_.lanes() /
                           unit_.bytes);
}

void profile::add_block(const schedule::node& node) {
  const schedule& order = shapes_.schedule();
  const double weight = weight_of(node.loop);
  // Such a loop gets a copy for whole bundles.
  const bool has_unmasked_copy =
      node.loop != nullptr && stays_together(node.loop) && is_worth_copying(*node.loop) &&
      node.mask_owner == order.node_of(node.loop->getHeader()).mask_owner;
  const bool is_masked = (node.mask_owner != 0 && !has_unmasked_copy) || lanes_.is_partial;
  for (const access_group& group : find_access_groups(
           *node.block, [&](Instruction& access) { return is_vector_work(access); })) {
    for (const access_group::member& each : group.members) {
      grouped_.insert(each.access);
    }
  }

  double vector = 0;
  double scalar = 0;
  for (Instruction& instruction : *node.block) {
    vector += vector_cost_of(instruction, is_masked);
    scalar += basic_cost(instruction);
    if (isa<PHINode>(instruction) && instruction.getType()->isFloatingPointTy()) {
      scalar += cost::carried_real;
    }
    if (!is_vector_work(instruction)) {
      continue;
    }
    ++varying_instructions;
    if (isa<LoadInst>(instruction) && node.loop != nullptr &&
        follows_itself(instruction, *node.loop)) {
      scalar += cost::dependent_load;
    }
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    Type* type = pointer != nullptr ? getLoadStoreType(&instruction) : instruction.getType();
    const auto bytes = static_cast<std::int64_t>(layout_.getTypeAllocSize(type));
    if (!is_free(instruction) && !type->isIntegerTy(1)) {
      typed_work_ += weight;
      wide_share += bytes >= 8 ? weight : 0;
    }
    if (pointer != nullptr || instruction.mayWriteToMemory()) {
      const shape address = pointer != nullptr ? shapes_[pointer] : shape::varying();
      accesses += weight;
      scattered += address.is_strided && std::abs(address.stride) <= bytes ? 0 : weight;
      fills_own_rows |= isa<StoreInst>(instruction) && node.loop != nullptr &&
                        !address.is_strided &&
                        std::abs(step_per_iteration(instruction, *node.loop).value_or(0)) == bytes;
      shared += address.same_rows && isa<LoadInst>(instruction) ? weight : 0;
    }
  }
  if (order.is_divergent(node.block)) {
    ++divergent_branches;
    rare_branches +=
        any_of(successors(node.block), [](auto* next) { return is_rare(*next); }) ? 1 : 0;
    vector += cost::divergent_branch;
    scalar += cost::misprediction;
  }
  vector_cost += weight * vector * (stays_together(node.loop) ? 1 : cost::divergent_loop_factor);
  scalar_cost += weight * scalar /
                 (node.loop != nullptr && is_vectorisable_alone(*node.loop)
                      ? unit_.bytes / cost::loop_vectorizer_lane_bytes
                      : 1);
}

double profile::access_cost(Instruction& access, bool is_masked) const {
  const shape address = shapes_[getLoadStorePointerOperand(&access)];
  const auto bytes = static_cast<std::int64_t>(layout_.getTypeAllocSize(getLoadStoreType(&access)));
  const bool is_store = isa<StoreInst>(access);
  const double registers = registers_for(access);
  if (address.is_strided && std::abs(address.stride) <= bytes) {
    return registers * (is_store && lanes_.is_partial && !unit_.has_mask_registers
                            ? cost::slow_masked_store
                            : 1);
  }
  const double extraction = address.is_strided && !is_masked ? 0 : cost::address_extraction;
  if (grouped_.contains(&access) && (!is_store || address.is_strided)) {
    return lanes_.lanes() * (cost::grouped_access + extraction / cost::usual_group_size);
  }
  if (!is_store && address.is_strided && !is_masked &&
      std::abs(address.stride) <= cost::longest_spanned_stride * bytes) {
    return registers * cost::spanned_load;
  }
  return lanes_.lanes() *
         (cost::scattered_access + extraction + (is_masked ? cost::masked_lane : 0));
}

double profile::vector_cost_of(Instruction& instruction, bool is_masked) const {
  if (!is_vector_work(instruction)) {
    return basic_cost(instruction);
  }
  if (isa<LoadInst, StoreInst>(instruction)) {
    return access_cost(instruction, is_masked);
  }
  if (instruction.mayWriteToMemory()) {
    return shapes_[instruction.getOperand(0)].is_uniform()
               ? 0
               : cost::replicated_write * lanes_.lanes();
  }
  if (instruction.getType()->isIntegerTy() && instruction.getType()->getIntegerBitWidth() > 32) {
    if (instruction.getType()->getIntegerBitWidth() > 64 ||
        (instruction.isIntDivRem() && isa<Constant>(instruction.getOperand(1)))) {
      return (basic_cost(instruction) + cost::lane_round_trip) * lanes_.lanes();
    }
    if (instruction.getOpcode() == Instruction::Mul) {
      return cost::wide_multiplication * registers_for(instruction);
    }
  }
  return basic_cost(instruction) * registers_for(instruction);
}

/// Runs the instructions once, in order, on a core that looks only so far ahead.
void profile::measure_waiting() {
  DenseMap<const Value*, double> ready;
  std::vector<double> retired{0};
  double busy = 0;
  double total = 0;
  for (const schedule::node& node : shapes_.schedule().nodes()) {
    if (node.block == nullptr || is_rare(*node.block)) {
      continue;
    }
    for (const Instruction& instruction : *node.block) {
      if (!is_vector_work(instruction)) {
        continue;
      }
      double start = retired[retired.size() - std::min(retired.size(), cost::window)];
      for (const Value* operand : instruction.operand_values()) {
        start = std::max(start, ready.lookup(operand));
      }
      ready[&instruction] = start + latency_of(instruction);
      if (!is_free(instruction)) {
        const double issue = basic_cost(instruction) / cost::vector_pipes;
        const double end = std::max(ready[&instruction], retired.back() + issue);
        busy += weight_of(node.loop) * issue;
        total += weight_of(node.loop) * (end - retired.back());
        retired.push_back(end);
      }
    }
  }
  waiting = busy > 0 ? total / busy : 1;
}

/// A value is live from its definition to its last use. One that a loop only reads can stay in
/// memory, and one that it does not touch is no burden to it.
void profile::measure_pressure() {
  const schedule& order = shapes_.schedule();
  DenseMap<const Instruction*, unsigned> positions;
  std::vector<double> weights;
  for (const schedule::node& node : order.nodes()) {
    if (node.block != nullptr) {
      for (const Instruction& instruction : *node.block) {
        positions[&instruction] = weights.size();
        weights.push_back(weight_of(node.loop));
      }
    }
  }
  std::vector<double> before{0};
  for (const double weight : weights) {
    before.push_back(before.back() + weight);
  }
  double total = 0;
  for (const auto& [value, start] : positions) {
    if (shapes_[value].is_strided || isa<GetElementPtrInst>(value)) {
      continue;
    }
    const Loop* loop = order.node_of(value->getParent()).loop;
    unsigned end = start;
    for (const Use& use : value->uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      if (const auto* phi = dyn_cast<PHINode>(user)) {
        user = phi->getIncomingBlock(use)->getTerminator();
      }
      if (order.node_of(user->getParent()).loop == loop) {
        end = std::max(end, positions.lookup(user));
      }
    }
    // Whole numbers add up exactly, whatever the order of the map.
    total += std::min(before[end] - before[start], (end - start) * weights[start]) *
             std::ceil(registers_for(*value));
  }
  registers_in_use = std::max(total / before.back(), 1.0);
}

} // namespace kiln::jit::cpu
