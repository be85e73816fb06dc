// Accessors to the memory that the work-items of a group share.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <sycl/runtime/accessor_elements.hpp>
#include <sycl/runtime/buffer.hpp>

namespace sycl {
namespace detail {

template <int Dimensions>
class local_window {
public:
  static constexpr auto space = access::address_space::local_space;
  static constexpr bool is_dense = true;

  local_window() = default;
  local_window(const range<Dimensions>& extent, local_allocation allocation)
      : placement_{allocation.offset, extent}, identity_(allocation.identity) {}

  template <typename T>
  T* first() const noexcept {
    if (KILN_ON_DEVICE()) {
      return static_cast<T*>(__kiln_device_local_array(placement_.offset, count() * sizeof(T)));
    }
    return nullptr;
  }
  const range<Dimensions>& array() const noexcept { return placement_.extent; }
  const range<Dimensions>& box() const noexcept { return placement_.extent; }
  std::size_t count() const noexcept { return placement_.extent.size(); }
  std::size_t identity() const noexcept { return identity_; }
  static property_list properties() noexcept { return {}; }

private:
  struct KILN_CAPTURE("extent") placement {
    std::size_t offset = 0;
    range<Dimensions> extent;
  };

  placement placement_;
  std::size_t identity_ = 0;
};

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): the accessor classes inherit these.
template <typename Derived, typename DataT, int Dimensions, access_mode Mode>
class local_accessor_base : public accessor_elements<Derived, DataT, Dimensions, Mode,
                                                     local_window<array_dimensions<Dimensions>>> {
  static constexpr int rank = array_dimensions<Dimensions>;
  using window = local_window<rank>;
  using base = accessor_elements<Derived, DataT, Dimensions, Mode, window>;

public:
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<DataT, window::space, IsDecorated>;

  local_accessor_base() = default;
  template <int N = Dimensions, std::enable_if_t<N == 0, int> = 0>
  local_accessor_base(handler& group, const property_list& = {}) : base(allocate(group, 1)) {}
  template <int N = Dimensions, std::enable_if_t<(N > 0), int> = 0>
  local_accessor_base(range<rank> extent, handler& group, const property_list& = {})
      : base(allocate(group, extent)) {}

  using base::operator=;

  accessor_ptr<access::decorated::legacy> get_pointer() const noexcept {
    return get_multi_ptr<access::decorated::legacy>();
  }
  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->state_.template first<DataT>());
  }

protected:
  local_accessor_base(internals, const window& place) : base(place) {}

private:
  static window allocate(handler& group, const range<rank>& extent) {
    return {extent, allocate_local(group, to_triple(extent, 1), sizeof(DataT), alignof(DataT))};
  }
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

} // namespace detail

template <typename DataT, int Dimensions>
class local_accessor
    : public detail::local_accessor_base<local_accessor<DataT, Dimensions>, DataT, Dimensions,
                                         detail::default_access_mode<DataT>> {
  using base = typename local_accessor::local_accessor_base;

public:
  using base::base;
  using base::operator=;

  local_accessor() = default;
  template <typename T, std::enable_if_t<std::is_same_v<const T, DataT>, int> = 0>
  local_accessor(const local_accessor<T, Dimensions>& other)
      : base(detail::internals{}, detail::internals::state(other)) {}
};

/// SYCL 1.2.1's spelling.
template <typename DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>
    : public detail::local_accessor_base<
          accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>, DataT, Dimensions,
          Mode> {
  using base = typename accessor::local_accessor_base;

public:
  using base::base;
  using base::operator=;
};

} // namespace sycl

template <typename DataT, int Dimensions>
struct std::hash<sycl::local_accessor<DataT, Dimensions>> : sycl::detail::accessor_hash {};
