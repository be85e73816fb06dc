// Kernel bundles: sets of kernels with the values of their specialization constants.
//
// A kernel's code depends on what it captures, so it is compiled at its launch, in any state.
#pragma once

#include <sycl/runtime/handler.hpp>

namespace sycl {
namespace detail {

/// What a bundle is in every state.
class KILN_API bundle_base {
public:
  bool empty() const noexcept;
  backend get_backend() const noexcept;
  context get_context() const noexcept;
  std::vector<device> get_devices() const noexcept;
  std::vector<kernel_id> get_kernel_ids() const;

  bool has_kernel(const kernel_id& id) const noexcept;
  bool has_kernel(const kernel_id& id, const device& target) const noexcept;
  template <typename KernelName>
  bool has_kernel() const noexcept {
    return has_kernel(get_kernel_id<KernelName>());
  }
  template <typename KernelName>
  bool has_kernel(const device& target) const noexcept {
    return has_kernel(get_kernel_id<KernelName>(), target);
  }

  bool contains_specialization_constants() const noexcept;
  bool native_specialization_constant() const noexcept {
    return contains_specialization_constants();
  }
  template <auto& Id>
  bool has_specialization_constant() const noexcept {
    return uses_constant(&Id);
  }
  template <auto& Id>
  constant_type<Id> get_specialization_constant() const {
    return read_constant<Id>(constant(&Id));
  }

  /// The kernels of `ids`, or with no `ids` every kernel that suits the devices.
  static bundle_base select(const context& owner, const std::vector<device>& devices,
                            const std::vector<kernel_id>* ids);
  static bool exists(const context& owner, const std::vector<device>& devices,
                     const std::vector<kernel_id>* ids);
  /// The union of `parts`, in the state `result`, for `devices` or else for those that they share.
  static bundle_base combine(const std::vector<bundle_base>& parts,
                             const std::vector<device>* devices, bundle_state result);

protected:
  friend internals;
  bundle_base(internals, ref<bundle_contents> contents) : state_(std::move(contents)) {}

  bool equals(const bundle_base& other) const noexcept;
  bool uses_constant(const void* id) const noexcept;
  const void* constant(const void* id) const;
  void set_constant(const void* id, const void* value, std::size_t bytes);
  kernel kernel_of(const kernel_id& id) const;

  ref<bundle_contents> state_;
};

} // namespace detail

/// Each kernel is an image of its own.
template <bundle_state State>
class device_image {
public:
  device_image() = delete;

  bool has_kernel(const kernel_id& id) const noexcept { return id == state_; }
  bool has_kernel(const kernel_id& id, const device& target) const noexcept {
    return has_kernel(id) && is_compatible({id}, target);
  }

  friend bool operator==(const device_image& a, const device_image& b) {
    return a.state_ == b.state_;
  }
  friend bool operator!=(const device_image& a, const device_image& b) { return !(a == b); }

private:
  friend detail::internals;
  device_image(detail::internals, kernel_id id) : state_(id) {}

  kernel_id state_;
};

template <bundle_state State>
class kernel_bundle : public detail::bundle_base {
  using images = detail::keep_alive<std::vector<device_image<State>>>;

public:
  using device_image_iterator = const device_image<State>*;

  kernel_bundle() = delete;

  friend bool operator==(const kernel_bundle& a, const kernel_bundle& b) { return a.equals(b); }
  friend bool operator!=(const kernel_bundle& a, const kernel_bundle& b) { return !a.equals(b); }

  template <bundle_state S = State, std::enable_if_t<S == bundle_state::executable, int> = 0>
  kernel get_kernel(const kernel_id& id) const {
    return kernel_of(id);
  }
  template <typename KernelName, bundle_state S = State,
            std::enable_if_t<S == bundle_state::executable, int> = 0>
  kernel get_kernel() const {
    return kernel_of(get_kernel_id<KernelName>());
  }

  template <auto& Id, bundle_state S = State, std::enable_if_t<S == bundle_state::input, int> = 0>
  void set_specialization_constant(detail::constant_type<Id> value) {
    set_constant(&Id, __builtin_addressof(value), sizeof value);
  }

  device_image_iterator begin() const { return images_->kept.data(); }
  device_image_iterator end() const { return begin() + images_->kept.size(); }

private:
  friend detail::internals;
  kernel_bundle(detail::internals, const bundle_base& contents)
      : bundle_base(contents), images_(new images({})) {
    for (const kernel_id& id : get_kernel_ids()) {
      images_->kept.push_back(detail::internals::make<device_image<State>>(id));
    }
  }

