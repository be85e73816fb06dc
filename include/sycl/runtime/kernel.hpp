// sycl::kernel_id, which names a kernel, and sycl::kernel, which is one in a bundle.
#pragma once

#include <kiln/abi/launch.hpp>
#include <sycl/runtime/context.hpp>

namespace sycl {
namespace detail {

struct kernel_state;

KILN_API kernel_id find_kernel_id(const void* name_tag);
[[noreturn]] KILN_API void throw_empty_group();

} // namespace detail

class KILN_API kernel_id {
public:
  kernel_id() = delete;

  const char* get_name() const noexcept;

  friend bool operator==(const kernel_id& a, const kernel_id& b) { return a.state_ == b.state_; }
  friend bool operator!=(const kernel_id& a, const kernel_id& b) { return a.state_ != b.state_; }

private:
  friend detail::internals;
  kernel_id(detail::internals, const void* unit) : state_(unit) {}

  const void* state_; ///< The library's first loaded kernel with that name.
};

template <typename KernelName>
kernel_id get_kernel_id() {
  return detail::find_kernel_id(&detail::kernel_name_tag<KernelName>);
}
KILN_API std::vector<kernel_id> get_kernel_ids();

KILN_API bool is_compatible(const std::vector<kernel_id>& kernels, const device& target);
template <typename KernelName>
bool is_compatible(const device& target) {
  return is_compatible({get_kernel_id<KernelName>()}, target);
}

class KILN_API kernel : public detail::handle<kernel, detail::kernel_state> {
public:
  kernel() = delete;

  KILN_INFO_QUERIES

  template <typename Param>
  typename Param::return_type get_info(const device& target) const;
  /// For the descriptors of ext/oneapi/kernel_queries.hpp.
  template <typename Param, typename... Arguments>
  typename Param::return_type ext_oneapi_get_info(const Arguments&... arguments) const {
    return Param::kiln_answer(*this, arguments...);
  }
  context get_context() const;
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

private:
  friend detail::internals;
  kernel(detail::internals, detail::ref<detail::kernel_state> state) : handle(std::move(state)) {}
};

} // namespace sycl

template <>
struct std::hash<sycl::kernel> : sycl::detail::handle_hash<sycl::kernel> {};
template <>
struct std::hash<sycl::kernel_id> {
  std::size_t operator()(const sycl::kernel_id& id) const noexcept {
    return reinterpret_cast<std::size_t>(sycl::detail::internals::state(id));
  }
};
