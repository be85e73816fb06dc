// The base of every class with reference semantics.
#pragma once

#include <kiln/abi/counted.hpp>

namespace sycl::detail {

/// How the library and the other headers reach the inside of a SYCL object.
struct internals {
  template <typename Object>
  static auto& state(Object& object) noexcept {
    return object.state_;
  }
  template <typename Object, typename... Arguments>
  static Object make(Arguments&&... arguments) {
    return Object(internals{}, static_cast<Arguments&&>(arguments)...);
  }
};

/// The base of a SYCL class whose copies share one `State`.
template <typename Derived, typename State>
class handle {
public:
  friend bool operator==(const Derived& a, const Derived& b) noexcept {
    return a.handle::state_ == b.handle::state_;
  }
  friend bool operator!=(const Derived& a, const Derived& b) noexcept { return !(a == b); }

private:
  friend Derived;
  friend internals;
  explicit handle(ref<State> state) noexcept : state_(static_cast<ref<State>&&>(state)) {}

  ref<State> state_;
};

/// The base of std::hash for a `handle`.
template <typename Object>
struct handle_hash {
  std::size_t operator()(const Object& object) const noexcept {
    return reinterpret_cast<std::size_t>(internals::state(object).address());
  }
};

} // namespace sycl::detail
