// Weighs a region's instructions to pick its vector width, and how many registers each value fills.
#include "jit/targets/cpu/plan.hpp"

#include "jit/targets/cpu/profile.hpp"
#include "jit/targets/cpu/waits.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

// Like those of costs.hpp, these are estimates, and `./dev bench cpu` is the check on a change.

/// A mask must fit in one 64-bit integer.
constexpr unsigned most_lanes = 64;
/// Rows in a band: as many floats as share a cache line down a column.
constexpr unsigned scattered_band = 16;
/// A region with more instructions is compiled once, with a mask, to keep compile time down.
constexpr unsigned most_duplicated = 2000;
/// For the sake of compile time, a longer region gets at most two registers for each value, and one
/// that is longer still gets one.
constexpr unsigned most_fully_interleaved = 400;
constexpr unsigned most_interleaved = 1200;
/// `profile::waiting` from which a second register, and four, are worth some spills. Below the
/// first of these, a second gains nothing. They divide the HeCBench programs that were timed with
/// each.
constexpr double some_waiting = 1.5;
constexpr double long_waiting = 1.75;
constexpr double longest_waiting = 3;
constexpr double waiting_overcommitment = 1.75;
/// Up to this length, the loop round a bundle and its scalar work are a large part of the time.
constexpr unsigned short_region = 100;
/// In a divergent loop, more lanes than this wait longer for the slowest than they gain.
constexpr unsigned most_divergent_lanes = 16;
/// Registers for each value: four cover the latency of a multiply-add, and two share scalar work.
constexpr unsigned full_interleaving = 4;
constexpr unsigned light_interleaving = 2;
/// Registers for each value of a tile: eight sums keep two multiply-add units busy.
constexpr unsigned full_tile = 8;
/// A tile's rows share their loaded values, so it may seem to need this multiple of the registers.
constexpr double tile_overcommitment = 1.5;
/// Weighted, so that a tile needs a loop or a stencil to be worth its rows.
constexpr double fewest_tile_accesses = 8;
/// Programs are usually written for the order of axes that SYCL defines, so another must win by
/// more than the estimates' error.
constexpr double other_axis_share = 0.7;
/// Rows whose length is a multiple of a page share one set of the first cache, which holds this
/// many.
constexpr unsigned most_own_rows = 8;

/// The lanes that must run together, or zero if the region leaves that open.
unsigned required_width(const compilation& work, Function& region) {
  const unsigned sub_group = work.artifact.sub_group_size;
  return uses_sub_groups(region)       ? sub_group
         : relies_on_lock_step(region) ? std::max(sub_group, abi::warp_size)
                                       : 0;
}

/// A scattered access costs many regular ones, so a third of them take most of the time.
bool mostly_scatters(const profile& work) { return work.scattered * 3 > work.accesses; }

/// How many registers' worth of lanes run together. More hide latency and share scalar work, until
/// the values no longer fit in registers or too many lanes wait for the slowest.
unsigned interleaving(const profile& work, unsigned natural, const vector_unit& unit) {
  const bool scatters = mostly_scatters(work);
  if (work.varying_instructions > most_interleaved ||
      (scatters && !work.has_loop && work.waiting < long_waiting) ||
      ((scatters || work.has_divergent_loop) && work.waiting < some_waiting)) {
    return 1;
  }
  const auto fitting = [&](double share, unsigned most) {
    return std::clamp(
        bit_floor(static_cast<unsigned>(share * unit.registers / work.registers_in_use)), 1U, most);
  };
  const bool waits_for_slowest =
      work.has_divergent_loop && natural * full_interleaving > most_divergent_lanes;
  const unsigned most = scatters || waits_for_slowest ? light_interleaving : full_interleaving;
  const bool is_long = work.varying_instructions > most_fully_interleaved;
  const bool is_simple = work.has_loop || (work.varying_instructions <= short_region &&
                                           work.divergent_branches == work.rare_branches);
  const unsigned to_share_work = fitting(1, is_simple ? most : is_long ? 1 : light_interleaving);
  const unsigned to_hide_latency =
      work.waiting < long_waiting
          ? 1
          : fitting(waiting_overcommitment,
                    work.waiting < longest_waiting || is_long ? light_interleaving : most);
  return std::max(to_share_work, to_hide_latency);
}

