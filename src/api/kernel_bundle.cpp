// Selects, joins and queries kernel bundles.
#include "api/bundle_contents.hpp"

namespace sycl {
namespace detail {
namespace {

using kiln::program::jit_kernel;

/// Each once.
std::vector<device> checked_devices(const context& owner, const std::vector<device>& listed) {
  if (listed.empty()) {
    fail(errc::invalid, "a kernel bundle needs a device");
  }
  std::vector<device> devices;
  for (const device& next : listed) {
    state_of(owner).device_for(next);
    if (std::ranges::count(devices, next) == 0) {
      devices.push_back(next);
    }
  }
  return devices;
}

bool suits_any(const kernel_id& id, const std::vector<device>& devices) {
  return std::ranges::any_of(devices,
                             [&](const device& next) { return is_compatible({id}, next); });
}

/// The devices that every part is for, or those of `wanted` if they are all among them.
std::vector<device> shared_devices(const std::vector<bundle_base>& parts, const context& owner,
                                   const std::vector<device>* wanted) {
  std::vector<device> devices =
      wanted != nullptr ? checked_devices(owner, *wanted) : owner.get_devices();
  const auto is_missing = [&](const device& next) {
    return std::ranges::any_of(parts, [&](const bundle_base& part) {
      return std::ranges::count(state_of(part).devices, next) == 0;
    });
  };
  if ((std::erase_if(devices, is_missing) != 0 && wanted != nullptr) || devices.empty()) {
    fail(errc::invalid, "a kernel bundle is not for the device that it is to be built for");
  }
  return devices;
}

void sort_and_merge(std::vector<std::shared_ptr<jit_kernel>>& kernels) {
  std::ranges::sort(kernels, {}, &jit_kernel::name_tag);
  const auto repeats = std::ranges::unique(kernels, {}, &jit_kernel::name_tag);
  kernels.erase(repeats.begin(), repeats.end());
}

std::shared_ptr<jit_kernel> share(const kernel_id& id) {
  return std::static_pointer_cast<jit_kernel>(kernel_named_by(id).shared_from_this());
}

template <bundle_state Result, bundle_state State>
kernel_bundle<Result> advance(const std::vector<kernel_bundle<State>>& parts,
                              const std::vector<device>* devices) {
  return bundle_in<Result>(bundle_base::combine({parts.begin(), parts.end()}, devices, Result));
}
template <bundle_state Result, bundle_state State>
kernel_bundle<Result> advance(const kernel_bundle<State>& part,
                              const std::vector<device>* devices) {
  return advance<Result>(std::vector{part}, devices);
}

} // namespace

void set_constant(constant_values& values, const void* id, const void* value, std::size_t bytes) {
  std::erase_if(values, [&](const auto& constant) { return constant.id == id; });
  values.push_back({id, std::string(static_cast<const char*>(value), bytes)});
}

const void* find_constant(const constant_values& values, const void* id) {
  const auto found = std::ranges::find(values, id, &kiln::program::constant_value::id);
  return found != values.end() ? found->bytes.data() : id;
}

bool bundle_contents::holds(const jit_kernel& kernel) const {
  return std::ranges::binary_search(kernels, kernel.name_tag, {}, &jit_kernel::name_tag);
}

bundle_base bundle_base::select(const context& owner, const std::vector<device>& devices,
                                const std::vector<kernel_id>* ids) {
  const ref contents(new bundle_contents(owner, checked_devices(owner, devices)));
  for (const kernel_id& id : ids != nullptr ? *ids : sycl::get_kernel_ids()) {
    if (suits_any(id, devices)) {
      contents->kernels.push_back(share(id));
    } else if (ids != nullptr) {
      fail(errc::invalid, "kernel '", id.get_name(), "' cannot run on ",
           info_of(devices.front()).name);
    }
  }
  sort_and_merge(contents->kernels);
  return {internals{}, contents};
}

bool bundle_base::exists(const context& owner, const std::vector<device>& devices,
                         const std::vector<kernel_id>* ids) {
  const std::vector<device> members = checked_devices(owner, devices);
  const auto is_runnable = [&](const kernel_id& id) { return suits_any(id, members); };
  return ids != nullptr ? std::ranges::all_of(*ids, is_runnable)
                        : std::ranges::any_of(sycl::get_kernel_ids(), is_runnable);
}

bundle_base bundle_base::combine(const std::vector<bundle_base>& parts,
                                 const std::vector<device>* devices, bundle_state result) {
  const auto default_context = [&] {
    return queue(devices != nullptr && !devices->empty() ? devices->front() : device())
        .get_context();
  };
  const context owner = parts.empty() ? default_context() : parts.front().get_context();
  if (std::ranges::count(parts, owner, &bundle_base::get_context) != std::ssize(parts)) {
    fail(errc::invalid, "kernel bundles of different contexts cannot be joined or linked");
  }
  const ref contents(new bundle_contents(owner, shared_devices(parts, owner, devices)));
  for (const bundle_base& part : parts) {
    const bundle_contents& added = *part.state_;
    contents->kernels.insert(contents->kernels.end(), added.kernels.begin(), added.kernels.end());
    for (const auto& [id, bytes] : added.constants) {
      detail::set_constant(contents->constants, id, bytes.data(), bytes.size());
    }
    std::ranges::copy(added.programs, std::back_inserter(contents->programs));
  }
  sort_and_merge(contents->kernels);
  if (!contents->programs.empty()) {
    contents->programs = contents->programs.front()->advance(*contents, result);
  }
  return {internals{}, contents};
}

bool bundle_base::empty() const noexcept {
  return state_->kernels.empty() && state_->programs.empty();
}

backend bundle_base::get_backend() const noexcept { return state_->context.get_backend(); }
context bundle_base::get_context() const noexcept { return state_->context; }
std::vector<device> bundle_base::get_devices() const noexcept { return state_->devices; }

std::vector<kernel_id> bundle_base::get_kernel_ids() const {
  std::vector<kernel_id> ids;
  ids.reserve(state_->kernels.size());
  for (const auto& kernel : state_->kernels) {
    ids.push_back(internals::make<kernel_id>(kernel.get()));
  }
  return ids;
}

bool bundle_base::has_kernel(const kernel_id& id) const noexcept {
  return state_->holds(kernel_named_by(id));
}

bool bundle_base::has_kernel(const kernel_id& id, const device& target) const noexcept {
  return has_kernel(id) && is_compatible({id}, target);
}

bool bundle_base::equals(const bundle_base& other) const noexcept {
  const auto native = &native_program::identity;
  return state_->context == other.state_->context && state_->devices == other.state_->devices &&
         state_->kernels == other.state_->kernels &&
         std::ranges::equal(state_->programs, other.state_->programs, {}, native, native);
}

bool bundle_base::contains_specialization_constants() const noexcept {
  return std::ranges::any_of(
      state_->kernels, [](const auto& kernel) { return !kernel->code().constants().empty(); });
}

bool bundle_base::uses_constant(const void* id) const noexcept {
  return std::ranges::any_of(state_->kernels, [&](const auto& kernel) {
    return std::ranges::count(kernel->code().constants(), id, &kiln::program::constant_value::id) !=
           0;
  });
}

const void* bundle_base::constant(const void* id) const {
  return find_constant(state_->constants, id);
}

void bundle_base::set_constant(const void* id, const void* value, std::size_t bytes) {
  detail::set_constant(state_->constants, id, value, bytes);
}

kernel bundle_base::kernel_of(const kernel_id& id) const {
  if (!has_kernel(id)) {
    fail(errc::invalid, "the kernel bundle does not hold kernel '", id.get_name(), "'");
  }
  return internals::make<kernel>(ref(new kernel_state(state_, share(id))));
}

} // namespace detail

#define KILN_BUNDLE_STEP(result, name, ...)                                                        \
  kernel_bundle<bundle_state::result> name(                                                        \
      const __VA_ARGS__& from, const std::vector<device>& devices, const property_list&) {         \
    return detail::advance<bundle_state::result>(from, &devices);                                  \
  }                                                                                                \
  kernel_bundle<bundle_state::result> name(const __VA_ARGS__& from, const property_list&) {        \
    return detail::advance<bundle_state::result>(from, nullptr);                                   \
  }
KILN_BUNDLE_STEP(object, compile, kernel_bundle<bundle_state::input>)
KILN_BUNDLE_STEP(executable, build, kernel_bundle<bundle_state::input>)
KILN_BUNDLE_STEP(executable, link, kernel_bundle<bundle_state::object>)
KILN_BUNDLE_STEP(executable, link, std::vector<kernel_bundle<bundle_state::object>>)

} // namespace sycl
