// Makes random programs of commands, and runs them one step after another.
#include "graphs/plan.hpp"

#include <array>
#include <numeric>
#include <random>
#include <sstream>

namespace graphs {

plan make_plan(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](std::size_t limit) -> std::size_t { return random() % limit; };
  plan made;
  // The first two are buffers, so that every queue has something to work on.
  const std::size_t largest = below(8) == 0 ? 4096 : 8;
  for (std::size_t index = 0, count = 2 + below(5); index < count; ++index) {
    made.arrays.push_back({index < 2 ? storage::buffer : static_cast<storage>(below(4)),
                           grain * (1 + below(largest))});
  }
  for (std::size_t index = 0, count = 1 + below(4); index < count; ++index) {
    made.queues.push_back({below(2) == 0, index == 0 ? 0 : below(3)});
  }
  for (std::size_t index = 0, count = 1 + below(60); index < count; ++index) {
    step next{.kind = static_cast<step_kind>(below(below(2) == 0 ? step_kinds : 7)),
              .queue = below(made.queues.size())};
    const std::size_t arrays = made.queues[next.queue].device == 0 ? made.arrays.size() : 2;
    next.out.array = below(arrays);
    next.in.array = (next.out.array + 1 + below(arrays - 1)) % arrays;
    const std::size_t out_grains = made.arrays[next.out.array].size / grain;
    const std::size_t in_grains = made.arrays[next.in.array].size / grain;
    const std::size_t most = std::min(out_grains, in_grains);
    const std::size_t grains = below(3) == 0 ? most : 1 + below(most);
    next.count = grain * grains;
    next.out.first = grain * below(out_grains - grains + 1);
    next.in.first = grain * below(in_grains - grains + 1);
    next.constant = static_cast<value>(random());
    next.earlier = below(index + 1);
    next.uses_sub_buffers = below(2) == 0;
    made.steps.push_back(next);
  }
  return made;
}

std::string describe(const plan& program) {
  constexpr std::array storages{"buffer", "device", "shared", "host"};
  constexpr std::array<const char*, step_kinds> kinds{
      "map",          "loop",           "groups",      "reduce",         "copy",
      "fill",         "host_task",      "host_access", "failing_kernel", "failing_reduction",
      "failing_task", "wait_for_event", "poll_event",  "wait_for_queue", "replace_queue"};
  std::ostringstream text;
  for (const auto& [kind, size] : program.arrays) {
    text << "array: " << storages[static_cast<int>(kind)] << " of " << size << '\n';
  }
  for (const auto& [is_in_order, device] : program.queues) {
    text << "queue: " << (is_in_order ? "in order" : "out of order") << " on " << device << '\n';
  }
  for (const step& next : program.steps) {
    text << kinds[static_cast<int>(next.kind)] << " on queue " << next.queue << ": " << next.count
         << " from array " << next.in.array << " at " << next.in.first << " to array "
         << next.out.array << " at " << next.out.first << ", constant " << next.constant
         << ", earlier " << next.earlier << (next.uses_sub_buffers ? ", sub-buffers\n" : "\n");
  }
  return text.str();
}

outcome start_of(const plan& program) {
  outcome state;
  for (const array_plan& array : program.arrays) {
    auto& values = state.arrays.emplace_back(array.size);
    std::iota(values.begin(), values.end(), 1000003 * state.arrays.size());
  }
  return state;
}

outcome run_serially(const plan& program) {
  outcome state = start_of(program);
  for (const step& next : program.steps) {
    value* out = &state.arrays[next.out.array][next.out.first];
    const value* in = &state.arrays[next.in.array][next.in.first];
    for (std::size_t i = 0; i < next.count; ++i) {
      switch (next.kind) {
      case step_kind::map:
      case step_kind::host_task:
      case step_kind::host_access:
        out[i] = mix(out[i], in[i], next.constant);
        break;
      case step_kind::loop:
        for (value round = 0; round < rounds_of(next.constant); ++round) {
          out[i] = mix(out[i], in[i], round);
        }
        break;
      case step_kind::groups:
        out[i] = mix(out[i], in[i ^ (grain - 1)], next.constant);
        break;
      case step_kind::reduce:
        out[0] += in[i];
        break;
      case step_kind::copy:
        out[i] = in[i];
        break;
      case step_kind::fill:
        out[i] = next.constant;
        break;
      default:
        break;
      }
    }
    state.errors += next.kind >= step_kind::failing_kernel && next.kind <= step_kind::failing_task;
  }
  return state;
}

} // namespace graphs
