// Asks the driver what a GPU is and can do.
#pragma once

#include "cuda/calls.hpp"
#include "device/device.hpp"

namespace kiln::cuda {

/// `axis` counts on from an attribute of x.
std::uint32_t attribute_of(int gpu, device_attribute name, int axis = 0);

runtime::platform_info describe_platform();
/// Throws errc::platform if Kiln cannot run kernels on the GPU.
runtime::device_info describe(int gpu);
program::target target_of(int gpu);

} // namespace kiln::cuda
