// The queries of devices and platforms.
#include "api/state.hpp"

#include <kiln/abi/intrinsics.hpp>

namespace sycl {

using detail::fail;
using detail::internals;
using detail::is_one_of;

namespace {

namespace descriptor = info::device;
using kiln::runtime::device_info;

#define KILN_DEVICE_INFO(name, type)                                                               \
  const type& stored(const device_info& values, descriptor::name) { return values.name; }
#include <sycl/runtime/device_info.def>
#undef KILN_DEVICE_INFO

template <int Dimensions>
range<Dimensions> stored(const device_info& values, descriptor::max_work_item_sizes<Dimensions>) {
  range<Dimensions> sizes;
  for (int d = 0; d < Dimensions; ++d) {
    sizes[d] = values.max_local_size[Dimensions - 1 - d];
  }
  return sizes;
}

} // namespace

backend device::get_backend() const noexcept { return state_->device.platform.info.backend; }
platform device::get_platform() const { return internals::make<platform>(state_->platform); }
bool device::has(aspect feature) const { return state_->device.info.has(feature); }

bool device::has_extension(const std::string& extension) const {
  return std::ranges::count(state_->device.info.extensions, extension) != 0;
}

void device::refuse_partition() const {
  fail(errc::feature_not_supported, state_->device.info.name, " cannot be split into sub-devices");
}

template <typename Param>
typename Param::return_type device::get_info() const {
  const device_info& values = state_->device.info;
  if (is_one_of<Param, descriptor::profile, descriptor::execution_capabilities,
                descriptor::preferred_interop_user_sync> &&
      values.profile.empty()) {
    fail(errc::invalid, "this query is only for OpenCL devices, and ", values.name, " is not one");
  }
  if constexpr (is_one_of<Param, descriptor::platform>) {
    return get_platform();
  } else if constexpr (is_one_of<Param, descriptor::parent_device>) {
    fail(errc::invalid, values.name, " is not a sub-device, so it has no parent");
  } else if constexpr (is_one_of<Param, descriptor::built_in_kernel_ids>) {
    return {};
  } else if constexpr (is_one_of<Param, descriptor::max_clock_frequency>) {
    return state_->device.clock_megahertz();
  } else {
    return stored(values, Param{});
  }
}

#define KILN_DEVICE_INFO(name, type) KILN_INSTANTIATE(device, get_info, descriptor::name)
#include <sycl/runtime/device_info.def>
#undef KILN_DEVICE_INFO
KILN_INSTANTIATE(device, get_info, descriptor::platform)
KILN_INSTANTIATE(device, get_info, descriptor::parent_device)
KILN_INSTANTIATE(device, get_info, descriptor::built_in_kernel_ids)
KILN_INSTANTIATE(device, get_info, descriptor::max_clock_frequency)
KILN_INSTANTIATE(device, get_info, descriptor::max_work_item_sizes<1>)
KILN_INSTANTIATE(device, get_info, descriptor::max_work_item_sizes<2>)
KILN_INSTANTIATE(device, get_info, descriptor::max_work_item_sizes<3>)

backend platform::get_backend() const noexcept { return state_->platform.info.backend; }

bool platform::has(aspect feature) const {
  return std::ranges::all_of(get_devices(), [&](const device& next) { return next.has(feature); });
}

bool platform::has_extension(const std::string& extension) const {
  return std::ranges::all_of(get_devices(),
                             [&](const device& next) { return next.has_extension(extension); });
}

template <typename Param>
typename Param::return_type platform::get_info() const {
  if constexpr (is_one_of<Param, info::platform::extensions>) {
    std::vector<std::string> shared = detail::info_of(get_devices().front()).extensions;
    std::erase_if(shared, [&](const std::string& name) { return !has_extension(name); });
    return shared;
  } else {
    const kiln::runtime::platform_info& values = state_->platform.info;
    return is_one_of<Param, info::platform::name>      ? values.name
           : is_one_of<Param, info::platform::vendor>  ? values.vendor
           : is_one_of<Param, info::platform::version> ? values.version
                                                       : values.profile;
  }
}

KILN_INSTANTIATE(platform, get_info, info::platform::name)
KILN_INSTANTIATE(platform, get_info, info::platform::vendor)
KILN_INSTANTIATE(platform, get_info, info::platform::version)
KILN_INSTANTIATE(platform, get_info, info::platform::profile)
KILN_INSTANTIATE(platform, get_info, info::platform::extensions)

std::vector<std::size_t> detail::sub_group_sizes_to_warp(const device& asked) {
  std::vector<std::size_t> sizes = asked.get_info<info::device::sub_group_sizes>();
  std::erase_if(sizes, [](std::size_t size) { return size > kiln_abi::warp_size; });
  return sizes;
}

} // namespace sycl
