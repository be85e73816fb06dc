// A pointer whose type names an address space.
//
// Every pointer in generic IR is a plain one, and the JIT infers address spaces. So decorated and
// undecorated pointers are the same, and one template serves them, `void` and the legacy interface.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <sycl/detail/config.hpp>
#include <sycl/runtime/fwd.hpp>

#include <array> // Has the iterator tags, at a fraction of the cost of <iterator>.
#include <cstddef>
#include <type_traits>

namespace sycl {

using addrspace = access::address_space;
inline constexpr addrspace addrspace_global = addrspace::global_space;
inline constexpr addrspace addrspace_local = addrspace::local_space;
inline constexpr addrspace addrspace_private = addrspace::private_space;
inline constexpr addrspace addrspace_generic = addrspace::generic_space;

template <typename T>
struct remove_decoration {
  using type = T;
};
template <typename T>
using remove_decoration_t = typename remove_decoration<T>::type;

namespace detail {

/// Whether a `From*` may become a `To*` by gaining const or losing its type.
template <typename From, typename To>
inline constexpr bool pointee_converts =
    (std::is_void_v<To> || std::is_same_v<const From, const To>) &&
    (std::is_const_v<To> || !std::is_const_v<From>);

constexpr bool space_converts(addrspace from, addrspace to) {
  const bool is_usm = from == addrspace::ext_intel_global_device_space ||
                      from == addrspace::ext_intel_global_host_space;
  return from == to || (to == addrspace_generic && from != addrspace::constant_space) ||
         (to == addrspace_global && is_usm);
}

constexpr addrspace space_of(target where) {
  return where == target::local             ? addrspace_local
         : where == target::constant_buffer ? addrspace::constant_space
                                            : addrspace_global;
}

} // namespace detail

template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
class multi_ptr {
  static constexpr bool is_legacy = DecorateAddress == access::decorated::legacy;

  template <typename T, addrspace From>
  static constexpr bool converts_from =
      detail::pointee_converts<T, ElementType> && detail::space_converts(From, Space);

  /// From `void`, or from the generic address space.
  template <typename T, addrspace From>
  static constexpr bool casts_from =
      From == Space ? std::is_void_v<T> && (std::is_const_v<ElementType> || !std::is_const_v<T>)
                    : From == addrspace_generic && detail::pointee_converts<T, ElementType>;

  /// A buffer lies in device memory, which is a part of global memory.
  template <target Target>
  static constexpr addrspace space_of =
      Target == target::device && Space == addrspace::ext_intel_global_device_space
          ? Space
          : detail::space_of(Target);

  /// The legacy interface and constant buffers give a pointer to non-const even for reading.
  template <typename T, access_mode Mode, target Target>
  using accessed =
      std::conditional_t<is_legacy || Target != target::device || Mode != access_mode::read, T,
                         const T>;

public:
  static constexpr bool is_decorated = DecorateAddress == access::decorated::yes;
  static constexpr access::address_space address_space = Space;

  using value_type = ElementType;
  using pointer = ElementType*;
  using reference = std::add_lvalue_reference_t<ElementType>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;

  using element_type = ElementType;
  using pointer_t = pointer;
  using const_pointer_t = const ElementType*;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const ElementType>;

  multi_ptr() = default;
  multi_ptr(std::nullptr_t) {}

  template <bool Legacy = is_legacy, std::enable_if_t<Legacy, int> = 0>
  multi_ptr(pointer ptr) : ptr_(ptr) {}
  template <bool Legacy = is_legacy, std::enable_if_t<!Legacy, int> = 0>
  explicit multi_ptr(pointer ptr) : ptr_(ptr) {}

  template <typename T, addrspace From, access::decorated Decorated,
            std::enable_if_t<converts_from<T, From>, int> = 0>
  multi_ptr(const multi_ptr<T, From, Decorated>& other) : ptr_(other.get()) {}

  template <typename T, addrspace From, access::decorated Decorated,
            std::enable_if_t<casts_from<T, From> && !converts_from<T, From>, int> = 0>
  explicit multi_ptr(const multi_ptr<T, From, Decorated>& other)
      : ptr_(static_cast<pointer>(other.get())) {}

  template <typename T, int Dimensions, access_mode Mode, target Target,
            access::placeholder IsPlaceholder,
            std::enable_if_t<Target != target::host_task && Target != target::host_buffer &&
                                 converts_from<accessed<T, Mode, Target>, space_of<Target>>,
                             int> = 0>
  multi_ptr(const accessor<T, Dimensions, Mode, Target, IsPlaceholder>& source)
      : ptr_(const_cast<T*>(static_cast<const T*>(source.get_pointer()))) {}

  template <typename T, int Dimensions,
            std::enable_if_t<converts_from<T, addrspace_local>, int> = 0>
  multi_ptr(const local_accessor<T, Dimensions>& source)
      : ptr_(static_cast<T*>(source.get_pointer())) {}

