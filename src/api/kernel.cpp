// Kernel identifiers, and the queries of a kernel.
#include "api/bundle_contents.hpp"
#include "core/launch_plan.hpp"
#include "opencl/opencl_device.hpp"
#include "program/import_walk.hpp"
#include "program/registry.hpp"

#include <unordered_set>

namespace sycl {

using detail::fail;
using detail::internals;
using detail::is_one_of;
using kiln::concat;
using kiln::format::kernel_attributes;
using kiln::program::record_of;

namespace {

namespace specific = info::kernel_device_specific;

std::string describe(const kernel_attributes& attributes) {
  std::string text;
  const auto add = [&](const char* name, const std::vector<std::uint64_t>& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      text += i != 0 ? "," : concat(text.empty() ? "" : " ", name, "(");
      text += concat(values[i], i + 1 == values.size() ? ")" : "");
    }
  };
  add("reqd_work_group_size", attributes.required_work_group_size);
  add("work_group_size_hint", attributes.work_group_size_hint);
  if (attributes.required_sub_group_size != 0) {
    add("reqd_sub_group_size", {attributes.required_sub_group_size});
  }
  add("device_has", attributes.required_aspects);
  return text;
}

/// What the queries about one device are worked out from.
struct kernel_limits {
  std::size_t work_group_size;
  range<3> required_work_group_size{0, 0, 0};
  std::uint32_t required_sub_group_size = 0;
  std::size_t private_bytes = 0;
};

kernel_limits limits_of(const kernel_attributes& attributes,
                        const kiln::core::device_info& target) {
  kernel_limits limits{target.max_work_group_size};
  limits.required_sub_group_size = attributes.required_sub_group_size;
  if (const auto& sizes = attributes.required_work_group_size; !sizes.empty()) {
    limits.required_work_group_size = {1, 1, 1};
    std::ranges::copy(sizes, &limits.required_work_group_size[0]);
    limits.work_group_size = limits.required_work_group_size.size();
  }
  return limits;
}

kernel_limits limits_of(cl_kernel native, kiln::core::device& target) {
  cl_device_id id = static_cast<kiln::opencl::opencl_device&>(target).id();
  const auto read = [&](cl_uint name, auto value) {
    KILN_CL(clGetKernelWorkGroupInfo, native, id, name, sizeof value, &value, nullptr);
    return value;
  };
  const auto required = read(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, std::array<std::size_t, 3>{});
  return {read(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{}),
          {required[2], required[1], required[0]},
          0,
          read(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong{})};
}

} // namespace

kernel_id detail::find_kernel_id(const void* name_tag) {
  for (const kiln::abi::unit* unit : kiln::program::all_kernels()) {
    if (unit->name_tag == name_tag) {
      return internals::make<kernel_id>(unit);
    }
  }
  fail(errc::runtime, "the program defines no kernel with the name given to get_kernel_id");
}

const char* kernel_id::get_name() const noexcept {
  return record_of(detail::unit_of(*this)).name.c_str();
}

std::vector<kernel_id> get_kernel_ids() {
  std::vector<kernel_id> ids;
  std::unordered_set<const void*> names;
  for (const kiln::abi::unit* unit : kiln::program::all_kernels()) {
    if (names.insert(unit->name_tag).second) {
      ids.push_back(internals::make<kernel_id>(unit));
    }
  }
  return ids;
}

bool is_compatible(const std::vector<kernel_id>& kernels, const device& target) {
  return std::ranges::all_of(kernels, [&](const kernel_id& id) {
    const auto walk = kiln::program::walk_imports(detail::unit_of(id));
    return std::ranges::all_of(walk.reached, [&](const kiln::program::reached_code& code) {
      return kiln::core::missing_feature(*code.record, detail::info_of(target)).empty();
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
  cl_kernel native = state_->native.get();
  if constexpr (is_one_of<Param, info::kernel::num_args>) {
    if (native == nullptr) {
      fail(errc::invalid, "only a kernel that was made through OpenCL has a number of arguments");
    }
    return kiln::opencl::query<cl_uint>(native, CL_KERNEL_NUM_ARGS);
  } else {
    return native != nullptr ? kiln::opencl::query_text(native, CL_KERNEL_ATTRIBUTES)
                             : describe(record_of(*state_->unit).attributes);
  }
}

KILN_INSTANTIATE(kernel, get_info, info::kernel::num_args)
KILN_INSTANTIATE(kernel, get_info, info::kernel::attributes)

template <typename Param>
typename Param::return_type kernel::get_info(const device& target) const {
  detail::check_member(get_context(), target);
  kiln::core::device& backend = detail::state_of(get_context()).backend;
  const kernel_limits limits = state_->native
                                   ? limits_of(state_->native.get(), backend)
                                   : limits_of(record_of(*state_->unit).attributes, backend.info);
  const std::size_t lanes = limits.required_sub_group_size != 0 ? limits.required_sub_group_size
                                                                : backend.info.sub_group_size;
  if constexpr (is_one_of<Param, specific::global_work_size>) {
    fail(errc::invalid, "global_work_size is only for built-in kernels and custom devices");
  } else if constexpr (is_one_of<Param, specific::work_group_size>) {
    return limits.work_group_size;
  } else if constexpr (is_one_of<Param, specific::compile_work_group_size>) {
    return limits.required_work_group_size;
  } else if constexpr (is_one_of<Param, specific::preferred_work_group_size_multiple>) {
    return std::min(lanes, limits.work_group_size);
  } else if constexpr (is_one_of<Param, specific::private_mem_size>) {
    return limits.private_bytes;
  } else if constexpr (is_one_of<Param, specific::max_num_sub_groups>) {
    return (limits.work_group_size + lanes - 1) / lanes;
  } else if constexpr (is_one_of<Param, specific::max_sub_group_size>) {
    return lanes;
  } else if constexpr (is_one_of<Param, specific::compile_sub_group_size>) {
    return limits.required_sub_group_size;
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
