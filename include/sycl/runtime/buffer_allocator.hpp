// The default allocator of buffers, and how the library calls any other.
#pragma once

#include <kiln/abi/memory.hpp>
#include <sycl/runtime/fwd.hpp>
#include <sycl/runtime/handle.hpp>

#include <memory>

namespace sycl {

template <typename T>
class buffer_allocator {
public:
  using value_type = T;

  buffer_allocator() = default;
  template <typename U>
  constexpr buffer_allocator(const buffer_allocator<U>&) noexcept {}

  T* allocate(std::size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* memory, std::size_t count) { std::allocator<T>().deallocate(memory, count); }

  template <typename U>
  friend constexpr bool operator==(buffer_allocator, buffer_allocator<U>) noexcept {
    return true;
  }
  template <typename U>
  friend constexpr bool operator!=(buffer_allocator, buffer_allocator<U>) noexcept {
    return false;
  }
};

namespace detail {

template <typename Allocator>
class host_memory_from final : public host_memory {
  using traits = std::allocator_traits<Allocator>;
  using element = typename traits::value_type;

public:
  explicit host_memory_from(const Allocator& allocator) : allocator_(allocator) {}
  ~host_memory_from() override {
    if (memory_ != nullptr) {
      traits::deallocate(allocator_, memory_, count_);
    }
  }

  void* allocate(std::size_t bytes) override {
    count_ = (bytes + sizeof(element) - 1) / sizeof(element);
    memory_ = traits::allocate(allocator_, count_);
    return const_cast<std::remove_const_t<element>*>(memory_);
  }

private:
  Allocator allocator_;
  element* memory_ = nullptr;
  std::size_t count_ = 0;
};

template <typename Allocator>
ref<host_memory> host_memory_of(const Allocator& allocator) {
  return ref<host_memory>(new host_memory_from<Allocator>(allocator));
}
/// The library's own allocations are better aligned, and use huge pages.
template <typename T>
ref<host_memory> host_memory_of(const buffer_allocator<T>&) {
  return nullptr;
}

} // namespace detail
} // namespace sycl
