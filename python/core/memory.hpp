// The bytes of a kiln.Array, in a device's memory.
#pragma once

#include "element.hpp"
#include "queue.hpp"

namespace kiln::python {

/// Freeing it waits for its last use. Every member needs the GIL.
class memory {
public:
  /// Its contents are any.
  memory(queue_ref owner, std::size_t bytes, element type);
  memory(const memory&) = delete;
  memory& operator=(const memory&) = delete;
  ~memory();

  /// Call before a queue of the same device uses it. Another queue's commands are waited for.
  void move_to(const queue_ref& next);

  queue_ref user;         ///< The last one.
  sycl::event last_graph; ///< Before its last use, which sycl::free misses until that has printed.
  const std::size_t bytes;
  const element type;
  const kiln_abi::argument_type& pointer_type = type.pointer_type();
  std::byte* const data;
  bool is_exported = false; ///< Another library can read it at any time.
};

void bind_memory(nb::module_& module);

} // namespace kiln::python
