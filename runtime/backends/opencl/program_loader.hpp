// Has a driver build SPIR-V or PTX, and sets the arguments of the kernel that results.
#pragma once

#include "device/operation.hpp"
#include "opencl/calls.hpp"

#include <mutex>

namespace kiln::opencl {

class opencl_device;

/// The code of every launch on an OpenCL device.
class opencl_code : public program::executable {
public:
  /// `closure_address` is where the kernel can read the closure, if it takes that.
  virtual void enqueue(cl_command_queue queue, const runtime::prepared_launch& launch,
                       const void* closure_address, cl_event* event) = 0;
};

/// What the driver made of the JIT's code.
class opencl_kernel final : public opencl_code {
public:
  opencl_kernel(owned<cl_program> built, owned<cl_kernel> entry)
      : program(std::move(built)), kernel(std::move(entry)) {}

  void enqueue(cl_command_queue queue, const runtime::prepared_launch& launch,
               const void* closure_address, cl_event* event) override;

  const owned<cl_program> program;
  const owned<cl_kernel> kernel;

private:
  void set_arguments(const runtime::prepared_launch& launch, const void* closure_address);

  /// OpenCL keeps arguments in the kernel, which queues share.
  std::mutex mutex_;
  /// The parameters as last set, one after another, so that only those that change cost a call.
  std::vector<std::byte> arguments_;
  bool has_arguments_ = false;
};

/// Every executable that it returns is an `opencl_kernel`.
class program_loader final : public program::loader {
public:
  program_loader(opencl_device& owner, program::target target)
      : device_(owner), target_(std::move(target)) {}

  const program::target& target() const override { return target_; }
  std::string identity() const override;
  const opencl_device& device() const { return device_; }
  std::unique_ptr<program::executable> load(program::artifact& compiled,
                                            const std::string& name) override;

private:
  opencl_device& device_;
  program::target target_;
};

/// Throws errc::build, with the driver's log, unless `status` is success.
void check_build(cl_int status, cl_program program, cl_device_id device, std::string_view subject);

} // namespace kiln::opencl
