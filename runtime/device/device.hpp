// What a back end implements: platforms, and devices with their memory and their streams.
#pragma once

#include "base/lifecycle/fork.hpp"
#include "device/device_info.hpp"
#include "device/stream.hpp"
#include "program/builder.hpp"

#include <kiln/abi/launch.hpp>

#include <mutex>

namespace kiln::runtime {

class device;

struct platform_info {
  sycl::backend backend{};
  std::string name;
  std::string vendor;
  std::string version;
  std::string profile = "FULL_PROFILE";
};

/// Devices of one driver that can be in a context together. Lives until the process ends.
class platform {
public:
  explicit platform(platform_info description) : info(std::move(description)) {}
  virtual ~platform() = default;

  /// For each of several `members`, the device that does its work in a context of them all. Each of
  /// those must reach the host memory that the first allocates. Thread-safe.
  virtual std::vector<device*> join(const std::vector<device*>& members) { return members; }

  const platform_info info;
  std::vector<device*> devices; ///< Complete once its driver is loaded.
};

/// Lives until the process ends, so that static objects can use it. Thread-safe.
class device {
public:
  /// `code` is not used before the constructor returns, so it may be a member of the derived class.
  device(runtime::platform& owner, device_info description, program::loader& code);
  virtual ~device() = default;

  runtime::platform& platform;
  const device_info info;
  const sycl::detail::device_limits limits;
  const program::builder builder;

  /// Whether kernels use the host's memory as it is, so that buffers need not move.
  bool shares_host_memory() const { return info.host_unified_memory; }
  virtual std::uint32_t clock_megahertz() const = 0;

  /// False in a forked child if the driver cannot go on there. Nothing may call the driver then.
  bool is_usable() const { return info.survives_fork || generation_ == fork_generation(); }
  /// Throws errc::runtime unless it is usable.
  void check_usable() const {
    if (!is_usable()) {
      refuse_forked_child();
    }
  }

  /// Null if there is not enough memory. `alignment` is a power of two, and `bytes` is not zero.
  virtual std::unique_ptr<allocation> allocate(memory_kind kind, std::size_t bytes,
                                               std::size_t alignment) = 0;
  /// Copies between this device's memory and ordinary memory of the host's, now and outside every
  /// stream. Use memory/transfer.hpp for an address that a program gave.
  virtual void copy(void* destination, const void* source, std::size_t bytes) = 0;
  /// Whether its copies, in a stream or not, also reach `other`'s device memory.
  virtual bool can_copy_with(device& /*other*/) { return false; }
  /// Whether its kernels can use the device memory of `other`, after `open_peer`.
  virtual bool can_reach(const device& /*other*/) const { return false; }
  /// False if it cannot reach the other, or has too many peers already.
  virtual bool open_peer(device& /*other*/) { return false; }
  /// Whether an address that Kiln did not allocate is in memory that only the driver can copy.
  virtual bool is_native_memory(const void* /*address*/) { return false; }
  /// Until the result is dropped, the program's own calls to the driver may use any shared memory.
  [[nodiscard]] virtual std::shared_ptr<void> lend_shared_memory() { return nullptr; }
  virtual std::unique_ptr<stream> make_stream(bool is_timed) = 0;

  /// A zeroed record that kernels and the host both reach. It returns to the device when dropped.
  std::shared_ptr<program::failure_record> borrow_failure_record();

private:
  /// Whether a command takes from the host the whole of each block of its memory that it uses.
  virtual bool lends_host_memory() const { return false; }
  [[noreturn]] void refuse_forked_child() const;

  const std::uint32_t generation_ = fork_generation();

  std::vector<std::unique_ptr<allocation>> failure_blocks_;
  std::vector<program::failure_record*> free_failure_records_;
};

/// Like `device::allocate`, but throws errc::memory_allocation.
std::unique_ptr<allocation> allocate_or_throw(device& owner, memory_kind kind, std::size_t bytes,
                                              std::size_t alignment);

} // namespace kiln::runtime
