// An OpenCL platform, and the OpenCL contexts in which its devices work together.
#pragma once

#include "opencl/opencl_device.hpp"

namespace kiln::opencl {

/// A device that the driver lists has an OpenCL context to itself. In any other, it is another
/// `opencl_device`, with its own memory and compiled kernels, which is kept until the process ends.
class opencl_platform final : public runtime::platform {
public:
  explicit opencl_platform(cl_platform_id native)
      : platform(describe(native)), id(native), traits(traits_of(info)) {}

  /// Throws errc::platform if Kiln cannot run kernels on the device.
  opencl_device* make_device(cl_device_id member);

  std::vector<runtime::device*> join(const std::vector<runtime::device*>& members) override;
  /// As `join`, for a context that is already made.
  std::vector<runtime::device*> join_in(cl_context native,
                                        const std::vector<runtime::device*>& members);

  owned<cl_context> make_context(const std::vector<cl_device_id>& members) const;

  const cl_platform_id id;
  const driver_traits traits;

private:
  std::mutex mutex_;
  std::map<std::vector<cl_device_id>, owned<cl_context>> joint_contexts_;
  std::map<std::pair<cl_context, runtime::device*>, std::unique_ptr<opencl_device>> joined_;
};

} // namespace kiln::opencl