unsigned largest_power_dividing(std::uint64_t size, unsigned limit) {
  return size == 0 ? limit : MinAlign(size, limit);
}

/// One register's worth of lanes along a row of `length` items, zero if that is not known.
struct row_estimate {
  unsigned natural; ///< The lanes that fill a register with the region's usual type.
  unsigned width;   ///< No more than the row needs.
  std::optional<profile> work;
  double cost_per_item;

  row_estimate(Function& region, std::uint64_t length, const vector_unit& unit) {
    for (const unsigned bytes : {4, 8}) {
      natural = unit.bytes / bytes;
      width = length == 0 ? natural : std::min<unsigned>(natural, PowerOf2Ceil(length));
      const bool is_short = length != 0 && length < width;
      work.emplace(region, bundle{width, 1, is_short, !is_short}, unit);
      if (work->wide_share <= 0.5) {
        break;
      }
    }
    cost_per_item = length == 0 ? work->vector_cost / width
                                : work->vector_cost * divideCeil(length, width) / length;
  }
};

bool shares_loads_between_rows(Function& region, const row_estimate& one_row,
                               const vector_unit& unit) {
  if (one_row.work->accesses <= fewest_tile_accesses || one_row.work->has_divergent_loop) {
    return false;
  }
  const profile two_rows(region, {.width = one_row.width, .rows = 2, .may_decline = true}, unit);
  return two_rows.shared * 2 > two_rows.accesses &&
         two_rows.divergent_branches == one_row.work->divergent_branches;
}

} // namespace

bool relies_on_lock_step(Function& region) {
  const auto has_volatile = [&](unsigned opcode) {
    return any_of(instructions(region), [&](const Instruction& each) {
      return each.getOpcode() == opcode && each.isVolatile() &&
             getUnderlyingObject(getLoadStorePointerOperand(&each), 0) ==
                 argument(region, item_argument::local_memory);
    });
  };
  return has_volatile(Instruction::Store) && has_volatile(Instruction::Load);
}

std::string reason_for_scalar(const compilation& work, Function& item, const item_space& space) {
  if (!work.job.vectorize) {
    return "vectorisation is turned off";
  }
  if (space.is_one_item()) {
    return space.has_groups ? "a group has one work-item" : "a single task";
  }
  if (work.job.geometry.runs_items_apart) {
    return "each work-item gets a processor";
  }
  if (!space.has_groups && may_wait(item)) {
    return "its work-items may wait for each other through atomics";
  }
  return {};
}

void choose_lane_axis(const compilation& work, Function& item, item_space& space) {
  if (space.size[1] == 1 || required_width(work, item) != 0) {
    return;
  }
  const auto exchange = [&](unsigned coordinate) {
    Value* first = item.getArg(0);
    Value* second = item.getArg(coordinate);
    const auto first_uses = to_vector(make_pointer_range(first->uses()));
    second->replaceAllUsesWith(first);
    for (Use* use : first_uses) {
      use->set(second);
    }
    std::swap(space.axis[0], space.axis[coordinate]);
    std::swap(space.size[0], space.size[coordinate]);
  };
  const auto cost = [&] { return row_estimate(item, space.size[0], vector_unit_of(work)); };
  const row_estimate usual = cost();
  if (usual.work->scattered == 0 && usual.width == usual.natural) {
    return;
  }
  double least = other_axis_share * std::min(usual.cost_per_item, usual.work->scalar_cost);
  unsigned best = 0;
  for (unsigned coordinate = 1; coordinate < 3 && space.size[coordinate] != 1; ++coordinate) {
    exchange(coordinate);
    if (const double each = cost().cost_per_item; each < least) {
      least = each;
      best = coordinate;
    }
    exchange(coordinate);
  }
  if (best != 0) {
    exchange(best);
  }
}

