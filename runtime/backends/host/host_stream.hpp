// Runs kernels, copies and fills on the host, on as many threads as each is worth.
#pragma once

#include "device/stream.hpp"
#include "host/native/native_kernel.hpp"

namespace kiln::host {

/// Loads native kernels that remember how long they ran.
class timing_loader final : public program::loader {
public:
  const program::target& target() const override { return native_.target(); }
  std::string identity() const override { return native_.identity(); }
  std::unique_ptr<program::executable> load(program::artifact& compiled,
                                            const std::string& name) override;

private:
  native_loader native_;
};

/// Its `start` runs a command to its end, unless that may overlap and would leave processors idle.
/// Kernels must come from a `timing_loader`.
std::unique_ptr<runtime::stream> make_host_stream();

} // namespace kiln::host
