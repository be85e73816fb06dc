// What constructing an accessor does: checks, requirements, and the host's hold on a buffer.
#include "api/buffer_state.hpp"
#include "api/group_state.hpp"
#include "api/recording.hpp"
#include "schedule/execution.hpp"

#include <sycl/runtime/local_accessor.hpp>

namespace sycl::detail {
namespace {

runtime::byte_box::extent to_extent(const triple& sizes) { return std::to_array(sizes.values); }

ref<accessor_state> make_state(buffer_state& buffer, const access_request& request,
                               const property_list& properties) {
  if (!box_fits(request.box, request.offset, request.array)) {
    fail(errc::invalid, "an accessor's range and offset must lie inside its buffer");
  }
  if (request.mode == access_mode::read && properties.has_property<sycl::property::no_init>()) {
    fail(errc::invalid, "a read-only accessor cannot have property::no_init");
  }
  ref state(new accessor_state);
  state->storage = buffer.storage;
  state->offset = buffer.offset;
  state->bytes = buffer.bytes;
  state->request = request;
  state->properties = properties;
  if (const buffer_source& source = buffer.root().source; source.is_writable) {
    state->program_copy = const_cast<void*>(source.data);
  }
  if (request.mode != access_mode::read) {
    buffer.storage->has_writer = true;
  }
  return state;
}

} // namespace

bool box_fits(const triple& box, const triple& offset, const triple& array) {
  for (int d = 0; d < 3; ++d) {
    if (box.values[d] > array.values[d] || offset.values[d] > array.values[d] - box.values[d]) {
      return false;
    }
  }
  return true;
}

runtime::requirement range_of(const ref<runtime::shared_buffer>& storage, std::size_t offset,
                              std::size_t bytes) {
  const std::size_t begin = std::min(offset, std::max<std::size_t>(storage->bytes(), 1) - 1);
  return {storage, begin, begin + std::max<std::size_t>(bytes, 1)};
}

ref<runtime::command> hold_on_host(runtime::requirement use) {
  auto hold = detached_command(runtime::hold{}, nullptr);
  hold->action.requirements.push_back(std::move(use));
  runtime::scheduler::get().acquire(*hold);
  return hold;
}

accessor_state::~accessor_state() {
  if (hold) {
    runtime::scheduler::get().finish(*hold);
  }
}

runtime::byte_box accessor_state::elements(runtime::device* device) const {
  return runtime::byte_box::within(storage->address(device) + offset, request.element_size,
                                   to_extent(request.array), to_extent(request.box),
                                   to_extent(request.offset));
}

runtime::requirement accessor_state::requirement_in(runtime::device* device) const {
  const access_mode mode = request.mode;
  const bool discards = mode == access_mode::discard_write ||
                        mode == access_mode::discard_read_write ||
                        properties.has_property<sycl::property::no_init>();
  // Elements outside a ranged accessor keep their values.
  const bool is_whole = to_extent(request.box) == to_extent(request.array);
  runtime::requirement use = range_of(storage, offset, bytes);
  use.device = device;
  use.needs_contents = !(discards && is_whole) || bytes == 0;
  use.writes = mode != access_mode::read;
  return use;
}

void add_requirement(handler& group, accessor_state& elements) {
  auto& requirements = group_of(group).action.requirements;
  const queue_state& queue = *group_of(group).queue;
  if (std::ranges::any_of(requirements, [&](const runtime::requirement& use) {
        return use.accessor.get() == &elements;
      })) {
    return;
  }
  const std::size_t alignment = queue.device.info.mem_base_addr_align / 8;
  if (elements.offset % alignment != 0) {
    fail(errc::invalid, "a sub-buffer must start at a multiple of ", alignment,
         " bytes (info::device::mem_base_addr_align), not at ", elements.offset);
  }
  const target place = elements.request.place;
  const bool is_for_host = place == target::host_task || place == target::host_buffer;
  requirements.push_back(elements.requirement_in(is_for_host ? nullptr : memory_of(queue.device)));
  requirements.back().accessor = ref<counted>(&elements);
}

const runtime::requirement& requirement_for(const runtime::command& group, const void* accessor,
                                            errc code) {
  const auto found = std::ranges::find(group.action.requirements, accessor,
                                       [](const auto& use) { return use.accessor.address(); });
  if (found == group.action.requirements.end()) {
    fail(code, "the command uses an accessor that does not belong to its command group; pass a "
               "placeholder accessor to handler::require");
  }
  return *found;
}

buffer_link::buffer_link(const buffer_base& source, handler* group, const access_request& request,
                         const property_list& properties) {
  const ref<buffer_state>& buffer = internals::state(source);
  state = make_state(*buffer, request, properties);
  // A host task keeps its own copies of its accessors, so they need their address now. Kernels get
  // theirs at submission.
  if (request.place == target::host_task || request.place == target::host_buffer ||
      (group != nullptr && group_of(*group).queue->device.shares_host_memory())) {
    data = state->storage->address(nullptr) + state->offset;
  }
  if (group != nullptr) {
    add_requirement(*group, *state);
    group_of(*group).buffers.emplace_back(buffer.get());
  } else if (request.place == target::host_buffer) {
    if (recording::is_any_open()) {
      recording::admit_host_accessor(*state->storage);
    }
    state->buffer = buffer;
    state->hold = hold_on_host(state->requirement_in(nullptr));
    runtime::move_buffers(*state->hold);
  }
}

accessor_state* buffer_link::shared() const noexcept { return state.get(); }

property_list buffer_link::properties() const noexcept {
  return state ? state->properties : property_list();
}

local_allocation allocate_local(handler& group, const triple& extent, std::size_t size,
                                std::size_t alignment) {
  static constinit std::atomic<std::size_t> count = 0;
  std::size_t bytes = size;
  for (const std::size_t length : extent.values) {
    bytes = __builtin_mul_overflow(bytes, length, &bytes) ? SIZE_MAX : bytes;
  }
  group_of(group).has_local_accessor = true;
  return {reserve_local_memory(group, bytes, alignment), ++count};
}

} // namespace sycl::detail
