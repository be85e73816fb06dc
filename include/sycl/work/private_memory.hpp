// sycl::private_memory, a variable for each work-item of a hierarchical group.
#pragma once

#include <sycl/work/group.hpp>

#include <new>
#include <stdexcept>

namespace sycl {

/// A variable of the group, which holds every work-item's object.
template <typename T, int Dimensions = 1>
class private_memory {
public:
  private_memory(const group<Dimensions>& owner) : count_(owner.get_local_linear_range()) {
    if (count_ > capacity)
      throw std::length_error("sycl::private_memory serves groups of at most 1024 work-items");
    for (std::size_t i = 0; i < count_; ++i)
      ::new (static_cast<void*>(cells_ + i)) cell;
  }
  private_memory(const private_memory&) = delete;
  private_memory& operator=(const private_memory&) = delete;
  ~private_memory() {
    for (std::size_t i = 0; i < count_; ++i)
      cells_[i].~cell();
  }

  T& operator()(const h_item<Dimensions>& place) {
    return cells_[place.get_physical_local().get_linear_id()].value;
  }

private:
  static constexpr std::size_t capacity = 1024;

  struct cell { // `T` may be an array.
    T value;
  };

  std::size_t count_;
  union { // Only the first `count_` are constructed.
    cell cells_[capacity];
  };
};

} // namespace sycl
