// What the handles of codelets and of kernels from text point to.
#pragma once

#include "program/text_kernel.hpp"

#include <kiln/abi/counted.hpp>
#include <sycl/ext/kiln/codelet.hpp>

namespace sycl::detail {

struct text_kernel_state final : counted {
  std::shared_ptr<const kiln::program::text_kernel> code;
  std::shared_ptr<const kiln::program::codelet_set> codelets; ///< Null if none is linked.
};

inline const kiln::program::codelet_set& set_of(const codelet_handle& handle) {
  return *static_cast<const kiln::program::codelet_set*>(handle.get());
}

} // namespace sycl::detail
