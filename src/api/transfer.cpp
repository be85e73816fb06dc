// The handler's copies and fills, of unified shared memory and of accessors.
#include "memory/transfer.hpp"
#include "api/buffer_state.hpp"
#include "api/group_state.hpp"
#include "memory/usm_table.hpp"

#include <cstring>

namespace sycl {

using detail::fail;
using detail::group_of;
using detail::group_state;
using kiln::runtime::byte_box;

namespace {

/// One side of a transfer.
struct operand {
  byte_box bytes;
  kiln::runtime::device* owner = nullptr; ///< Null if the bytes are in the host's memory.
  bool is_shared = false;                 ///< The host can use the address even so.
};

operand memory_at(const group_state& user, const void* start, std::size_t bytes, const char* role) {
  operand result{byte_box::contiguous(start, bytes)};
  if (bytes == 0) {
    return result;
  }
  if (start == nullptr) {
    fail(errc::invalid, "the ", role, " of an operation on ", bytes, " bytes is null");
  }
  if (const auto block = kiln::runtime::usm_table::get().find(start)) {
    const std::size_t room = block->start + block->bytes - result.bytes.start;
    if (bytes > room) {
      fail(errc::invalid, "an operation on ", bytes, " bytes overruns its ", role,
           ", whose allocation ends after ", room);
    }
    result.owner = block->is_on_host ? nullptr : block->owner;
    result.is_shared = block->kind == kiln::runtime::memory_kind::shared;
  } else if (user.queue->device.is_native_memory(start)) {
    result.owner = &user.queue->device;
  }
  return result;
}

operand rows_at(const group_state& user, const void* start, const detail::rectangle& shape,
                const char* role) {
  if (shape.width > shape.pitch) {
    fail(errc::invalid, "rows of width ", shape.width, " overlap in the ", role,
         ", whose pitch is ", shape.pitch);
  }
  std::size_t span = 0;
  if (shape.width != 0 && shape.row_count != 0 &&
      (__builtin_mul_overflow(shape.row_count - 1, shape.pitch, &span) ||
       __builtin_add_overflow(span, shape.width, &span) ||
       __builtin_mul_overflow(span, shape.element_size, &span))) {
    fail(errc::invalid, "no memory holds ", shape.row_count, " rows of pitch ", shape.pitch);
  }
  operand result = memory_at(user, start, span, role);
  if (shape.width != shape.pitch && span != 0) {
    result.bytes = {result.bytes.start, shape.width * shape.element_size, shape.row_count,
                    shape.pitch * shape.element_size};
  }
  return result;
}

operand elements_of(const detail::accessor_state* accessor, const group_state& user) {
  if (accessor == nullptr) {
    return {};
  }
  const bool is_for_host = accessor->request.place == target::host_task;
  kiln::runtime::device* owner = is_for_host ? nullptr : detail::memory_of(user.queue->device);
  return {accessor->elements(owner), owner};
}

bool is_foreign(const operand& side, const group_state& user) {
  return side.owner != nullptr && side.owner != &user.queue->device;
}

bool is_out_of_reach(const operand& side, const group_state& user) {
  return is_foreign(side, user) &&
         (side.is_shared || !user.queue->device.can_copy_with(*side.owner));
}

kiln::runtime::located_bytes as_the_host_sees(const operand& side) {
  return {side.bytes, side.is_shared ? nullptr : side.owner};
}

void make_copy(group_state& group, const operand& to, const operand& from) {
  const std::size_t bytes = from.bytes.bytes();
  if (bytes == 0 || (to.bytes.start == from.bytes.start && to.bytes.run_bytes == bytes &&
                     from.bytes.run_bytes == bytes)) {
    group.claim_action();
  } else if (is_out_of_reach(to, group) || is_out_of_reach(from, group)) {
    group.set_action(kiln::runtime::host_task{
        [to, from] { copy_through_host(as_the_host_sees(to), as_the_host_sees(from)); }});
  } else {
    group.set_action(kiln::runtime::copy_operation{to.bytes, from.bytes, bytes, to.owner == nullptr,
                                                   from.owner == nullptr});
  }
}

void make_fill(group_state& group, const operand& to, const void* pattern, std::size_t size) {
  if (is_foreign(to, group)) {
    fail(errc::invalid, "the memory to fill belongs to another device, ", to.owner->info.name);
  }
  if (to.bytes.bytes() == 0) {
    group.claim_action();
    return;
  }
  group.set_action(kiln::runtime::fill_operation{
      to.bytes, to.bytes.bytes(), {static_cast<const char*>(pattern), size}, to.owner == nullptr});
}

} // namespace

void handler::memcpy(void* destination, const void* source, std::size_t bytes) {
  make_copy(group_of(*this), memory_at(group_of(*this), destination, bytes, "destination"),
            memory_at(group_of(*this), source, bytes, "source"));
}

void handler::memset(void* destination, int value, std::size_t bytes) {
  fill(destination, static_cast<unsigned char>(value), bytes);
}

void handler::set_fill(void* destination, const void* pattern, std::size_t size,
                       std::size_t count) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(size, count, &bytes)) {
    fail(errc::invalid, "no memory holds ", count, " elements of ", size, " bytes");
  }
  make_fill(group_of(*this), memory_at(group_of(*this), destination, bytes, "destination"), pattern,
            size);
}

