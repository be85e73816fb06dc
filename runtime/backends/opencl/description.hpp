// Asks a driver what its platforms and devices are and can do.
#pragma once

#include "device/device.hpp"
#include "opencl/memory/memory_model.hpp"

namespace kiln::opencl {

/// Where a driver departs from what the specification leads one to expect.
struct driver_traits {
  /// It takes PTX as a program's binary, and keeps the machine code in a cache of its own. It
  /// takes no SPIR-V.
  bool takes_ptx = false;
  /// It sends each command to the device without `clFlush`.
  bool flushes_itself = false;
  /// Kernels reach every allocation without being told of it, though it has only coarse SVM.
  bool keeps_memory_resident = false;
  bool is_pocl = false;
  /// It takes the JIT's bitcode as a program's binary, and keeps the machine code likewise.
  bool takes_bitcode = false;
};

runtime::platform_info describe(cl_platform_id id);
driver_traits traits_of(const runtime::platform_info& platform);

/// Throws errc::platform if Kiln cannot run kernels on the device.
runtime::device_info describe(cl_device_id id, const driver_traits& driver);

/// Throws errc::platform if the device has none.
memory_model_kind memory_model_of(cl_device_id id, const runtime::device_info& info,
                                  const driver_traits& driver);

program::target target_of(cl_device_id id, const runtime::device_info& info,
                          const driver_traits& driver);

} // namespace kiln::opencl
