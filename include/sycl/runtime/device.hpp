// sycl::device, sycl::platform and the selectors that choose among them.
#pragma once

#include <sycl/runtime/handle.hpp>
#include <sycl/runtime/info.hpp>

#include <functional>

namespace sycl {
namespace ext::oneapi {
enum class peer_access { access_supported, atomics_supported };
} // namespace ext::oneapi

namespace detail {

struct device_state;
struct platform_state;

template <typename Selector>
using if_selector =
    std::enable_if_t<std::is_invocable_r_v<int, const Selector&, const device&>, int>;

/// Scores the devices of one type, or of `all`. The runtime knows these selectors, and loads only
/// the drivers that could win.
KILN_API int score_by_type(const device& candidate, info::device_type type);
KILN_API device select_by_type(info::device_type type);
KILN_API device select_by_score(int (*score)(const void* selector, const device& candidate),
                                const void* selector);

} // namespace detail

class KILN_API device : public detail::handle<device, detail::device_state> {
public:
  device();
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit device(const Selector& selector);

  KILN_INFO_QUERIES

  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return has(aspect::accelerator); }
  /// SYCL 1.2.1's host device does not exist in SYCL 2020; Kiln's `host` is an ordinary CPU.
  bool is_host() const { return false; }
  platform get_platform() const;
  bool has(aspect feature) const;
  bool has_extension(const std::string& extension) const;

  template <info::partition_property Property,
            std::enable_if_t<Property == info::partition_property::partition_equally, int> = 0>
  std::vector<device> create_sub_devices(std::size_t) const {
    refuse_partition();
  }
  template <info::partition_property Property,
            std::enable_if_t<Property == info::partition_property::partition_by_counts, int> = 0>
  std::vector<device> create_sub_devices(const std::vector<std::size_t>&) const {
    refuse_partition();
  }
  template <
      info::partition_property Property,
      std::enable_if_t<Property == info::partition_property::partition_by_affinity_domain, int> = 0>
  std::vector<device> create_sub_devices(info::partition_affinity_domain) const {
    refuse_partition();
  }

  static std::vector<device> get_devices(info::device_type type = info::device_type::all);

  // sycl_ext_oneapi_peer_access: whether this device's kernels reach the peer's device memory.
  bool ext_oneapi_can_access_peer(
      const device& peer,
      ext::oneapi::peer_access kind = ext::oneapi::peer_access::access_supported) const;
  void ext_oneapi_enable_peer_access(const device& peer) const;
  void ext_oneapi_disable_peer_access(const device& peer) const;

private:
  friend detail::internals;
  device(detail::internals, detail::ref<detail::device_state> state) : handle(std::move(state)) {}
  [[noreturn]] void refuse_partition() const;
};

namespace detail {
KILN_API std::vector<std::size_t> sub_group_sizes_to_warp(const device& asked);
}

#ifdef KILN_WARP_SUB_GROUPS
/// Programs for DPC++ take the largest of these for the size that their kernels get. It is always
/// inlined, because the library has a function of this name.
template <>
[[gnu::always_inline]] inline std::vector<std::size_t>
device::get_info<info::device::sub_group_sizes>() const {
  return detail::sub_group_sizes_to_warp(*this);
}
#endif

class KILN_API platform : public detail::handle<platform, detail::platform_state> {
public:
  platform() : platform(device().get_platform()) {}
  template <typename Selector, detail::if_selector<Selector> = 0>
  explicit platform(const Selector& selector) : platform(device(selector).get_platform()) {}

  KILN_INFO_QUERIES

  std::vector<device> get_devices(info::device_type type = info::device_type::all) const;
  bool has(aspect feature) const;
  bool has_extension(const std::string& extension) const;
  bool is_host() const { return false; }

  /// The context of the queues that were made without one.
  context khr_get_default_context() const;
  context ext_oneapi_get_default_context() const;

  static std::vector<platform> get_platforms();

private:
  friend detail::internals;
  platform(detail::internals, detail::ref<detail::platform_state> state)
      : handle(std::move(state)) {}
};

/// SYCL 1.2.1's base for selectors.
class device_selector {
public:
  device_selector() = default;
  device_selector(const device_selector&) = default;
  device_selector& operator=(const device_selector&) = default;
  virtual ~device_selector() = default;

  device select_device() const { return device(*this); }
  virtual int operator()(const device& candidate) const = 0;
};

namespace detail {

template <info::device_type Type>
struct type_selector {
  int operator()(const device& candidate) const { return score_by_type(candidate, Type); }
  device select_device() const { return select_by_type(Type); }
};

template <typename Selector>
device select_device(const Selector& selector) {
  const auto score = [&](const device& candidate) -> int { return selector(candidate); };
  return select_by_score(
      [](const void* function, const device& candidate) {
        return (*static_cast<decltype(score)*>(function))(candidate);
      },
      &score);
}
template <info::device_type Type>
device select_device(const type_selector<Type>& selector) {
  return selector.select_device();
}

struct KILN_API aspect_filter {
  std::vector<aspect> required;
  std::vector<aspect> denied;

  int operator()(const device& candidate) const;
};

} // namespace detail

template <typename Selector, detail::if_selector<Selector>>
device::device(const Selector& selector) : device(detail::select_device(selector)) {}

using default_selector = detail::type_selector<info::device_type::all>;
using cpu_selector = detail::type_selector<info::device_type::cpu>;
using gpu_selector = detail::type_selector<info::device_type::gpu>;
using accelerator_selector = detail::type_selector<info::device_type::accelerator>;
using host_selector = cpu_selector;

inline constexpr default_selector default_selector_v;
inline constexpr cpu_selector cpu_selector_v;
inline constexpr gpu_selector gpu_selector_v;
inline constexpr accelerator_selector accelerator_selector_v;

KILN_API detail::aspect_filter aspect_selector(const std::vector<aspect>& required,
                                               const std::vector<aspect>& denied = {});
template <typename... Aspects>
detail::aspect_filter aspect_selector(aspect first, Aspects... rest) {
  return {{first, rest...}, {}};
}
template <aspect... Aspects>
detail::aspect_filter aspect_selector() {
  return {{Aspects...}, {}};
}

} // namespace sycl

template <>
struct std::hash<sycl::device> : sycl::detail::handle_hash<sycl::device> {};
template <>
struct std::hash<sycl::platform> : sycl::detail::handle_hash<sycl::platform> {};
