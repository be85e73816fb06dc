// The handler's copies and fills, of unified shared memory and of accessors.
#include "api/buffer_state.hpp"
#include "core/usm_table.hpp"

#include <cstring>

namespace sycl {

using detail::fail;
using kiln::core::action;
using kiln::core::command;
using kiln::core::region;

namespace {

/// One side of a transfer.
struct operand {
  region bytes;
  kiln::core::device* holder = nullptr; ///< Null if the bytes are in the host's memory.
  bool is_shared = false;               ///< The host can use the address even so.
};

operand memory_at(const void* start, std::size_t bytes, const char* role) {
  operand result{region::contiguous(start, bytes)};
  if (bytes == 0) {
    return result;
  }
  if (start == nullptr) {
    fail(errc::invalid, "the ", role, " of an operation on ", bytes, " bytes is null");
  }
  if (const auto block = kiln::core::usm_table::get().find(start)) {
    const std::size_t room = block->start + block->bytes - result.bytes.start;
    if (bytes > room) {
      fail(errc::invalid, "an operation on ", bytes, " bytes overruns its ", role,
           ", whose allocation ends after ", room);
    }
    result.holder = block->is_on_host ? nullptr : block->owner;
    result.is_shared = block->kind == kiln::core::memory_kind::shared;
  }
  return result;
}

operand elements_of(const detail::accessor_state* accessor, const command& user) {
  if (accessor == nullptr) {
    return {};
  }
  const bool is_for_host = accessor->request.place == target::host_task;
  kiln::core::device* place = is_for_host ? nullptr : detail::memory_of(*user.target);
  return {accessor->elements(place), place};
}

/// No driver reaches another device's memory, so the bytes go by way of the host.
void copy_through_host(const operand& to, const operand& from) {
  const auto move = [](const operand& side, void* target, const void* source, std::size_t bytes) {
    if (side.holder != nullptr && !side.is_shared) {
      side.holder->copy(target, source, bytes);
    } else {
      std::memcpy(target, source, bytes);
    }
  };
  const std::size_t total = from.bytes.bytes();
  const std::size_t step = std::min(total, std::size_t{16} << 20);
  const auto stage = std::make_unique_for_overwrite<std::byte[]>(step);
  for (std::size_t begin = 0; begin < total; begin += step) {
    for_each_run(to.bytes, from.bytes, begin, std::min(begin + step, total),
                 [&](std::byte* target, const std::byte* source, std::size_t bytes) {
                   move(from, stage.get(), source, bytes);
                   move(to, target, stage.get(), bytes);
                 });
  }
}

bool is_foreign(const operand& side, const command& user) {
  return side.holder != nullptr && side.holder != user.target;
}

void make_copy(handler& group, const operand& to, const operand& from) {
  command& copy = detail::set_action(group, action::copy);
  copy.bytes = from.bytes.bytes();
  if (copy.bytes == 0 || (to.bytes.start == from.bytes.start && to.bytes.run_bytes == copy.bytes &&
                          from.bytes.run_bytes == copy.bytes)) {
    copy.kind = action::none;
  } else if (is_foreign(to, copy) || is_foreign(from, copy)) {
    copy.kind = action::host_task;
    copy.work = [to, from] { copy_through_host(to, from); };
  } else {
    copy.destination = to.bytes;
    copy.source = from.bytes;
    copy.is_all_on_host = to.holder == nullptr && from.holder == nullptr;
  }
}

void make_fill(handler& group, const operand& to, const void* pattern, std::size_t size) {
  if (is_foreign(to, detail::command_of(group))) {
    fail(errc::invalid, "the memory to fill belongs to another device, ", to.holder->info.name);
  }
  command& fill = detail::set_action(group, to.bytes.bytes() != 0 ? action::fill : action::none);
  const auto* first = static_cast<const std::byte*>(pattern);
  fill.destination = to.bytes;
  fill.bytes = to.bytes.bytes();
  fill.pattern.assign(first, first + size);
  fill.is_all_on_host = to.holder == nullptr;
}

} // namespace

void handler::memcpy(void* destination, const void* source, std::size_t bytes) {
  make_copy(*this, memory_at(destination, bytes, "destination"),
            memory_at(source, bytes, "source"));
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
  make_fill(*this, memory_at(destination, bytes, "destination"), pattern, size);
}

// Both are hints. Shared memory moves to a device before its next kernel in any case.
void handler::prefetch(const void*, std::size_t) { detail::set_action(*this, action::none); }
void handler::mem_advise(const void*, std::size_t, int) { detail::set_action(*this, action::none); }

void handler::set_copy(detail::copy_operand destination, detail::copy_operand source) {
  const command& user = detail::command_of(*this);
  operand to = elements_of(destination.accessor, user);
  operand from = elements_of(source.accessor, user);
  if (destination.is_pointer) {
    to = memory_at(destination.pointer, from.bytes.bytes(), "destination");
  } else if (source.is_pointer) {
    from = memory_at(source.pointer, to.bytes.bytes(), "source");
  } else if (to.bytes.bytes() < from.bytes.bytes()) {
    fail(errc::invalid, "a copy of ", from.bytes.bytes(), " bytes does not fit an accessor of ",
         to.bytes.bytes());
  }
  make_copy(*this, to, from);
  state_.operands[0] = destination.accessor;
  state_.operands[1] = source.accessor;
}

void handler::set_fill(detail::accessor_state* destination, const void* pattern) {
  make_fill(*this, elements_of(destination, detail::command_of(*this)), pattern,
            destination != nullptr ? destination->request.element_size : 0);
  state_.operands[0] = destination;
}

void handler::set_update_host(detail::accessor_state* elements) {
  command& update = detail::set_action(*this, action::host_task);
  state_.operands[0] = elements;
  update.work = [] {};
  if (elements == nullptr) {
    return;
  }
  // Whatever the accessor's mode and target, this command only reads, and on the host.
  const detail::ref<detail::accessor_state> accessor(elements);
  update.work = [accessor] {
    const std::size_t offset = accessor->offset;
    const std::byte* contents = accessor->storage->address(nullptr);
    if (accessor->program_copy != nullptr && accessor->program_copy != contents) {
      std::memcpy(static_cast<std::byte*>(accessor->program_copy) + offset, contents + offset,
                  accessor->bytes);
    }
  };
  for (kiln::core::requirement& use : update.requirements) {
    if (use.accessor.get() == elements) {
      use.place = nullptr;
      use.needs_contents = true;
    }
  }
  update.requirements.push_back(
      detail::range_of(elements->storage, elements->offset, elements->bytes));
}

} // namespace sycl
