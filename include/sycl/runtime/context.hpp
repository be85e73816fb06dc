// sycl::context, the owner of unified shared memory and of a fallback for asynchronous errors.
#pragma once

#include <sycl/exception.hpp>
#include <sycl/runtime/device.hpp>
#include <sycl/runtime/property_list.hpp>

namespace sycl {
namespace detail {
struct context_state;
}

class KILN_API context : public detail::handle<context, detail::context_state>,
                         public detail::property_owner<context> {
public:
  explicit context(const property_list& properties = {});
  explicit context(async_handler handler, const property_list& properties = {});
  explicit context(const device& member, const property_list& properties = {});
  explicit context(const device& member, async_handler handler,
                   const property_list& properties = {});
  explicit context(const platform& owner, const property_list& properties = {});
  explicit context(const platform& owner, async_handler handler,
                   const property_list& properties = {});
  explicit context(const std::vector<device>& members, const property_list& properties = {});
  explicit context(const std::vector<device>& members, async_handler handler,
                   const property_list& properties = {});

  KILN_INFO_QUERIES

  platform get_platform() const;
  std::vector<device> get_devices() const;
  bool is_host() const { return false; }

private:
  friend detail::internals;
  friend property_owner;
  context(detail::internals, detail::ref<detail::context_state> state) : handle(std::move(state)) {}
  const property_list& properties() const noexcept;
};

} // namespace sycl

template <>
struct std::hash<sycl::context> : sycl::detail::handle_hash<sycl::context> {};
