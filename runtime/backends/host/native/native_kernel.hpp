// Loads the JIT's native code and runs any part of a launch on the calling thread.
#pragma once

#include "device/processor.hpp"
#include "program/executable.hpp"

namespace kiln::host {

/// A launch is a sequence of independent work units: the groups of an nd_range kernel, chunks of
/// rows of a range kernel, or the one item of a single task. Neighbouring units touch
/// neighbouring memory, so long runs of them are the fastest.
class native_kernel : public program::executable {
public:
  /// Zero for an empty range.
  virtual std::uint64_t work_count(const program::launch_block& launch) const = 0;

  /// Runs the units [begin, end). Thread-safe. Throws only std::bad_alloc, if the calling thread's
  /// arena for local and private memory cannot grow.
  virtual void run(const void* closure, const program::launch_block& launch, std::uint64_t begin,
                   std::uint64_t end) const = 0;
};

/// Every executable that it returns is a `native_kernel`.
class native_loader final : public program::loader {
public:
  native_loader();

  const program::target& target() const override { return target_; }
  std::string identity() const override { return runtime::this_processor().identity; }
  std::unique_ptr<program::executable> load(program::artifact& compiled,
                                            const std::string& name) override;

private:
  program::target target_;
};

} // namespace kiln::host
