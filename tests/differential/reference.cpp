// Runs kernels that plain Clang has compiled, with no part of Kiln: one group after another, and
// each work-item as a coroutine that stops at every barrier.
//
// usage: differential-reference LIBRARY SUB_GROUP_SIZE FILE...
// LIBRARY exports the array `kernels`, with a function for each FILE.
#include "kernel_file.hpp"

#include <dlfcn.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>

namespace {

using namespace differential;
using point = std::array<std::size_t, 3>;

enum class state { running, waits_for_sub_group, waits_for_group, finished };

struct work_item {
  ucontext_t context;
  point local_id;
  state now;
  std::uint64_t offered;
};

struct launch {
  kernel made;
  kernel_function* function;
  point group_size;
  point group_id;
  std::vector<unsigned> output;
  std::vector<work_item> items;
  std::size_t current;
  ucontext_t scheduler;
};

launch active;
std::uint32_t sub_group_size;

std::size_t volume(const point& size) { return size[0] * size[1] * size[2]; }

point point_at(std::size_t index, const point& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

void wait(state reason) {
  work_item& item = active.items[active.current];
  item.now = reason;
  swapcontext(&item.context, &active.scheduler);
}

std::span<work_item> sub_group_of(std::size_t index) {
  const auto rest = std::span(active.items).subspan(index - index % sub_group_size);
  return rest.first(std::min<std::size_t>(rest.size(), sub_group_size));
}

/// Gives `read` the sub-group, once each of its work-items has offered a value.
std::uint64_t exchange(std::uint64_t value, auto read) {
  active.items[active.current].offered = value;
  wait(state::waits_for_sub_group);
  const std::uint64_t result = read(sub_group_of(active.current));
  wait(state::waits_for_sub_group);
  return result;
}

void run_item() {
  static const std::vector<unsigned> input = make_input();
  static std::vector<unsigned> shared(local_words);
  const auto& [n, m, a, b, c] = active.made.arguments;
  active.function(input.data(), active.output.data(), shared.data(), n, m, a, b, c);
  active.items[active.current].now = state::finished;
}

bool all_are(std::span<const work_item> items, state wanted) {
  return std::ranges::all_of(items, [&](const work_item& item) { return item.now == wanted; });
}

void start_items() {
  constexpr std::size_t stack_bytes = 64 << 10;
  static const auto stacks = std::make_unique_for_overwrite<char[]>(most_items * stack_bytes);
  for (std::size_t index = 0; index < active.items.size(); ++index) {
    work_item& item = active.items[index];
    item.local_id = point_at(index, active.group_size);
    getcontext(&item.context);
    item.context.uc_stack = {.ss_sp = &stacks[index * stack_bytes], .ss_size = stack_bytes};
    item.context.uc_link = &active.scheduler;
    makecontext(&item.context, run_item, 0);
  }
}

void run_group() {
  start_items();
  do {
    for (std::size_t first = 0; first < active.items.size(); first += sub_group_size) {
      const std::span<work_item> sub_group = sub_group_of(first);
      do {
        for (active.current = first; active.current < first + sub_group.size(); ++active.current) {
          swapcontext(&active.scheduler, &active.items[active.current].context);
        }
      } while (all_are(sub_group, state::waits_for_sub_group));
    }
  } while (all_are(active.items, state::waits_for_group));
  if (!all_are(active.items, state::finished)) {
    throw std::runtime_error("only some work-items reach a barrier");
  }
}

void run(const std::string& path, kernel_function* function) {
  active.made = read_kernel(path);
  active.function = function;
  active.group_size = active.made.has_groups() ? active.made.local_size : point{1, 1, 1};
  active.output.assign(output_words, 0);
  active.items.resize(volume(active.group_size));
  point groups = active.made.global_size;
  for (int axis = 0; axis < 3; ++axis) {
    groups[axis] /= active.group_size[axis];
  }
  for (std::size_t group = 0; group < volume(groups); ++group) {
    active.group_id = point_at(group, groups);
    run_group();
  }
  print_result(path, "reference", active.output);
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

std::size_t __kiln_device_local_id(int axis) { return active.items[active.current].local_id[axis]; }
std::size_t __kiln_device_local_size(int axis) { return active.group_size[axis]; }
std::size_t __kiln_device_group_id(int axis) { return active.group_id[axis]; }
std::size_t __kiln_device_global_size(int axis) { return active.made.global_size[axis]; }
std::size_t __kiln_device_global_id(int axis) {
  return active.group_id[axis] * active.group_size[axis] + __kiln_device_local_id(axis);
}
std::uint32_t __kiln_device_sub_group_size() { return sub_group_size; }

void __kiln_device_barrier() { wait(state::waits_for_group); }
void __kiln_device_sub_group_barrier() { wait(state::waits_for_sub_group); }

std::uint64_t __kiln_device_sub_group_shuffle64(std::uint64_t value, std::uint32_t lane) {
  return exchange(value, [&](auto items) { return lane < items.size() ? items[lane].offered : 0; });
}

std::uint32_t __kiln_device_sub_group_shuffle32(std::uint32_t value, std::uint32_t lane) {
  return __kiln_device_sub_group_shuffle64(value, lane);
}

std::uint64_t __kiln_device_sub_group_ballot(bool predicate) {
  return exchange(predicate ? 1 : 0, [](auto items) {
    std::uint64_t votes = 0;
    for (std::size_t lane = 0; lane < items.size(); ++lane) {
      votes |= items[lane].offered << lane;
    }
    return votes;
  });
}
}
#pragma GCC visibility pop

int main(int argc, char** argv) try {
  if (argc < 4) {
    throw std::runtime_error("usage: differential-reference LIBRARY SUB_GROUP_SIZE FILE...");
  }
  void* library = dlopen(argv[1], RTLD_NOW);
  auto* kernels = static_cast<kernel_function**>(library ? dlsym(library, "kernels") : nullptr);
  if (kernels == nullptr) {
    throw std::runtime_error(dlerror());
  }
  sub_group_size = std::stoul(argv[2]);
  for (int index = 3; index < argc; ++index) {
    run(argv[index], kernels[index - 3]);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
