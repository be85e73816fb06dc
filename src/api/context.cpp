// sycl::context, and the members of sycl::exception that carry one.
#include "api/state.hpp"

namespace sycl {

using detail::fail;
using detail::is_one_of;

namespace {

detail::ref<detail::context_state> make_state(const std::vector<device>& listed,
                                              async_handler handler,
                                              const property_list& properties) {
  if (listed.empty()) {
    fail(errc::invalid, "a context needs a device");
  }
  std::vector<device> members;
  std::vector<kiln::runtime::device*> devices;
  for (const device& next : listed) {
    if (next.get_platform() != listed.front().get_platform()) {
      fail(errc::invalid, "the devices of a context must belong to one platform");
    }
    if (std::ranges::count(members, next) == 0) {
      members.push_back(next);
      devices.push_back(&detail::state_of(next).device);
    }
  }
  if (devices.size() > 1) {
    devices.front()->check_usable();
    devices = devices.front()->platform.join(devices);
  }
  return detail::ref(new detail::context_state(std::move(members), std::move(devices),
                                               std::move(handler), properties));
}

/// The values that every member has in a list.
template <typename Value>
std::vector<Value> common_values(const detail::context_state& context,
                                 std::vector<Value> kiln::runtime::device_info::* list) {
  std::vector<Value> values = context.devices.front()->info.*list;
  for (const kiln::runtime::device* next : context.devices) {
    std::erase_if(values,
                  [&](Value value) { return std::ranges::count(next->info.*list, value) == 0; });
  }
  return values;
}

} // namespace

kiln::runtime::device& detail::context_state::device_for(const sycl::device& member) const {
  const auto found = std::ranges::find(members, member);
  if (found == members.end()) {
    fail(errc::invalid, "the context does not hold the device ", info_of(member).name, " (",
         state_of(member).device.platform.info.name, ")");
  }
  return *devices[found - members.begin()];
}

const device& detail::context_state::member_for(const runtime::device& worker) const {
  return members.at(std::ranges::find(devices, &worker) - devices.begin());
}

void detail::throw_missing_property() {
  fail(errc::invalid, "get_property was asked for a property that the object does not have");
}

context::context(const device& member, async_handler handler, const property_list& properties)
    : context(std::vector{member}, std::move(handler), properties) {}
context::context(const device& member, const property_list& properties)
    : context(member, nullptr, properties) {}
context::context(async_handler handler, const property_list& properties)
    : context(device(), std::move(handler), properties) {}
context::context(const property_list& properties) : context(device(), properties) {}
context::context(const std::vector<device>& members, async_handler handler,
                 const property_list& properties)
    : handle(make_state(members, std::move(handler), properties)) {}
context::context(const std::vector<device>& members, const property_list& properties)
    : context(members, nullptr, properties) {}
context::context(const platform& owner, async_handler handler, const property_list& properties)
    : context(owner.get_devices(), std::move(handler), properties) {}
context::context(const platform& owner, const property_list& properties)
    : context(owner, nullptr, properties) {}

backend context::get_backend() const noexcept { return state_->members.front().get_backend(); }
platform context::get_platform() const { return state_->members.front().get_platform(); }
std::vector<device> context::get_devices() const { return state_->members; }
const property_list& context::properties() const noexcept { return state_->properties; }

template <typename Param>
typename Param::return_type context::get_info() const {
  using kiln::runtime::device_info;
  if constexpr (is_one_of<Param, info::context::platform>) {
    return get_platform();
  } else if constexpr (is_one_of<Param, info::context::devices>) {
    return get_devices();
  } else if constexpr (is_one_of<Param, info::context::atomic_memory_order_capabilities>) {
    return common_values(*state_, &device_info::atomic_memory_order_capabilities);
  } else if constexpr (is_one_of<Param, info::context::atomic_fence_order_capabilities>) {
    return common_values(*state_, &device_info::atomic_fence_order_capabilities);
  } else if constexpr (is_one_of<Param, info::context::atomic_memory_scope_capabilities>) {
    return common_values(*state_, &device_info::atomic_memory_scope_capabilities);
  } else {
    return common_values(*state_, &device_info::atomic_fence_scope_capabilities);
  }
}

KILN_INSTANTIATE(context, get_info, info::context::platform)
KILN_INSTANTIATE(context, get_info, info::context::devices)
KILN_INSTANTIATE(context, get_info, info::context::atomic_memory_order_capabilities)
KILN_INSTANTIATE(context, get_info, info::context::atomic_fence_order_capabilities)
KILN_INSTANTIATE(context, get_info, info::context::atomic_memory_scope_capabilities)
KILN_INSTANTIATE(context, get_info, info::context::atomic_fence_scope_capabilities)

exception::exception(context owner, std::error_code code, const std::string& what)
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): message_ only holds the text.
    : code_(code), message_(what), context_([owner] { return owner; }) {}
exception::exception(context owner, std::error_code code, const char* what)
    : exception(std::move(owner), code, std::string(what)) {}
exception::exception(context owner, std::error_code code)
    : exception(std::move(owner), code, code.message()) {}
exception::exception(context owner, int value, const std::error_category& category,
                     const std::string& what)
    : exception(std::move(owner), {value, category}, what) {}
exception::exception(context owner, int value, const std::error_category& category,
                     const char* what)
    : exception(std::move(owner), {value, category}, what) {}
exception::exception(context owner, int value, const std::error_category& category)
    : exception(std::move(owner), std::error_code{value, category}) {}

context exception::get_context() const {
  if (!context_) {
    fail(errc::invalid, "this exception has no context");
  }
  return context_();
}

} // namespace sycl
