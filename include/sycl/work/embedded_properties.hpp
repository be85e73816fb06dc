// Gives a kernel the properties that its function object lists, as if they were attributes.
#pragma once

#include <sycl/detail/config.hpp>

#include <type_traits>
#include <utility>

namespace sycl {
namespace ext::oneapi::experimental {

template <typename... Properties>
class properties;
struct properties_tag {};

} // namespace ext::oneapi::experimental

namespace detail {

template <typename... Properties>
using static_properties = ext::oneapi::experimental::properties<Properties...>;

template <typename... Properties>
static_properties<Properties...>* as_properties(const static_properties<Properties...>&);

/// A pointer to the list, where the function object has one. The braces keep a `get` that is meant
/// for something else from being instantiated.
template <typename Kernel>
using embedded_properties = decltype(detail::as_properties(
    std::declval<Kernel&>().get({ext::oneapi::experimental::properties_tag{}})));

template <typename Kernel, typename = void>
inline constexpr bool embeds_properties = false;
template <typename Kernel>
inline constexpr bool embeds_properties<Kernel, std::void_t<embedded_properties<Kernel>>> = true;

template <typename... Properties>
void declare_properties(static_properties<Properties...>*) {
  (Properties::key_t::kiln_declare(Properties{}), ...);
}

/// Whatever calls a kernel's function object that `embeds_properties` must call this too.
template <typename Kernel>
void declare_embedded_properties() {
  detail::declare_properties(embedded_properties<Kernel>{});
}

} // namespace detail
} // namespace sycl