void handler::set_copy(void* to, const detail::rectangle& shape, const void* from,
                       std::size_t from_pitch) {
  make_copy(group_of(*this), rows_at(group_of(*this), to, shape, "destination"),
            rows_at(group_of(*this), from,
                    {shape.element_size, from_pitch, shape.width, shape.row_count}, "source"));
}

void handler::set_fill(void* to, const detail::rectangle& shape, const void* pattern) {
  make_fill(group_of(*this), rows_at(group_of(*this), to, shape, "destination"), pattern,
            shape.element_size);
}

// Both are hints. Shared memory moves to a device before its next kernel in any case.
void handler::prefetch(const void*, std::size_t) { group_of(*this).claim_action(); }
void handler::mem_advise(const void*, std::size_t, int) { group_of(*this).claim_action(); }

void handler::set_copy(detail::copy_operand destination, detail::copy_operand source) {
  const group_state& user = group_of(*this);
  operand to = elements_of(destination.accessor, user);
  operand from = elements_of(source.accessor, user);
  if (destination.is_pointer) {
    to = memory_at(group_of(*this), destination.pointer, from.bytes.bytes(), "destination");
  } else if (source.is_pointer) {
    from = memory_at(group_of(*this), source.pointer, to.bytes.bytes(), "source");
  } else if (to.bytes.bytes() < from.bytes.bytes()) {
    fail(errc::invalid, "a copy of ", from.bytes.bytes(), " bytes does not fit an accessor of ",
         to.bytes.bytes());
  }
  make_copy(group_of(*this), to, from);
  group_of(*this).operands = {destination.accessor, source.accessor};
}

void handler::set_fill(detail::accessor_state* destination, const void* pattern) {
  make_fill(group_of(*this), elements_of(destination, group_of(*this)), pattern,
            destination != nullptr ? destination->request.element_size : 0);
  group_of(*this).operands = {destination};
}

void handler::set_update_host(detail::accessor_state* elements) {
  group_state& group = group_of(*this);
  if (elements == nullptr) {
    group.claim_action();
    return;
  }
  // Whatever the accessor's mode and target, this command only reads, and on the host.
  const detail::ref<detail::accessor_state> accessor(elements);
  group.set_action(kiln::runtime::host_task{[accessor] {
    const std::size_t offset = accessor->offset;
    const std::byte* contents = accessor->storage->address(nullptr);
    if (accessor->program_copy != nullptr && accessor->program_copy != contents) {
      std::memcpy(static_cast<std::byte*>(accessor->program_copy) + offset, contents + offset,
                  accessor->bytes);
    }
  }});
  group.operands = {elements};
  for (kiln::runtime::requirement& use : group.action.requirements) {
    if (use.accessor.get() == elements) {
      use.device = nullptr;
      use.needs_contents = true;
    }
  }
  group.action.requirements.push_back(
      detail::range_of(elements->storage, elements->offset, elements->bytes));
}

} // namespace sycl
