// Properties, their traits and the list that constructors take.
#pragma once

#include <sycl/runtime/fwd.hpp>
#include <sycl/runtime/handle.hpp>

namespace sycl {
namespace detail {

enum class property_key : unsigned {
  no_init,
  in_order,
  enable_profiling,
  initialize_to_identity,
  buffer_use_host_ptr,
  buffer_use_mutex,
  buffer_context_bound,
  image_use_host_ptr,
  image_use_mutex,
  image_context_bound,
  priority_low,
  priority_normal,
  priority_high,
  discard_events,
  immediate_command_list,
  no_immediate_command_list,
  graph_no_cycle_check,
  graph_assume_buffer_outlives_graph,
  graph_updatable,
  graph_enable_profiling,
  no_alias,
  no_offset,
  use_pinned_host_memory,
  device_read_only
};

/// Deriving from this makes a class a property.
template <property_key Key>
struct property {
  static constexpr property_key kiln_property = Key;
};

[[noreturn]] KILN_API void throw_missing_property();

} // namespace detail

template <typename Property, typename = void>
struct is_property : std::false_type {};
template <typename Property>
struct is_property<Property, std::void_t<decltype(Property::kiln_property)>> : std::true_type {};
template <typename Property>
inline constexpr bool is_property_v = is_property<Property>::value;

template <typename Property, typename SyclObject>
struct is_property_of : std::false_type {};
template <typename Property, typename SyclObject>
inline constexpr bool is_property_of_v = is_property_of<Property, SyclObject>::value;

/// One bit for each property; only one that carries a value allocates.
class property_list {
public:
  property_list() = default;
  template <typename... Properties, std::enable_if_t<(is_property_v<Properties> && ...), int> = 0>
  property_list(Properties... properties) {
    (add(properties), ...);
  }

  template <typename Property>
  bool has_property() const noexcept {
    if constexpr (is_property_v<Property>) {
      return (present_ & bit(Property::kiln_property)) != 0;
    } else {
      return false;
    }
  }

  template <typename Property>
  Property get_property() const {
    if (!has_property<Property>()) {
      detail::throw_missing_property();
    }
    if constexpr (std::is_empty_v<Property>) {
      return Property{};
    } else {
      const entry* found = values_.get();
      while (found->key != Property::kiln_property) {
        found = found->next.get();
      }
      return static_cast<const entry_of<Property>*>(found)->value;
    }
  }

private:
  struct entry : detail::counted {
    detail::property_key key{};
    detail::ref<entry> next;
  };
  template <typename Property>
  struct entry_of final : entry {
    explicit entry_of(const Property& property) : value(property) {}
    Property value;
  };

  static constexpr unsigned bit(detail::property_key key) {
    return 1U << static_cast<unsigned>(key);
  }

  template <typename Property>
  void add([[maybe_unused]] const Property& property) {
    present_ |= bit(Property::kiln_property);
    if constexpr (!std::is_empty_v<Property>) {
      detail::ref<entry> added(new entry_of<Property>(property));
      added->key = Property::kiln_property;
      added->next = values_;
      values_ = added;
    }
  }

  unsigned present_ = 0;
  detail::ref<entry> values_;
};

namespace detail {

/// The property queries of a class whose `properties()` returns its list.
template <typename Derived>
class property_owner {
public:
  template <typename Property>
  bool has_property() const noexcept {
    return static_cast<const Derived*>(this)->properties().template has_property<Property>();
  }
  template <typename Property>
  Property get_property() const {
    return static_cast<const Derived*>(this)->properties().template get_property<Property>();
  }

private:
  friend Derived;
  property_owner() = default;
};

} // namespace detail

namespace property {
struct no_init : detail::property<detail::property_key::no_init> {};

namespace queue {
struct in_order : detail::property<detail::property_key::in_order> {};
struct enable_profiling : detail::property<detail::property_key::enable_profiling> {};
} // namespace queue

namespace reduction {
struct initialize_to_identity : detail::property<detail::property_key::initialize_to_identity> {};
} // namespace reduction
} // namespace property

inline constexpr property::no_init no_init;

} // namespace sycl
