// Weighs a region's instructions to pick its vector width, and how many registers each value fills.
#include "jit/cpu/plan.hpp"

#include "jit/cpu/machine.hpp"

#include <llvm/IR/InstIterator.h>

#include <cmath>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

constexpr unsigned most_lanes = 64;
/// A region with more instructions is compiled once, with a mask, to keep compile time down.
constexpr unsigned most_duplicated = 2000;

/// What a region spends its time on. Each level of loop counts as many trips.
struct profile {
  unsigned varying_instructions = 0;
  double all_work = 0;
  double wide_work = 0;   ///< On 64-bit elements.
  double narrow_work = 0; ///< Loads and stores of 8- and 16-bit elements.
  double accesses = 0;
  double scattered = 0; ///< Accesses that take one lane at a time.
  double shared = 0;    ///< Vector loads that all rows have in common.
  unsigned divergent_branches = 0;
  bool has_loop = false;
  bool has_divergent_loop = false;
  unsigned carried = 0; ///< The most varying values that an innermost loop carries round.

  profile(Function& region, const bundle& lanes) {
    const shape_analysis shapes(region, lanes);
    for (const schedule::node& node : shapes.schedule().nodes()) {
      if (node.block == nullptr) {
        add_loop(shapes, *node.loop);
        continue;
      }
      divergent_branches += shapes.schedule().is_divergent(node.block) ? 1 : 0;
      const double weight = std::pow(16, node.loop != nullptr ? node.loop->getLoopDepth() : 0);
      for (Instruction& instruction : *node.block) {
        add(shapes, instruction, weight);
      }
    }
  }

  void add_loop(const shape_analysis& shapes, const Loop& loop) {
    has_loop = true;
    has_divergent_loop |= shapes.schedule().is_divergent(&loop);
    if (loop.isInnermost()) {
      carried = std::max<unsigned>(carried, count_if(loop.getHeader()->phis(), [&](PHINode& phi) {
                                     return !shapes[&phi].is_strided;
                                   }));
    }
  }

  void add(const shape_analysis& shapes, Instruction& instruction, double weight) {
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    const shape address = pointer != nullptr ? shapes[pointer] : shape::strided(0, true);
    if (shapes[&instruction].is_strided && address.is_uniform_in_row()) {
      return;
    }
    Type* type = pointer != nullptr ? getLoadStoreType(&instruction) : instruction.getType();
    const std::uint64_t bytes = instruction.getDataLayout().getTypeAllocSize(type);
    ++varying_instructions;
    if (type->isFloatingPointTy() || pointer != nullptr) {
      all_work += weight;
      wide_work += bytes >= 8 ? weight : 0;
    }
    if (pointer != nullptr || instruction.mayWriteToMemory()) {
      const bool is_near = pointer != nullptr && address.is_strided &&
                           static_cast<std::uint64_t>(std::abs(address.stride)) <= 4 * bytes;
      accesses += weight;
      narrow_work += bytes < 4 ? weight : 0;
      scattered += is_near ? 0 : weight;
      shared += is_near && address.same_rows && isa<LoadInst>(instruction) ? weight : 0;
    }
  }
};

/// How many registers' worth of lanes run together. More hide latency and share scalar work, until
/// the values no longer fit in registers or too many lanes wait for the slowest.
unsigned interleaving(const profile& work, const vector_unit& unit) {
  if (work.varying_instructions > 300 || work.scattered * 3 > work.accesses) {
    return 1;
  }
  if (work.has_divergent_loop) {
    return work.carried * 2 < unit.registers ? 2 : 1;
  }
  if (!work.has_loop) {
    return work.varying_instructions <= 24 && work.divergent_branches == 0 ? 4 : 2;
  }
  const unsigned fitting = unit.registers / 2 / std::max(work.carried, 1U);
  return std::clamp(bit_floor(fitting), 1U, 4U);
}

