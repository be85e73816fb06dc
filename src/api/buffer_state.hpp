// What the handles of buffers and accessors point to.
#pragma once

#include "api/state.hpp"

#include <sycl/runtime/accessor.hpp>

namespace sycl::detail {

/// A whole buffer, a sub-buffer or a reinterpretation: a range of some storage.
struct buffer_state final : counted {
  ~buffer_state() override;

  ref<runtime::shared_buffer> storage;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  property_list properties;
  ref<buffer_state> parent; ///< Null for the buffer that made the storage.
  bool is_sub_buffer = false;
  /// Set for a reinterpretation, which ends its life together with the buffer that it views.
  bool is_view = false;

  buffer_source source;
  bool writes_back = true;
  /// If it has a value, that takes the place of `source` as the target of the write-back.
  std::optional<std::function<void(const void*)>> destination;
  ref<counted> native; ///< The back end's object that it was made from, if any.

  /// The buffer that decides where this one's contents go in the end.
  buffer_state& principal() { return is_view ? parent->principal() : *this; }
  buffer_state& root() { return parent ? parent->root() : *this; }
};

struct accessor_state final : counted {
  ~accessor_state() override;

  /// The accessor's elements in a device's copy of the buffer, or with null the host's.
  runtime::byte_box elements(runtime::device* device) const;
  runtime::requirement requirement_in(runtime::device* device) const;

  ref<runtime::shared_buffer> storage;
  std::size_t offset = 0; ///< Of the buffer in its storage.
  std::size_t bytes = 0;
  access_request request;
  property_list properties;
  void* program_copy = nullptr; ///< The memory that the buffer was made from, if it is writable.

  // Only a host accessor keeps its buffer from ending, and later commands from starting.
  ref<buffer_state> buffer;
  ref<runtime::command> hold;
};

/// Where kernels on a device keep buffers: null if that is the host's memory.
inline runtime::device* memory_of(runtime::device& device) {
  return device.shares_host_memory() ? nullptr : &device;
}

/// Where the buffer of an accessor's requirement starts, in the copy that it uses.
inline std::byte* address_of(const runtime::requirement& use) {
  return use.buffer->address(use.device) + static_cast<const accessor_state&>(*use.accessor).offset;
}

/// A requirement to read on the host. An empty range counts as one byte, so that it still orders.
runtime::requirement range_of(const ref<runtime::shared_buffer>& storage, std::size_t offset,
                              std::size_t bytes);

bool box_fits(const triple& box, const triple& offset, const triple& array);

/// Adds the accessor's requirement to the group, unless it is there.
void add_requirement(handler& group, accessor_state& elements);

/// The group's requirement for an accessor. Throws `code` if it has none.
const runtime::requirement& requirement_for(const runtime::command& group, const void* accessor,
                                            errc code = errc::kernel_argument);

/// Waits for the commands that conflict with `use`, and keeps later ones waiting until the result
/// is finished. Moves no data.
ref<runtime::command> hold_on_host(runtime::requirement use);

} // namespace sycl::detail
