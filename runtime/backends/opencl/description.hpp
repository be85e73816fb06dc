// Asks a driver what its device is and can do.
#pragma once

#include "opencl/calls.hpp"

namespace kiln::opencl {

/// Throws errc::platform if Kiln cannot run kernels on the device.
core::device_info describe(cl_device_id id);

program::target target_of(cl_device_id id, const core::device_info& info);

} // namespace kiln::opencl
