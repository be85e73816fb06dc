// Keeps the compiled forms of one kernel in memory, for every device.
#pragma once

#include "program/variant.hpp"

#include <map>
#include <mutex>

namespace kiln::program {

/// Thread-safe. A warm look-up allocates nothing.
class variant_cache {
public:
  explicit variant_cache(const unit& kernel) : kernel_(kernel) {}

  /// On a miss, one thread builds and the others that want the same form wait for it. Throws
  /// sycl::exception if the kernel cannot be built; the next call tries again.
  std::shared_ptr<executable> get(const builder& device, const code_request& request);

private:
  struct variant;
  struct device_variants {
    /// Whether a launch with these hints may have them folded in.
    bool admits(std::string_view hints);

    std::vector<std::string> hint_sets;
    std::map<std::string, std::shared_ptr<variant>, std::less<>> variants;
  };

  std::shared_ptr<variant> build(std::unique_lock<std::mutex>& lock, const builder& device,
                                 const code_request& request, const launch_hints* hints);

  const unit& kernel_;
  std::map<const builder*, device_variants> devices_;
  variant_key key_;
  std::uint64_t uses_ = 0;
};

} // namespace kiln::program
