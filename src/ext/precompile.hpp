// Builds a launch's code in the background.
#pragma once

#include "launch/prepare.hpp"

#include <sycl/runtime/queue.hpp>

namespace sycl::detail {

/// `request` has its kernel and its layout.
event prepare_in_background(const queue& target, const kiln::runtime::launch_request& request);

} // namespace sycl::detail
