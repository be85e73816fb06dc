// Turns a kernel and its index space into a command that a stream can start.
#include "api/buffer_state.hpp"
#include "api/bundle_contents.hpp"
#include "api/output.hpp"
#include "api/submission.hpp"
#include "core/known_allocations.hpp"
#include "core/launch_plan.hpp"
#include "program/registry.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <bit>
#include <cstring>

namespace sycl::detail {
namespace {

namespace program = kiln::program;
using kiln::format::capture_role;
using kiln::format::record;

constexpr std::size_t scratch_alignment = 128;
constexpr std::size_t counter_bytes = kernel_scratch::counter_count * sizeof(std::uint32_t);
static_assert(counter_bytes % scratch_alignment == 0);

/// Too much for any device, yet safe to round up and add to.
constexpr std::size_t excessive_bytes = std::size_t{1} << 60;

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

std::shared_ptr<core::allocation> allocate_with_zeros(core::device& target, std::size_t bytes,
                                                      std::size_t leading_zeros) {
  static constexpr std::array<std::byte, counter_bytes> zeros{};
  auto memory = allocate_or_throw(target, core::memory_kind::device, bytes, scratch_alignment);
  target.copy(memory->data, zeros.data(), leading_zeros);
  return memory;
}

void bind_accessors(core::command& command, const record& kernel) {
  for (const auto& capture : kernel.captures) {
    if (capture.role != capture_role::accessor) {
      continue;
    }
    std::byte* place = command.launch.closure.data() + capture.offset;
    kiln::abi::accessor_slot slot{};
    std::memcpy(&slot, place, sizeof slot);
    if (slot.state != nullptr) {
      const core::requirement& use = requirement_for(command, slot.state);
      const auto& accessor = static_cast<const accessor_state&>(*use.accessor);
      if (use.place != memory_of(*command.target)) {
        fail(errc::kernel_argument, "kernel '", kernel.name, "' holds an accessor for host tasks");
      }
      slot.data = use.storage->address(use.place) + accessor.offset;
      std::memcpy(place, &slot, sizeof slot);
    }
  }
}

void check_local_accessors(const command_group& group, const record& kernel) {
  if (group.has_local_accessor && kernel.kind != kiln::abi::launch_kind::nd_range &&
      std::ranges::count(kernel.captures, capture_role::shape, &kiln::format::capture::role) != 0) {
    fail(errc::kernel_argument, "kernel '", kernel.name,
         "' holds a local_accessor, so it must be launched over an nd_range");
  }
}

void check_local_memory(const core::command& command, const record& kernel) {
  const core::kernel_launch& launch = command.launch;
  const core::device_info& device = command.target->info;
  if (!launch.code->artifact.uses_local_memory) {
    return;
  }
  const std::uint64_t needed = launch.code->local_memory_bytes(launch.block);
  if (needed > device.local_mem_size) {
    fail(errc::memory_allocation, "kernel '", kernel.name, "' needs ", needed,
         " bytes of local memory, and ", device.name, " has ", device.local_mem_size);
  }
}

} // namespace

void set_kernel(handler& group, const kiln::abi::unit* kernel, const void* closure,
                const std::size_t* global, const std::size_t* local, const std::size_t* offset) {
  const record& described = program::record_of(*kernel);
  core::kernel_launch& launch = command_of(group).launch;
  program::launch_block block;
  program::launch_shape shape;
  const bool has_items = core::plan_launch(described, {described.dimensions, global, local, offset},
                                           command_of(group).target->info, block, shape);
  set_action(group, has_items ? core::action::kernel : core::action::none);
  launch.unit = kernel;
  launch.block = block;
  launch.shape = shape;
  launch.points = block.global_size[0] * block.global_size[1] * block.global_size[2];
  launch.closure.assign(closure, described.closure_size, program::launch_closure_size(*kernel),
                        described.closure_alignment);
  launch.codelets = program::retain_codelets(*kernel, closure);
}

void set_point_count(handler& group, std::size_t points) {
  command_of(group).launch.points = std::max<std::size_t>(points, 1);
}

void collapse_groups(handler& group) {
  core::kernel_launch& launch = command_of(group).launch;
  launch.block.global_size = launch.block.group_count;
  launch.block.local_size = {1, 1, 1};
  launch.shape.local_size = {1, 1, 1};
}

void prepare_kernel(handler& group) {
  const command_group& state = internals::state(group);
  core::command& command = command_of(group);
  core::kernel_launch& launch = command.launch;
  const record& kernel = program::record_of(*launch.unit);
  if (state.bundle && !state.bundle->holds(*launch.unit)) {
    fail(errc::kernel_not_supported, "the kernel bundle does not hold kernel '", kernel.name, "'");
  }
  check_local_accessors(state, kernel);
  bind_accessors(command, kernel);
  if (command.kind != core::action::kernel) {
    return;
  }

  const core::known_allocations allocations(command.requirements);
  launch.code = command.target->kernels().get(
      {launch.unit, launch.closure.data(), launch.codelets.get(),
       state.bundle ? state.bundle->constants : launch.constants, launch.shape, &allocations});
  launch.block.local_bytes = round_up(state.local_bytes, kiln::abi::local_memory_alignment);
  check_local_memory(command, kernel);
  if (!launch.code->artifact.failure_sites.empty()) {
    launch.failure = command.target->borrow_failure_record();
    launch.block.failure = launch.failure.get();
  }
  if (launch.code->artifact.prints) {
    launch.block.print_log = open_print_log(group);
  }
}

std::size_t reserve_local_memory(handler& group, std::size_t bytes, std::size_t alignment) {
  if (alignment > kiln::abi::local_memory_alignment) {
    fail(errc::feature_not_supported, "local memory is aligned to at most ",
         kiln::abi::local_memory_alignment, " bytes, not ", alignment);
  }
  std::size_t& used = internals::state(group).local_bytes;
  // Starting each array on 16 bytes lets a GPU load four floats of it at once.
  const std::size_t offset = round_up(used, std::max<std::size_t>(alignment, 16));
  used = std::min(offset + std::min(bytes, excessive_bytes), excessive_bytes);
  return offset;
}

kernel_scratch reserve_scratch(handler& group, std::size_t bytes) {
  core::command& command = command_of(group);
  core::queue& owner = *internals::state(group).queue->commands;
  const std::lock_guard lock(owner.scratch_mutex);
  if (!owner.scratch || owner.scratch_bytes < bytes) {
    const std::size_t capacity =
        std::bit_ceil(std::clamp<std::size_t>(bytes, 65536, excessive_bytes));
    owner.scratch = allocate_with_zeros(*command.target, counter_bytes + capacity, counter_bytes);
    owner.scratch_bytes = capacity;
  }
  command.launch.scratch = owner.scratch;
  return {owner.scratch->data + counter_bytes,
          reinterpret_cast<std::uint32_t*>(owner.scratch->data)};
}

void* reserve_output(handler& group, std::size_t bytes, void (*consume)(const void*, std::size_t)) {
  constexpr std::size_t header_bytes = 16;
  core::command& command = command_of(group);
  core::device& target = *command.target;
  const auto memory = allocate_with_zeros(target, std::max(bytes, header_bytes), header_bytes);
  command.epilogues.emplace_back([memory, bytes, consume, &target] {
    if (memory->is_on_host()) {
      consume(memory->data, bytes);
      return;
    }
    const auto copy = std::make_unique_for_overwrite<std::byte[]>(bytes);
    target.copy(copy.get(), memory->data, bytes);
    consume(copy.get(), bytes);
  });
  command.is_awaited = true;
  return memory->data;
}

const device_limits& limits_of(const handler& group) { return command_of(group).target->limits; }

} // namespace sycl::detail
