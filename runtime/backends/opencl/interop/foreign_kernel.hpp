// A kernel that the application made through OpenCL.
#pragma once

#include "opencl/program_loader.hpp"
#include "program/kernel.hpp"

namespace kiln::opencl {

/// Its closure is the list of its arguments, and the driver chooses the groups of a plain range.
class foreign_kernel final : public program::kernel {
public:
  explicit foreign_kernel(cl_kernel native);

  cl_kernel native() const { return native_; }

  std::shared_ptr<program::executable> code_for(const program::builder&,
                                                const program::code_request&) override {
    return code_;
  }
  std::optional<std::uint32_t> argument_count() const override { return argument_count_; }
  std::string pack(std::span<const program::indexed_argument> arguments) const override;
  std::string attribute_text() const override;
  program::kernel_limits limits_on(const program::builder& device) const override;

private:
  cl_kernel native_; ///< `code_` holds the one reference.
  format::record description_;
  std::uint32_t argument_count_;
  std::shared_ptr<opencl_code> code_;
};

} // namespace kiln::opencl