plan choose_plan(const compilation& work, Function& region, const item_space& space) {
  const vector_unit unit = vector_unit_of(work);
  const std::uint64_t row = space.size[0];
  const unsigned required =
      space.is_one_sub_group ? work.artifact.sub_group_size : required_width(work, region);
  const row_estimate one_row(region, row, unit);
  const profile& estimate = *one_row.work;
  const bool is_narrow = estimate.fills_own_rows && mostly_scatters(estimate);
  const unsigned width = required != 0 ? required
                         : is_narrow   ? std::min(one_row.width, most_own_rows)
                                       : one_row.width;
  plan chosen;
  if (row == 0 && space.size[1] != 1 && !space.has_groups && mostly_scatters(estimate)) {
    // What is scattered along a row is often consecutive down a column.
    chosen.band = scattered_band;
  }
  if (required == 0 && chosen.band == 0 && one_row.cost_per_item > estimate.scalar_cost) {
    return chosen;
  }
  chosen.streams = space.has_groups && space.size[1] != 1 && space.axis[0] == 0 &&
                   !estimate.has_loop && !mostly_scatters(estimate);
  chosen.careful = {.width = width, .is_partial = row == 0 || row % width != 0};
  if (region.getInstructionCount() > most_duplicated || (row != 0 && row < width)) {
    return chosen;
  }
  bundle& fast = chosen.fast.emplace(bundle{.width = width, .may_decline = true});
  if (required != 0 || is_narrow) {
    return chosen;
  }

  const bool has_rows = space.size[1] != 1 && row % width == 0;
  const auto fill = [&](unsigned widest, unsigned lanes) {
    fast.width = std::max(width, largest_power_dividing(row, widest));
    const unsigned rows = std::max(std::min(lanes, most_lanes) / fast.width, 1U);
    fast.rows = has_rows ? largest_power_dividing(space.size[1], rows) : 1;
  };
  if (has_rows && shares_loads_between_rows(region, one_row, unit)) {
    // A tile of registers, as in a matrix product. Each row holds only its own results.
    const unsigned registers =
        std::clamp(bit_floor(static_cast<unsigned>(tile_overcommitment * unit.registers /
                                                   estimate.registers_in_use)),
                   light_interleaving, full_tile);
    const bool is_two_wide = registers == full_tile && estimate.scattered == 0 &&
                             one_row.natural * full_tile <= most_lanes;
    fill(one_row.natural * (is_two_wide ? 2 : 1),
         one_row.natural * (is_two_wide ? full_tile : std::min(registers, full_interleaving)));
    chosen.band = estimate.has_loop && !space.has_groups ? plan::whole_box : 0;
    return chosen;
  }
  const unsigned lanes =
      std::min(one_row.natural * interleaving(estimate, one_row.natural, unit), most_lanes);
  fill(lanes, lanes);
  if (fast.width > width && profile(region, fast, unit).scattered > estimate.scattered) {
    // An index such as `i / 8` is regular only in a narrow row.
    fill(width, width);
  }
  chosen.hides_latency =
      fast.lanes() > width && estimate.waiting >= longest_waiting && !mostly_scatters(estimate);
  fast.may_bypass_caches = fast.rows == 1 && chosen.band == 0 && (row == 0 || space.size[1] == 1);
  return chosen;
}

std::string describe(ArrayRef<plan> plans, const item_space& space) {
  if (none_of(plans, [](const plan& each) { return each.careful.has_value(); })) {
    return "scalar: vectors would be slower, mostly by gathers and scatters";
  }
  constexpr std::size_t most_listed = 16;
  std::string text;
  for (const plan& each : plans.take_front(most_listed)) {
    const bundle lanes = each.fast.value_or(each.careful.value_or(bundle{}));
    text += (text.empty() ? "" : ", ") + std::to_string(lanes.width);
    text += lanes.rows > 1 ? "x" + std::to_string(lanes.rows) : "";
  }
  return "vectorised, " + text + (plans.size() > most_listed ? ", ... lanes" : " lanes") +
         (space.axis[0] != 0 ? " along axis " + std::to_string(space.axis[0]) : "");
}

} // namespace kiln::jit::cpu
