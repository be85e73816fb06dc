// What buffers, accessors and copies pass to the library. Programs compile in these layouts.
#pragma once

#include <kiln/abi/counted.hpp>
#include <sycl/runtime/fwd.hpp>

#include <memory>

namespace sycl::detail {

struct accessor_state;
struct buffer_state;

/// Sizes or positions in SYCL's order, with leading dimensions added to make three.
struct triple {
  std::size_t values[3];
};

/// The user's memory that a buffer starts from.
struct buffer_source {
  const void* data = nullptr;
  bool is_writable = false;
  std::shared_ptr<const void> owner = nullptr;
};

struct element_layout {
  std::size_t size;
  std::size_t alignment;
  bool is_const;
};

/// One allocation from a user's allocator, made if it is needed and freed with this object.
class host_memory : public counted {
public:
  virtual void* allocate(std::size_t bytes) = 0;
};

struct access_request {
  access_mode mode;
  target place;
  std::size_t element_size;
  triple array; ///< The whole buffer.
  triple box;
  triple offset;
};

/// One side of a copy: an accessor's elements, or else the memory at `pointer`.
struct copy_operand {
  copy_operand(accessor_state* elements) : accessor(elements) {}
  explicit copy_operand(const void* memory) : pointer(memory), is_pointer(true) {}

  accessor_state* accessor = nullptr;
  const void* pointer = nullptr;
  bool is_pointer = false;
};

struct local_allocation {
  std::size_t offset;
  std::size_t identity; ///< Not zero, and no other allocation of the process has it.
};
KILN_API local_allocation allocate_local(handler& group, const triple& extent, std::size_t size,
                                         std::size_t alignment);

} // namespace sycl::detail