unsigned largest_power_dividing(std::uint64_t size, unsigned limit) {
  return size == 0 ? limit : MinAlign(size, limit);
}

/// A lane that holds a lock could not release it while the others in its bundle spin.
bool may_take_lock(Function& item) {
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  bool spins = false;
  bool releases = false;
  for (const Instruction& instruction : instructions(item)) {
    if (!instruction.isAtomic() || isa<FenceInst>(instruction)) {
      continue;
    }
    const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    const bool overwrites = isa<StoreInst>(instruction) ||
                            (update != nullptr && update->getOperation() == AtomicRMWInst::Xchg);
    const bool is_ordered = update != nullptr && isReleaseOrStronger(update->getOrdering());
    spins |= loops[instruction.getParent()] != nullptr && !instruction.use_empty();
    releases |= overwrites || is_ordered;
  }
  return spins && releases;
}

} // namespace

std::string reason_for_scalar(const compilation& work, Function& item, const item_space& space) {
  if (!work.job.vectorize) {
    return "vectorisation is turned off";
  }
  if (space.is_one_item()) {
    return space.has_groups() ? "a group has one work-item" : "a single task";
  }
  if (!uses_sub_groups(item) && may_take_lock(item)) {
    return "its work-items may wait for each other through atomics";
  }
  return {};
}

plan choose_plan(const compilation& work, Function& region, const item_space& space) {
  const vector_unit unit = vector_unit_of(work);
  const std::uint64_t row = space.size[0];
  const auto careful = [&](unsigned width) {
    return bundle{.width = width, .is_partial = row == 0 || row % width != 0};
  };
  const bool is_large = region.getInstructionCount() > most_duplicated;
  if (uses_sub_groups(region)) {
    const unsigned width = work.artifact.sub_group_size;
    if (is_large || (row != 0 && row < width)) {
      return {std::nullopt, careful(width)};
    }
    return {bundle{.width = width, .may_decline = true}, careful(width)};
  }

  const profile one_row(region, {.width = unit.bytes / 4, .may_decline = true});
  const unsigned natural = unit.bytes / (one_row.wide_work * 2 > one_row.all_work ? 8 : 4);
  const unsigned narrowest = row == 0 ? natural : std::min<unsigned>(natural, PowerOf2Ceil(row));
  if (is_large || (row != 0 && row < narrowest)) {
    return {std::nullopt, careful(narrowest)};
  }
  if (space.size[1] != 1 && one_row.accesses > 8 && one_row.scattered == 0 &&
      row % narrowest == 0) {
    // Rows that load the same vectors make a tile of registers, as in a matrix product.
    const profile two_rows(region, {.width = natural, .rows = 2, .may_decline = true});
    if (two_rows.shared * 2 > two_rows.accesses && !one_row.has_divergent_loop &&
        two_rows.divergent_branches == one_row.divergent_branches) {
      const unsigned registers =
          std::clamp(bit_floor(unit.registers / 2 / std::max(one_row.carried, 1U)), 1U, 8U);
      const unsigned width =
          std::max(narrowest, largest_power_dividing(row, natural * (registers >= 4 ? 2 : 1)));
      const unsigned rows = std::min(registers * natural, most_lanes) / width;
      const bundle tile{width, largest_power_dividing(space.size[1], std::min(rows, 4U)), false,
                        true};
      return {tile, careful(narrowest), one_row.has_loop && !space.has_groups()};
    }
  }
  const unsigned lanes = std::min(natural * interleaving(one_row, unit), most_lanes);
  bundle fast{.width = std::max(narrowest, largest_power_dividing(row, lanes)),
              .may_decline = true};
  if (space.size[1] != 1 && fast.width < lanes && row % fast.width == 0) {
    fast.rows = largest_power_dividing(space.size[1], lanes / fast.width);
  }
  fast.may_stream = fast.rows == 1 && (row == 0 || space.size[1] == 1);
  return {fast, careful(narrowest)};
}

} // namespace kiln::jit::cpu
