// Kernel identifiers, and the queries of a kernel.
#include "api/bundle_contents.hpp"
#include "program/import_walk.hpp"
#include "program/registry.hpp"

namespace sycl {

using detail::fail;
using detail::internals;
using detail::is_one_of;

namespace specific = info::kernel_device_specific;

kernel_id detail::find_kernel_id(const void* name_tag) {
  const kiln::program::jit_kernel* found = kiln::program::find_kernel(name_tag);
  if (found == nullptr) {
    fail(errc::runtime, "the program defines no kernel with the name given to get_kernel_id");
  }
  return internals::make<kernel_id>(found);
}

void detail::throw_empty_group() {
  fail(errc::invalid, "a work-group needs at least one work-item");
}

const char* kernel_id::get_name() const noexcept {
  return detail::kernel_named_by(*this).record().name.c_str();
}

std::vector<kernel_id> get_kernel_ids() {
  std::vector<kernel_id> ids;
  for (const kiln::program::jit_kernel* next : kiln::program::named_kernels()) {
    ids.push_back(internals::make<kernel_id>(next));
  }
  return ids;
}

bool is_compatible(const std::vector<kernel_id>& kernels, const device& target) {
  return std::ranges::all_of(kernels, [&](const kernel_id& id) {
    const auto walk = kiln::program::walk_imports(detail::kernel_named_by(id).code());
    return std::ranges::all_of(walk.reached, [&](const kiln::program::reached_code& code) {
      return detail::info_of(target).missing_feature(*code.record).empty();
    });
  });
}

backend kernel::get_backend() const noexcept { return state_->bundle->context.get_backend(); }
context kernel::get_context() const { return state_->bundle->context; }

kernel_bundle<bundle_state::executable> kernel::get_kernel_bundle() const {
  return detail::bundle_in<bundle_state::executable>(
      internals::make<detail::bundle_base>(state_->bundle));
}

template <typename Param>
typename Param::return_type kernel::get_info() const {
  if constexpr (is_one_of<Param, info::kernel::num_args>) {
    const auto count = state_->kernel->argument_count();
    if (!count) {
      fail(errc::invalid, "only a kernel that was made through a back end's own API has a number "
                          "of arguments");
    }
    return *count;
  } else {
    return state_->kernel->attribute_text();
  }
}

KILN_INSTANTIATE(kernel, get_info, info::kernel::num_args)
KILN_INSTANTIATE(kernel, get_info, info::kernel::attributes)

template <typename Param>
typename Param::return_type kernel::get_info(const device& target) const {
  const kiln::runtime::device& worker = detail::state_of(get_context()).device_for(target);
  worker.check_usable();
  const kiln::program::kernel_limits limits = state_->kernel->limits_on(worker.builder);
  const auto& required = limits.attributes.required_work_group_size;
  range<3> required_group{0, 0, 0};
  if (!required.empty()) {
    required_group = {1, 1, 1};
    std::ranges::copy(required, &required_group[0]);
  }
  const std::size_t most_items =
      !required.empty() ? required_group.size()
                        : std::min(limits.most_work_items, worker.info.max_work_group_size);
  const std::uint32_t required_lanes = limits.attributes.required_sub_group_size;
  const std::size_t lanes =
      required_lanes != 0
          ? required_lanes
          : kiln::program::sub_group_size_for(state_->kernel->record(), worker.builder.target());
  if constexpr (is_one_of<Param, specific::global_work_size>) {
    fail(errc::invalid, "global_work_size is only for built-in kernels and custom devices");
  } else if constexpr (is_one_of<Param, specific::work_group_size>) {
    return most_items;
  } else if constexpr (is_one_of<Param, specific::compile_work_group_size>) {
    return required_group;
  } else if constexpr (is_one_of<Param, specific::preferred_work_group_size_multiple>) {
    return std::min(lanes, most_items);
  } else if constexpr (is_one_of<Param, specific::private_mem_size>) {
    return limits.private_bytes;
  } else if constexpr (is_one_of<Param, specific::max_num_sub_groups>) {
    return (most_items + lanes - 1) / lanes;
  } else if constexpr (is_one_of<Param, specific::max_sub_group_size>) {
    return lanes;
  } else if constexpr (is_one_of<Param, specific::compile_sub_group_size>) {
    return required_lanes;
  } else {
    return 0; // No attribute sets a number of sub-groups.
  }
}

#define KILN_DEVICE_QUERY(name)                                                                    \
  template specific::name::return_type kernel::get_info<specific::name>(const device&) const;
KILN_DEVICE_QUERY(global_work_size)
KILN_DEVICE_QUERY(work_group_size)
KILN_DEVICE_QUERY(compile_work_group_size)
KILN_DEVICE_QUERY(preferred_work_group_size_multiple)
KILN_DEVICE_QUERY(private_mem_size)
KILN_DEVICE_QUERY(max_num_sub_groups)
KILN_DEVICE_QUERY(compile_num_sub_groups)
KILN_DEVICE_QUERY(max_sub_group_size)
KILN_DEVICE_QUERY(compile_sub_group_size)

} // namespace sycl
