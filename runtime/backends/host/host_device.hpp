// The `host` device: kernels compiled for this processor, run on TBB.
#pragma once

#include "core/device.hpp"

namespace kiln::host {

core::device& the_device();

} // namespace kiln::host
