// What all kernels do alike.
#include "program/kernel.hpp"

#include "base/text.hpp"

#include <kiln/abi/intrinsics.hpp>

namespace kiln::program {

std::string kernel::attribute_text() const {
  const format::kernel_attributes& attributes = record_.attributes;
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

std::uint32_t sub_group_size_for(const format::record& kernel, const target& device) {
  const std::uint32_t required = kernel.attributes.required_sub_group_size;
  return required != 0                                    ? required
         : kernel.features.prefers_warps && device.is_cpu ? abi::warp_size
                                                          : device.sub_group_size;
}

} // namespace kiln::program
