// sycl::context, and the members of sycl::exception that carry one.
#include "api/state.hpp"

namespace sycl {

using detail::fail;
using detail::is_one_of;

namespace {

const device& only_device(const std::vector<device>& members) {
  if (members.empty()) {
    fail(errc::invalid, "a context needs a device");
  }
  if (std::ranges::count(members, members.front()) != std::ssize(members)) {
    fail(errc::invalid, "the devices of a context must belong to one platform, and each of Kiln's "
                        "platforms holds one device");
  }
  return members.front();
}

} // namespace

void detail::check_member(const context& owner, const device& target) {
  if (state_of(owner).member != target) {
    fail(errc::invalid, "the context does not hold the device ", info_of(target).name, " (",
         info_of(target).platform_name, ")");
  }
}

void detail::throw_missing_property() {
  fail(errc::invalid, "get_property was asked for a property that the object does not have");
}

context::context(const device& member, async_handler handler, const property_list& properties)
    : handle(detail::ref(new detail::context_state(member, detail::state_of(member).backend,
                                                   std::move(handler), properties))) {}
context::context(const device& member, const property_list& properties)
    : context(member, nullptr, properties) {}
context::context(async_handler handler, const property_list& properties)
    : context(device(), std::move(handler), properties) {}
context::context(const property_list& properties) : context(device(), properties) {}
context::context(const std::vector<device>& members, async_handler handler,
                 const property_list& properties)
    : context(only_device(members), std::move(handler), properties) {}
context::context(const std::vector<device>& members, const property_list& properties)
    : context(members, nullptr, properties) {}
context::context(const platform& owner, async_handler handler, const property_list& properties)
    : context(owner.get_devices(), std::move(handler), properties) {}
context::context(const platform& owner, const property_list& properties)
    : context(owner, nullptr, properties) {}

backend context::get_backend() const noexcept { return state_->member.get_backend(); }
platform context::get_platform() const { return state_->member.get_platform(); }
std::vector<device> context::get_devices() const { return {state_->member}; }
const property_list& context::properties() const noexcept { return state_->properties; }

template <typename Param>
typename Param::return_type context::get_info() const {
  const auto& values = state_->backend.info;
  if constexpr (is_one_of<Param, info::context::platform>) {
    return get_platform();
  } else if constexpr (is_one_of<Param, info::context::devices>) {
    return get_devices();
  } else if constexpr (is_one_of<Param, info::context::atomic_memory_order_capabilities>) {
    return values.atomic_memory_order_capabilities;
  } else if constexpr (is_one_of<Param, info::context::atomic_fence_order_capabilities>) {
    return values.atomic_fence_order_capabilities;
  } else if constexpr (is_one_of<Param, info::context::atomic_memory_scope_capabilities>) {
    return values.atomic_memory_scope_capabilities;
  } else {
    return values.atomic_fence_scope_capabilities;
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
