// Has the driver compile PTX, and loads its binaries.
#pragma once

#include "cuda/calls.hpp"
#include "device/operation.hpp"

namespace kiln::cuda {

class cuda_device;

class cuda_kernel final : public program::executable {
public:
  cuda_kernel(owned<module_handle> loaded, function_handle entry)
      : module_(std::move(loaded)), entry_(entry) {}

  /// The call points into `launch` and `parameters`. If the kernel takes its closure by address,
  /// it also points to `closure_copy`, which holds the address of that in the device's memory.
  kernel_call call_for(const runtime::prepared_launch& launch, std::vector<void*>& parameters,
                       void** closure_copy = nullptr) const;

private:
  owned<module_handle> module_;
  function_handle entry_;
};

/// Every executable that it returns is a `cuda_kernel`.
class module_loader final : public program::loader {
public:
  module_loader(cuda_device& owner, program::target target)
      : device_(owner), target_(std::move(target)) {}

  const program::target& target() const override { return target_; }
  std::string identity() const override;
  std::unique_ptr<program::executable> load(program::artifact& compiled,
                                            const std::string& name) override;

private:
  cuda_device& device_;
  program::target target_;
};

} // namespace kiln::cuda