  reference operator*() const { return *ptr_; }
  pointer operator->() const { return ptr_; }
  reference operator[](difference_type index) const { return ptr_[index]; }

  pointer get() const { return ptr_; }
  pointer get_raw() const { return ptr_; }
  pointer get_decorated() const { return ptr_; }
  /// Also gives the comparisons and the difference of two pointers.
  operator pointer() const { return ptr_; }

  /// A hint that no device of Kiln's gains from.
  void prefetch(std::size_t) const {}

  friend multi_ptr& operator+=(multi_ptr& lhs, difference_type r) {
    lhs.ptr_ += r;
    return lhs;
  }
  friend multi_ptr& operator-=(multi_ptr& lhs, difference_type r) { return lhs += -r; }
  friend multi_ptr& operator++(multi_ptr& mp) { return mp += 1; }
  friend multi_ptr& operator--(multi_ptr& mp) { return mp -= 1; }
  friend multi_ptr operator++(multi_ptr& mp, int) { return multi_ptr(mp.ptr_++); }
  friend multi_ptr operator--(multi_ptr& mp, int) { return multi_ptr(mp.ptr_--); }
  friend multi_ptr operator+(multi_ptr lhs, difference_type r) { return lhs += r; }
  friend multi_ptr operator+(difference_type l, multi_ptr rhs) { return rhs += l; }
  friend multi_ptr operator-(multi_ptr lhs, difference_type r) { return lhs -= r; }

  // A plain pointer cannot be ordered against nullptr.
  friend bool operator<(const multi_ptr&, std::nullptr_t) { return false; }
  friend bool operator>=(const multi_ptr&, std::nullptr_t) { return true; }
  friend bool operator>(const multi_ptr& mp, std::nullptr_t) { return mp.ptr_ != nullptr; }
  friend bool operator<=(const multi_ptr& mp, std::nullptr_t) { return mp.ptr_ == nullptr; }
  friend bool operator>(std::nullptr_t, const multi_ptr& mp) { return mp < nullptr; }
  friend bool operator<=(std::nullptr_t, const multi_ptr& mp) { return mp >= nullptr; }
  friend bool operator<(std::nullptr_t, const multi_ptr& mp) { return mp > nullptr; }
  friend bool operator>=(std::nullptr_t, const multi_ptr& mp) { return mp <= nullptr; }

private:
  pointer ptr_ = nullptr;
};

template <typename T, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
multi_ptr(accessor<T, Dimensions, Mode, Target, IsPlaceholder>)
    -> multi_ptr<std::conditional_t<Mode == access_mode::read, const T, T>,
                 detail::space_of(Target), access::decorated::no>;

template <typename T, int Dimensions>
multi_ptr(local_accessor<T, Dimensions>) -> multi_ptr<T, addrspace_local, access::decorated::no>;

/// Null if, in a kernel, `pointer` does not lie in `Space`.
template <access::address_space Space, access::decorated DecorateAddress, typename ElementType>
multi_ptr<ElementType, Space, DecorateAddress> address_space_cast(ElementType* pointer) {
  if constexpr (Space != addrspace_generic) {
    constexpr int wanted = Space == addrspace_private ? ::kiln_abi::private_space
                           : Space == addrspace_local ? ::kiln_abi::local_space
                                                      : ::kiln_abi::global_space;
    if (__kiln_on_device()) {
      if (__kiln_device_address_space(const_cast<std::remove_cv_t<ElementType>*>(pointer)) !=
          wanted) {
        return nullptr;
      }
    }
  }
  return multi_ptr<ElementType, Space, DecorateAddress>(pointer);
}

template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
multi_ptr<ElementType, Space, DecorateAddress> make_ptr(ElementType* pointer) {
  return sycl::address_space_cast<Space, DecorateAddress>(pointer);
}

#define KILN_POINTER_ALIASES(space)                                                                \
  template <typename ElementType, access::decorated IsDecorated = access::decorated::legacy>       \
  using space##_ptr = multi_ptr<ElementType, addrspace_##space, IsDecorated>;                      \
  template <typename ElementType>                                                                  \
  using raw_##space##_ptr = space##_ptr<ElementType, access::decorated::no>;                       \
  template <typename ElementType>                                                                  \
  using decorated_##space##_ptr = space##_ptr<ElementType, access::decorated::yes>;
KILN_POINTER_ALIASES(global)
KILN_POINTER_ALIASES(local)
KILN_POINTER_ALIASES(private)
KILN_POINTER_ALIASES(generic)
#undef KILN_POINTER_ALIASES

template <typename ElementType>
using constant_ptr = multi_ptr<ElementType, addrspace::constant_space>;

} // namespace sycl
