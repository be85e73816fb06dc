// A kernel that Kiln compiles from generic IR.
#pragma once

#include "program/variant_cache.hpp"

namespace kiln::program {

/// Its compiled forms go when it does, but for those that a launch still holds.
class jit_kernel final : public kernel {
public:
  /// Kernels that have one name in SYCL have one `name`.
  jit_kernel(std::unique_ptr<const unit> source, const void* name = nullptr)
      : kernel(source->record()), name_tag(name), code_(std::move(source)) {}

  const unit& code() const { return *code_; }

  std::size_t closure_room() const override { return launch_closure_size(record()); }
  std::shared_ptr<executable> code_for(const builder& device,
                                       const code_request& request) override {
    return variants_.get(device, request);
  }

  const void* const name_tag;

private:
  const std::unique_ptr<const unit> code_;
  variant_cache variants_{*code_};
};

} // namespace kiln::program
