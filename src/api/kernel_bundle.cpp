// Selects, joins and queries kernel bundles.
#include "api/bundle_contents.hpp"
#include "program/registry.hpp"

#include <span>

namespace sycl {
namespace detail {
namespace {

using kiln::abi::unit;
using kiln::program::record_of;

void check_devices(const context& owner, const std::vector<device>& devices) {
  if (devices.empty()) {
    fail(errc::invalid, "a kernel bundle needs a device");
  }
  for (const device& target : devices) {
    check_member(owner, target);
  }
}

void sort_and_merge(std::vector<const unit*>& kernels) {
  std::ranges::sort(kernels, {}, &unit::name_tag);
  const auto repeats = std::ranges::unique(kernels, {}, &unit::name_tag);
  kernels.erase(repeats.begin(), repeats.end());
}

std::span<const void* const> constants_of(const unit& kernel) {
  return {kernel.specialization_ids, record_of(kernel).constant_sizes.size()};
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

bool bundle_contents::holds(const unit& kernel) const {
  return std::ranges::binary_search(kernels, kernel.name_tag, {}, &unit::name_tag);
}

bundle_base bundle_base::select(const context& owner, const std::vector<device>& devices,
                                const std::vector<kernel_id>* ids) {
  check_devices(owner, devices);
  const ref contents(new bundle_contents(owner));
  for (const kernel_id& id : ids != nullptr ? *ids : sycl::get_kernel_ids()) {
    if (is_compatible({id}, devices.front())) {
      contents->kernels.push_back(&unit_of(id));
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
  check_devices(owner, devices);
  return ids != nullptr ? is_compatible(*ids, devices.front())
                        : !select(owner, devices, nullptr).empty();
}

bundle_base bundle_base::combine(const std::vector<bundle_base>& parts,
                                 const std::vector<device>* devices, bundle_state result) {
  const auto default_context = [&] {
    return queue(devices != nullptr && !devices->empty() ? devices->front() : device())
        .get_context();
  };
  const ref contents(
      new bundle_contents(parts.empty() ? default_context() : parts.front().get_context()));
  if (devices != nullptr) {
    check_devices(contents->context, *devices);
  }
  native_programs programs;
  for (const bundle_base& part : parts) {
    const bundle_contents& added = *part.state_;
    if (added.context != contents->context) {
      fail(errc::invalid, "kernel bundles of different contexts cannot be joined or linked");
    }
    contents->kernels.insert(contents->kernels.end(), added.kernels.begin(), added.kernels.end());
    for (const auto& [id, bytes] : added.constants) {
      detail::set_constant(contents->constants, id, bytes.data(), bytes.size());
    }
    programs.insert(programs.end(), added.programs.begin(), added.programs.end());
  }
  sort_and_merge(contents->kernels);
  contents->programs = advance_programs(std::move(programs), contents->context, result);
  return {internals{}, contents};
}

bool bundle_base::empty() const noexcept {
  return state_->kernels.empty() && state_->programs.empty();
}

backend bundle_base::get_backend() const noexcept { return state_->context.get_backend(); }
context bundle_base::get_context() const noexcept { return state_->context; }
std::vector<device> bundle_base::get_devices() const noexcept {
  return get_context().get_devices();
}

std::vector<kernel_id> bundle_base::get_kernel_ids() const {
  std::vector<kernel_id> ids;
  ids.reserve(state_->kernels.size());
  for (const unit* kernel : state_->kernels) {
    ids.push_back(internals::make<kernel_id>(kernel));
  }
  return ids;
}

bool bundle_base::has_kernel(const kernel_id& id) const noexcept {
  return state_->holds(unit_of(id));
}

bool bundle_base::has_kernel(const kernel_id& id, const device& target) const noexcept {
  return has_kernel(id) && is_compatible({id}, target);
}

bool bundle_base::equals(const bundle_base& other) const noexcept {
  const auto native = &kiln::opencl::owned<cl_program>::get;
  return state_->context == other.state_->context && state_->kernels == other.state_->kernels &&
         std::ranges::equal(state_->programs, other.state_->programs, {}, native, native);
}

bool bundle_base::contains_specialization_constants() const noexcept {
  return std::ranges::any_of(state_->kernels,
                             [](const unit* kernel) { return !constants_of(*kernel).empty(); });
}

bool bundle_base::uses_constant(const void* id) const noexcept {
  return std::ranges::any_of(state_->kernels, [&](const unit* kernel) {
    return std::ranges::count(constants_of(*kernel), id) != 0;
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
  const ref state(new kernel_state);
  state->bundle = state_;
  state->unit = &unit_of(id);
  return internals::make<kernel>(state);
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
