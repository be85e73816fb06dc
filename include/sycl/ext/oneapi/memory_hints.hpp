// DPC++'s promises and hints about accessors and memory. None changes how a program runs.
#pragma once

#include <sycl/runtime/property_list.hpp>

namespace sycl::ext::oneapi {
namespace property {

struct no_alias : sycl::detail::property<sycl::detail::property_key::no_alias> {};
struct no_offset : sycl::detail::property<sycl::detail::property_key::no_offset> {};

namespace buffer {
struct use_pinned_host_memory
    : sycl::detail::property<sycl::detail::property_key::use_pinned_host_memory> {};
} // namespace buffer

namespace usm {
struct device_read_only : sycl::detail::property<sycl::detail::property_key::device_read_only> {};
} // namespace usm

} // namespace property

inline constexpr property::no_alias no_alias;
inline constexpr property::no_offset no_offset;

template <typename... Properties>
class accessor_property_list : public property_list {
public:
  accessor_property_list(Properties... given) : property_list(given...) {}
};

namespace experimental {

inline void prepare_for_device_copy(const void*, std::size_t, const context&) {}
inline void prepare_for_device_copy(const void*, std::size_t, const queue&) {}
inline void release_from_device_copy(const void*, const context&) {}
inline void release_from_device_copy(const void*, const queue&) {}

} // namespace experimental
} // namespace sycl::ext::oneapi
