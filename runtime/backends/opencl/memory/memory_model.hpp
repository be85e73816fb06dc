// How a driver allocates and moves memory, and how its kernels come to reach that.
//
// Kernels get their pointers as integers, and may load others. OpenCL lets them use only the memory
// that it has been told of.
#pragma once

#include "device/operation.hpp"
#include "opencl/calls.hpp"

#include <memory>
#include <shared_mutex>
#include <span>

namespace kiln::opencl {

class opencl_device;

enum class memory_model_kind : std::uint8_t {
  resident_svm, ///< Kernels reach every allocation untold, and under system SVM all other memory.
  listed_svm,   ///< Each kernel is given the list of allocations.
  mapped_svm,   ///< Likewise, and the host reaches its own only while they are mapped.
  intel_usm
};

/// Thread-safe.
class memory_model {
public:
  using block = std::unique_ptr<runtime::allocation>;

  virtual ~memory_model() = default;

  /// Null if there is not enough memory. Shared memory only if it `has_shared_memory`.
  virtual block allocate(runtime::memory_kind kind, std::size_t bytes, std::size_t alignment) = 0;
  virtual bool has_shared_memory() const { return false; }

  virtual void copy(cl_command_queue queue, cl_bool blocks, void* destination, const void* source,
                    std::size_t bytes, cl_event* event) const = 0;
  /// The pattern's size is a power of two up to 128, to which `start` is aligned.
  virtual void fill(cl_command_queue queue, void* start, std::span<const std::byte> pattern,
                    std::size_t bytes, cl_event* event) const = 0;

  /// For a kernel that the application made, whose parameter is a pointer.
  virtual void set_argument(cl_kernel kernel, cl_uint index, const void* address) const = 0;
  /// Lets a kernel reach every allocation. `told` starts as zero, and is kept with the kernel. Hold
  /// the result until the kernel is enqueued.
  [[nodiscard]] virtual std::shared_lock<std::shared_mutex> expose_to(cl_kernel,
                                                                      std::uint64_t& /*told*/) {
    return {};
  }

  /// Null if the device can use the host's allocations at any time. Otherwise it can use those that
  /// `work` reaches until the result is dropped, and the host cannot: finish the work before that.
  /// `queue` is finished first, unless it is null.
  [[nodiscard]] virtual std::shared_ptr<void> lend(const runtime::operation& /*work*/,
                                                   cl_command_queue /*queue*/) {
    return nullptr;
  }
};

std::unique_ptr<memory_model> make_resident_svm(opencl_device& owner);
std::unique_ptr<memory_model> make_listed_svm(opencl_device& owner);
std::unique_ptr<memory_model> make_mapped_svm(opencl_device& owner);
std::unique_ptr<memory_model> make_intel_usm(opencl_device& owner);

/// What every driver's allocations are aligned to without asking. None takes a larger alignment.
inline constexpr std::size_t natural_alignment = 128;

inline std::size_t padding_for(std::size_t alignment) {
  return alignment > natural_alignment ? alignment : 0;
}

/// An allocation that a driver has padded for `alignment`. `release` is called unless the driver
/// may be gone.
template <typename Release>
memory_model::block adopt(void* padded, std::size_t alignment, bool is_on_host, Release release) {
  class driver_block final : public runtime::allocation {
  public:
    driver_block(void* start, bool is_on_host, Release release)
        : allocation(start), is_on_host_(is_on_host), release_(std::move(release)) {}
    ~driver_block() override {
      if (may_release()) {
        release_();
      }
    }
    bool is_on_host() const override { return is_on_host_; }

  private:
    bool is_on_host_;
    Release release_;
  };
  const auto start = (reinterpret_cast<std::uintptr_t>(padded) + alignment - 1) & ~(alignment - 1);
  return padded != nullptr ? std::make_unique<driver_block>(reinterpret_cast<void*>(start),
                                                            is_on_host, std::move(release))
                           : nullptr;
}

} // namespace kiln::opencl
