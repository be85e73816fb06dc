// Finds the compiled form of a launch on one device: in memory, on disk, or through the JIT.
#pragma once

#include "base/format/record.hpp"
#include "jobs/job.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>

namespace kiln::program {

/// The codelets that `kiln::link` bound to a kernel.
class codelet_set;

/// Keeps alive the codelets that `closure` names, which a byte copy of it does not. Null, and
/// free, if there are none.
std::shared_ptr<const codelet_set> retain_codelets(const abi::unit& kernel, const void* closure);

/// A kernel that a back end is ready to launch. Back ends derive from it.
class executable {
public:
  virtual ~executable() = default;

  /// Set by the table after loading, without its `code`.
  program::artifact artifact;
  std::string name;
  int dimensions = 1;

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

/// The value that a command group or kernel bundle gave a `specialization_id`.
struct constant_value {
  const void* id;
  std::string bytes;
};

/// Tells which USM allocation or buffer an address lies in, or just past the end of. Allocations
/// must not touch, or a pointer past the end of one would be taken for the start of the next.
class allocation_finder {
public:
  virtual std::optional<allocation_bounds> find(const void* address) const = 0;

protected:
  ~allocation_finder() = default;
};

/// The room that a launch's copy of the closure needs. Under KILN_CHECK=bounds that is more than
/// the closure's own size, and `kernel_table::get` fills in the rest.
std::size_t launch_closure_size(const abi::unit& kernel);

struct kernel_request {
  const abi::unit* kernel;
  /// The launch's copy, with the accessors' addresses set.
  std::byte* closure;
  const codelet_set* codelets = nullptr;
  std::span<const constant_value> constants;
  /// What is true of this launch. The table may compile for less.
  launch_shape shape;
  const allocation_finder* allocations = nullptr;
};

/// Names a feature that a unit needs and the device lacks, or gives an empty string.
using feature_check = std::function<std::string(const format::record&)>;

/// Thread-safe. A warm look-up allocates nothing.
class kernel_table {
public:
  kernel_table(loader& device, std::string device_name, feature_check missing_feature);
  ~kernel_table();

  /// Throws sycl::exception if the kernel cannot be built.
  std::shared_ptr<executable> get(const kernel_request& request);

private:
  class state;
  std::unique_ptr<state> state_;
};

} // namespace kiln::program
