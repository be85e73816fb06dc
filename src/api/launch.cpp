// Gathers a command group's kernel, its range and its arguments, and has the launch prepared.
#include "api/buffer_state.hpp"
#include "api/globals.hpp"
#include "api/group_state.hpp"
#include "device/axes.hpp"
#include "launch/output.hpp"
#include "program/registry.hpp"
#include "schedule/known_allocations.hpp"

#include <kiln/abi/intrinsics.hpp>

namespace sycl {
namespace detail {
namespace {

namespace program = kiln::program;
using kiln::format::capture_role;
using kiln::format::record;

void bind_accessors(group_state& group, const record& kernel) {
  for (const auto& capture : kernel.captures) {
    if (capture.role != capture_role::accessor) {
      continue;
    }
    std::byte* place = group.request.closure.data() + capture.offset;
    kiln::abi::accessor_slot slot{};
    std::memcpy(&slot, place, sizeof slot);
    if (slot.state != nullptr) {
      const runtime::requirement& use = requirement_for(group, slot.state);
      if (use.device != memory_of(group.queue->device)) {
        fail(errc::kernel_argument, "kernel '", kernel.name, "' holds an accessor for host tasks");
      }
      slot.data = address_of(use);
      std::memcpy(place, &slot, sizeof slot);
    }
  }
}

void check_local_accessors(const group_state& group, const record& kernel) {
  if (group.has_local_accessor && kernel.kind != kiln::abi::launch_kind::nd_range &&
      std::ranges::count(kernel.captures, capture_role::extent, &kiln::format::capture::role) !=
          0) {
    fail(errc::kernel_argument, "kernel '", kernel.name,
         "' holds a local_accessor, so it must be launched over an nd_range");
  }
}

void set_range(group_state& group, const program::kernel& launched,
               const runtime::index_space& space) {
  const auto layout = runtime::lay_out(launched.record(), space, group.queue->device.info);
  group.claim_action();
  group.request.layout = layout;
}

/// The kernel tells how many dimensions `space` has.
void set_embedded_kernel(group_state& group, const kiln::abi::unit& kernel, const void* closure,
                         runtime::index_space space) {
  program::kernel& launched = program::kernel_of(kernel);
  space.dimensions = launched.record().dimensions;
  set_range(group, launched, space);
  group.request.set_kernel(launched, closure, launched.record().closure_size);
}

} // namespace

void set_kernel(handler& open, const kiln::abi::unit* kernel, const void* closure,
                const std::size_t* global, const std::size_t* local, const std::size_t* offset) {
  set_embedded_kernel(group_of(open), *kernel, closure,
                      {.global = global, .local = local, .offset = offset});
}

void set_kernel_with_partial_groups(handler& open, const kiln::abi::unit* kernel,
                                    const void* closure, const std::size_t* global,
                                    const std::size_t* local, const std::size_t* offset) {
  set_embedded_kernel(
      group_of(open), *kernel, closure,
      {.global = global, .local = local, .offset = offset, .allows_partial_groups = true});
}

void set_looping_kernel(handler& open, const kiln::abi::unit* kernel, const void* closure,
                        std::size_t global, std::size_t local, std::size_t points) {
  set_kernel(open, kernel, closure, &global, &local, nullptr);
  group_of(open).request.layout.points = std::max<std::size_t>(points, 1);
}

void set_hierarchical_kernel(handler& open, const kiln::abi::unit* kernel, const void* closure,
                             const std::size_t* global, const std::size_t* local) {
  set_kernel(open, kernel, closure, global, local, nullptr);
  group_state& group = group_of(open);
  runtime::launch_layout& layout = group.request.layout;
  layout.geometry.spreads_items =
      !group.queue->device.limits.is_cpu && runtime::volume(layout.block.local_size) > 1;
  if (!layout.geometry.spreads_items) {
    runtime::collapse_groups(layout);
  }
}

void group_state::prepare_kernel() {
  if (indexed_kernel) {
    const std::string packed = indexed_kernel->pack(arguments);
    request.set_kernel(*indexed_kernel, packed.data(), packed.size());
  } else if (bundle && !bundle->holds(static_cast<program::jit_kernel&>(*request.kernel))) {
    fail(errc::kernel_not_supported, "the kernel bundle does not hold kernel '",
         request.kernel->record().name, "'");
  }
  check_local_accessors(*this, request.kernel->record());
  bind_accessors(*this, request.kernel->record());
  if (request.layout.points != 0) {
    request.constants = bundle ? bundle->constants : constants;
    std::get<runtime::operation>(action.payload) = runtime::prepare_launch(
        request, queue->device, runtime::known_allocations(action.requirements));
    if (action.launch()->code->artifact.uses_globals) {
      action.launch()->layout.block.globals = table_of_globals(*queue);
    }
    is_awaited = is_awaited || action.launch()->print_log != nullptr;
  }
}

std::size_t reserve_local_memory(handler& open, std::size_t bytes, std::size_t alignment) {
  return group_of(open).request.reserve_local_memory(bytes, alignment);
}

kernel_scratch reserve_scratch(handler& open, std::size_t bytes) {
  group_state& group = group_of(open);
  group.request.scratch = group.queue->commands->scratch.reserve(group.queue->device, bytes);
  std::byte* start = group.request.scratch->data;
  return {start + kernel_scratch::counter_bytes, reinterpret_cast<std::uint32_t*>(start)};
}

void note_result(handler& open, const void* variable, std::size_t bytes) {
  group_of(open).request.results.emplace_back(static_cast<const std::byte*>(variable), bytes);
}

void* reserve_output(handler& open, std::size_t bytes, void (*consume)(const void*, std::size_t)) {
  group_state& group = group_of(open);
  const auto output = std::make_shared<runtime::kernel_output>(group.queue->device, bytes, consume);
  group.action.epilogues.emplace_back([output] { output->drain(); });
  group.is_awaited = true;
  return output->data();
}

const device_limits& limits_of(const handler& open) { return group_of(open).queue->device.limits; }

} // namespace detail

void handler::set_argument(int index, argument kind, const void* value, std::size_t bytes) {
  using role = kiln::program::indexed_argument::role;
  if (index < 0) {
    detail::fail(errc::kernel_argument, "a kernel has no argument ", index);
  }
  detail::group_state& group = detail::group_of(*this);
  const auto add = [&](role part, const void* first, std::size_t size) {
    group.arguments.push_back({static_cast<std::uint32_t>(index), part, size,
                               std::string(static_cast<const char*>(first), size)});
  };
  if (kind == argument::local) {
    group.arguments.push_back({static_cast<std::uint32_t>(index), role::local_memory, bytes});
  } else if (kind == argument::accessor) {
    const void* address = detail::address_of(detail::requirement_for(group, value));
    add(role::address, &address, sizeof address);
  } else {
    // Any other pointer is one of a back end's handles, which are passed by value.
    const bool is_address = kind == argument::pointer &&
                            kiln::runtime::usm_table::get().find(*static_cast<void* const*>(value));
    add(is_address ? role::address : role::value, value, bytes);
  }
}

void handler::set_native_kernel(const kernel& object, int dimensions, const std::size_t* global,
                                const std::size_t* local, const std::size_t* offset) {
  detail::group_state& group = detail::group_of(*this);
  const detail::kernel_state& state = detail::state_of(object);
  if (!state.kernel->argument_count()) {
    detail::fail(errc::invalid, "only a kernel that was made through a back end's own API can be "
                                "launched by its sycl::kernel; launch any other by its function "
                                "object");
  }
  if (std::ranges::count(detail::state_of(state.bundle->context).devices, &group.queue->device) ==
      0) {
    detail::fail(errc::kernel_not_supported,
                 "the kernel belongs to another context than the queue");
  }
  detail::set_range(group, *state.kernel, {dimensions, global, local, offset});
  group.indexed_kernel = state.kernel;
}

} // namespace sycl
