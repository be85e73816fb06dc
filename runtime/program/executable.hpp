// Code that a device can launch, and the part of a back end that loads it.
#pragma once

#include "jobs/job.hpp"

#include <memory>

namespace kiln::program {

class replay_form;

/// A kernel that a back end is ready to launch. Back ends derive from it.
class executable {
public:
  virtual ~executable() = default;

  /// Set by the builder after loading, without its `code`.
  program::artifact artifact;
  std::string name;
  int dimensions = 1;
  /// Set before the first launch of it that a graph records, unless Kiln did not compile it.
  std::shared_ptr<replay_form> replay;

  /// All the local memory that one group of this launch needs.
  std::uint64_t local_memory_bytes(const launch_block& launch) const;
  /// The message for a record whose `site` is not zero.
  std::string describe(const failure_record& failure) const;
};

/// The part of a back end that turns code into something it can launch.
class loader {
public:
  virtual ~loader() = default;

  virtual const program::target& target() const = 0;
  /// Everything else that a cached binary depends on: the device, the driver's version, the
  /// processor's features.
  virtual std::string identity() const = 0;
  /// May replace `code` by the driver's binary, which is then what the cache keeps. Thread-safe.
  /// Throws sycl::exception; for code from the cache that counts as a miss.
  virtual std::unique_ptr<executable> load(artifact& compiled, const std::string& name) = 0;
};

} // namespace kiln::program
