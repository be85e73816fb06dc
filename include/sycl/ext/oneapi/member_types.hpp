// What the members in handler_members.inc and queue_members.inc need to be declared.
#pragma once

#include <kiln/abi/globals.hpp>

#include <type_traits>

namespace sycl {
namespace ext::oneapi::experimental {

template <typename T, typename Properties>
class device_global;

enum class queue_state { executing, recording };
enum class graph_state { modifiable, executable };
template <graph_state State = graph_state::modifiable>
class command_graph;

} // namespace ext::oneapi::experimental

namespace detail {

using modifiable_graph = ext::oneapi::experimental::command_graph<>;
using executable_graph =
    ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>;

/// Runs `Kernel`, and embeds the properties.
template <typename Kernel, typename... Properties>
struct kernel_with_properties;

/// `row_count` rows of `width` elements, whose starts are `pitch` elements apart.
struct rectangle {
  std::size_t element_size;
  std::size_t pitch;
  std::size_t width;
  std::size_t row_count;
};

template <typename T>
inline constexpr std::size_t element_count = 1;
template <typename T, std::size_t Count>
inline constexpr std::size_t element_count<T[Count]> = Count * element_count<T>;

} // namespace detail
} // namespace sycl
