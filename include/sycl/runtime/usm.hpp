// Unified shared memory: allocation, queries and the C++ allocator.
#pragma once

#include <sycl/runtime/queue.hpp>

namespace sycl {

namespace usm {
enum class alloc { host, device, shared, unknown };
}

namespace detail {

/// Null if there is no memory, or `alignment` is neither zero nor a power of two. `target` may be
/// null for host memory.
KILN_API void* allocate_usm(std::size_t alignment, std::size_t count, std::size_t element_size,
                            std::size_t element_alignment, const device* target,
                            const context& owner, usm::alloc kind);
/// Throws unless `target` belongs to `owner` and offers `kind`.
KILN_API void check_usm(const device* target, const context& owner, usm::alloc kind);
[[noreturn]] KILN_API void throw_allocation_failure(std::size_t count, std::size_t element_size);

/// What one element of an allocation of `T` is; the untyped functions count bytes.
template <typename T>
using usm_element = std::conditional_t<std::is_void_v<T>, char, T>;

template <typename T>
T* allocate_usm(std::size_t alignment, std::size_t count, const device* target,
                const context& owner, usm::alloc kind) {
  return static_cast<T*>(allocate_usm(alignment, count, sizeof(usm_element<T>),
                                      alignof(usm_element<T>), target, owner, kind));
}
template <typename T>
T* allocate_usm(std::size_t alignment, std::size_t count, const queue& user, usm::alloc kind) {
  const device target = user.get_device();
  return allocate_usm<T>(alignment, count, &target, user.get_context(), kind);
}

} // namespace detail

// Each function exists with and without an alignment; without `T` it counts bytes.
#define KILN_USM_FUNCTIONS(suffix, arguments, ...)                                                 \
  template <typename T = void>                                                                     \
  T* aligned_alloc##suffix(std::size_t alignment, std::size_t count, __VA_ARGS__,                  \
                           const property_list& = {}) {                                            \
    return detail::allocate_usm<T>(alignment, count, KILN_USM_UNWRAP arguments);                   \
  }                                                                                                \
  template <typename T = void>                                                                     \
  T* malloc##suffix(std::size_t count, __VA_ARGS__, const property_list& = {}) {                   \
    return detail::allocate_usm<T>(0, count, KILN_USM_UNWRAP arguments);                           \
  }
#define KILN_USM_UNWRAP(...) __VA_ARGS__
KILN_USM_FUNCTIONS(_device, (&target, owner, usm::alloc::device), const device& target,
                   const context& owner)
KILN_USM_FUNCTIONS(_shared, (&target, owner, usm::alloc::shared), const device& target,
                   const context& owner)
KILN_USM_FUNCTIONS(_host, (nullptr, owner, usm::alloc::host), const context& owner)
KILN_USM_FUNCTIONS(, (&target, owner, kind), const device& target, const context& owner,
                   usm::alloc kind)
KILN_USM_FUNCTIONS(_device, (user, usm::alloc::device), const queue& user)
KILN_USM_FUNCTIONS(_shared, (user, usm::alloc::shared), const queue& user)
KILN_USM_FUNCTIONS(_host, (user, usm::alloc::host), const queue& user)
KILN_USM_FUNCTIONS(, (user, kind), const queue& user, usm::alloc kind)
#undef KILN_USM_UNWRAP
#undef KILN_USM_FUNCTIONS

KILN_API void free(void* memory, const context& owner);
KILN_API void free(void* memory, const queue& user);
KILN_API usm::alloc get_pointer_type(const void* memory, const context& owner);
KILN_API device get_pointer_device(const void* memory, const context& owner);

template <typename T, usm::alloc Kind, std::size_t Alignment = 0>
class usm_allocator : public detail::property_owner<usm_allocator<T, Kind, Alignment>> {
  static_assert(Kind == usm::alloc::host || Kind == usm::alloc::shared,
                "an allocator's memory must be accessible on the host");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  template <typename U>
  struct rebind {
    using other = usm_allocator<U, Kind, Alignment>;
  };

  usm_allocator() = delete;
  usm_allocator(const context& owner, const device& target, const property_list& properties = {})
      : context_(owner), device_(target), properties_(properties) {
    detail::check_usm(&device_, context_, Kind);
  }
  usm_allocator(const queue& user, const property_list& properties = {})
      : usm_allocator(user.get_context(), user.get_device(), properties) {}
  // Moves copy, because containers go on using an allocator that they moved from.
  usm_allocator(const usm_allocator&) = default;
  usm_allocator& operator=(const usm_allocator&) = default;
  template <typename U>
  usm_allocator(const usm_allocator<U, Kind, Alignment>& other) noexcept
      : context_(other.context_), device_(other.device_), properties_(other.properties_) {}

  T* allocate(std::size_t count) {
    T* memory = detail::allocate_usm<T>(Alignment, count, &device_, context_, Kind);
    if (memory == nullptr && count != 0) {
      detail::throw_allocation_failure(count, sizeof(T));
    }
    return memory;
  }
  void deallocate(T* memory, std::size_t) { sycl::free(memory, context_); }

  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  friend bool operator==(const usm_allocator& a,
                         const usm_allocator<U, OtherKind, OtherAlignment>& b) {
    return Kind == OtherKind && Alignment == OtherAlignment && a.shares_memory_with(b);
  }
  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  friend bool operator!=(const usm_allocator& a,
                         const usm_allocator<U, OtherKind, OtherAlignment>& b) {
    return !(a == b);
  }

private:
  template <typename, usm::alloc, std::size_t>
  friend class usm_allocator;
  friend detail::property_owner<usm_allocator>;

  const property_list& properties() const noexcept { return properties_; }
  template <typename Other>
  bool shares_memory_with(const Other& other) const {
    return context_ == other.context_ && device_ == other.device_;
  }

  context context_;
  device device_;
  property_list properties_;
};

} // namespace sycl
