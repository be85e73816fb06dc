// Turns a job into something that a device can launch, from the disk cache or through the JIT.
#pragma once

#include "base/format/hash.hpp"
#include "program/kernel_table.hpp"

namespace kiln::program {

/// Runs the JIT, with no cache. Throws sycl::exception if the kernel cannot be built.
job_result compile(const job& work);

/// Thread-safe.
class builder {
public:
  builder(loader& device, std::string device_name);

  /// Covers everything that the device's binary for `work` depends on.
  format::digest key_for(const job& work) const;

  /// Throws sycl::exception if the kernel cannot be built.
  std::shared_ptr<executable> build(job work) const;

  /// Null unless it is in the disk cache.
  std::shared_ptr<executable> load_cached(const job& work) const;

  const program::target& target() const { return device_.target(); }
  const std::string& device_name() const { return device_name_; }

private:
  loader& device_;
  std::string device_name_;
};

} // namespace kiln::program
