// Turns a job into something that a device can launch, from the disk cache or through the JIT.
#pragma once

#include "base/format/hash.hpp"
#include "base/format/record.hpp"
#include "program/head_start.hpp"

#include <functional>

namespace kiln::program {

struct footprint;
struct fusion;

/// Runs the JIT, with no cache. Throws sycl::exception if the kernel cannot be built. Here and
/// below, `parts` are the kernels to fuse, for a job that has no units of its own.
job_result compile(const job& work, const fusion* parts = nullptr);

/// Names a feature that a unit needs and the device lacks, or gives an empty string.
using feature_check = std::function<std::string(const format::record&)>;

/// One for each device. Thread-safe.
class builder {
public:
  builder(loader& device, std::string device_name, feature_check check = nullptr);

  /// Runs `start_device`, which takes long, and meanwhile readies what the first launches will
  /// need: the kernels of the program's last run, or if there was none the compilers.
  void while_starting(const std::function<void()>& start_device) const;

  /// Covers everything that the device's binary for `work` depends on.
  format::digest key_for(const job& work, const fusion* parts = nullptr) const;

  /// Throws sycl::exception if the kernel cannot be built.
  std::shared_ptr<executable> build(job work, const fusion* parts = nullptr) const;
  /// Finds out what memory the kernel touches. It is cached, and throws, as a build does.
  footprint trace(const job& work) const;

  /// Null unless it is in the disk cache.
  std::shared_ptr<executable> load_cached(const job& work) const;
  /// Which arguments an earlier run found worth folding into `general`.
  std::optional<std::uint64_t> load_tuning_profile(const job& general) const;

  const program::target& target() const { return device_.target(); }
  const std::string& device_name() const { return device_name_; }
  const loader& device() const { return device_; }

  const feature_check missing_feature;

private:
  loader& device_;
  std::string device_name_;
  mutable head_start head_start_;
};

} // namespace kiln::program