  detail::ref<images> images_;
};

namespace detail {

template <bundle_state State>
kernel_bundle<State> bundle_in(const bundle_base& contents) {
  return internals::make<kernel_bundle<State>>(contents);
}

} // namespace detail

// The getter and the test have the same overloads, each with and without a list of devices.
#define KILN_BUNDLE_QUERIES(Result, name, wrap, ...)                                               \
  template <bundle_state State>                                                                    \
  Result name(const context& owner, const std::vector<device>& devices) {                          \
    return wrap(__VA_ARGS__(owner, devices, nullptr));                                             \
  }                                                                                                \
  template <bundle_state State>                                                                    \
  Result name(const context& owner, const std::vector<device>& devices,                            \
              const std::vector<kernel_id>& ids) {                                                 \
    return wrap(__VA_ARGS__(owner, devices, &ids));                                                \
  }                                                                                                \
  template <typename KernelName, bundle_state State>                                               \
  Result name(const context& owner, const std::vector<device>& devices) {                          \
    return name<State>(owner, devices, {get_kernel_id<KernelName>()});                             \
  }                                                                                                \
  template <bundle_state State>                                                                    \
  Result name(const context& owner) {                                                              \
    return name<State>(owner, owner.get_devices());                                                \
  }                                                                                                \
  template <bundle_state State>                                                                    \
  Result name(const context& owner, const std::vector<kernel_id>& ids) {                           \
    return name<State>(owner, owner.get_devices(), ids);                                           \
  }                                                                                                \
  template <typename KernelName, bundle_state State>                                               \
  Result name(const context& owner) {                                                              \
    return name<KernelName, State>(owner, owner.get_devices());                                    \
  }
KILN_BUNDLE_QUERIES(kernel_bundle<State>, get_kernel_bundle, detail::bundle_in<State>,
                    detail::bundle_base::select)
KILN_BUNDLE_QUERIES(bool, has_kernel_bundle, , detail::bundle_base::exists)
#undef KILN_BUNDLE_QUERIES

template <bundle_state State, typename Selector,
          std::enable_if_t<std::is_invocable_v<Selector&, const device_image<State>&>, int> = 0>
kernel_bundle<State> get_kernel_bundle(const context& owner, const std::vector<device>& devices,
                                       Selector selector) {
  std::vector<kernel_id> chosen;
  for (const device_image<State>& image : get_kernel_bundle<State>(owner, devices)) {
    if (selector(image)) {
      chosen.push_back(detail::internals::state(image));
    }
  }
  return get_kernel_bundle<State>(owner, devices, chosen);
}
template <bundle_state State, typename Selector,
          std::enable_if_t<std::is_invocable_v<Selector&, const device_image<State>&>, int> = 0>
kernel_bundle<State> get_kernel_bundle(const context& owner, Selector selector) {
  return get_kernel_bundle<State>(owner, owner.get_devices(), selector);
}

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>>& bundles) {
  return detail::bundle_in<State>(
      detail::bundle_base::combine({bundles.begin(), bundles.end()}, nullptr, State));
}

#define KILN_BUNDLE_STEP(result, name, ...)                                                        \
  KILN_API kernel_bundle<bundle_state::result> name(                                               \
      const __VA_ARGS__& from, const std::vector<device>& devices, const property_list& = {});     \
  KILN_API kernel_bundle<bundle_state::result> name(const __VA_ARGS__& from,                       \
                                                    const property_list& = {});
KILN_BUNDLE_STEP(object, compile, kernel_bundle<bundle_state::input>)
KILN_BUNDLE_STEP(executable, build, kernel_bundle<bundle_state::input>)
KILN_BUNDLE_STEP(executable, link, kernel_bundle<bundle_state::object>)
KILN_BUNDLE_STEP(executable, link, std::vector<kernel_bundle<bundle_state::object>>)
#undef KILN_BUNDLE_STEP

} // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> {
  std::size_t operator()(const sycl::device_image<State>& image) const noexcept {
    return std::hash<sycl::kernel_id>()(sycl::detail::internals::state(image));
  }
};
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> {
  std::size_t operator()(const sycl::kernel_bundle<State>& bundle) const noexcept {
    std::size_t sum = std::hash<sycl::context>()(bundle.get_context());
    for (const auto& image : bundle) {
      sum += std::hash<sycl::device_image<State>>()(image);
    }
    return sum;
  }
};
