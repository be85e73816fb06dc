// Has a driver build SPIR-V, bitcode or PTX.
#pragma once

#include "opencl/kernels.hpp"

namespace kiln::opencl {

class opencl_device;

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

[[noreturn]] void fail_build(cl_device_id device, std::string_view subject, std::string_view log);
/// Throws errc::build, with the driver's log, unless `status` is success.
void check_build(cl_int status, cl_program program, cl_device_id device, std::string_view subject);

} // namespace kiln::opencl
