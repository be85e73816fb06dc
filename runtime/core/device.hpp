// What a back end implements: a device, its memory and its streams of commands.
#pragma once

#include "program/kernel_table.hpp"

#include <sycl/detail/launch.hpp>
#include <sycl/runtime/info.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

namespace kiln::core {

class command;

namespace info = sycl::info;
using sycl::aspect;
using sycl::memory_order;
using sycl::memory_scope;

struct device_info {
#define KILN_DEVICE_INFO(name, type) type name{};
#include <sycl/runtime/device_info.def>
#undef KILN_DEVICE_INFO

  sycl::backend backend{};
  std::string platform_name;
  std::string platform_vendor;
  std::string platform_version;

  std::uint32_t sub_group_size = 1; ///< Unless a kernel requires another.
  // By axis: 0 varies fastest.
  std::array<std::uint64_t, 3> max_local_size{};
  std::array<std::uint64_t, 3> max_group_count{UINT64_MAX, UINT64_MAX, UINT64_MAX};

  bool has(aspect feature) const;
  bool is_cpu() const { return device_type == info::device_type::cpu; }
  /// Sets the members that follow from the others, or that are the same on every device.
  void derive_the_rest();
};

enum class memory_kind : std::uint8_t { host, device, shared };

/// Added to every allocation that kernels point into, so that a pointer at or a little past the end
/// of one is never taken for a pointer into another.
inline constexpr std::size_t allocation_gap = 256;

/// Memory that is freed with this object. No command may be using it then.
class allocation {
public:
  explicit allocation(void* start) : data(static_cast<std::byte*>(start)) {}
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  virtual ~allocation() = default;

  /// Whether the bytes are in the host's memory, wherever kernels use them from.
  virtual bool is_on_host() const { return true; }

  std::byte* const data;
};

/// Runs commands one after another, in the order of their tickets, which count up from 1.
class stream {
public:
  virtual ~stream() = default;

  /// Whether `start` would return so soon that the submitting thread should call it itself.
  virtual bool starts_quickly(const command& next) const = 0;
  /// Starts `next`, and may run it to its end. One thread at a time calls this. If
  /// `previous_is_watched`, someone may wait for the command before `next` on its own.
  virtual void start(command& next, bool previous_is_watched) = 0;
  /// Returns or throws once `finished() >= ticket`. Any thread, for any started command.
  virtual void wait(std::uint64_t ticket) = 0;
  /// Brings `finished()` up to date as far as `ticket`, without blocking.
  virtual void poll(std::uint64_t /*ticket*/) {}
  /// Called once for each finished command, in order. Sets its times if it is timed.
  virtual void retire(command& /*done*/) {}

  /// Every command up to this ticket is known to have finished.
  std::uint64_t finished() const { return finished_.load(std::memory_order_acquire); }

protected:
  void finish_through(std::uint64_t ticket);

private:
  std::atomic<std::uint64_t> finished_ = 0;
};

/// Lives until the process ends, so that static objects can use it. Thread-safe.
class device {
public:
  explicit device(device_info description);
  virtual ~device() = default;

  const device_info info;
  const sycl::detail::device_limits limits;

  /// Whether kernels use the host's memory as it is, so that buffers need not move.
  bool shares_host_memory() const { return info.host_unified_memory; }
  virtual std::uint32_t clock_megahertz() const = 0;

  /// Null if there is not enough memory. `alignment` is a power of two, and `bytes` is not zero.
  virtual std::unique_ptr<allocation> allocate(memory_kind kind, std::size_t bytes,
                                               std::size_t alignment) = 0;
  /// Copies between this device's memory and the host's, now and outside every stream.
  virtual void copy(void* destination, const void* source, std::size_t bytes) = 0;
  virtual std::unique_ptr<stream> make_stream(bool is_timed) = 0;

  program::kernel_table& kernels();

  /// A zeroed record that kernels and the host both reach. It returns to the device when dropped.
  std::shared_ptr<program::failure_record> borrow_failure_record();

protected:
  virtual program::loader& loader() = 0;

private:
  std::once_flag table_made_;
  std::unique_ptr<program::kernel_table> table_;

  std::mutex failure_mutex_;
  std::vector<std::unique_ptr<allocation>> failure_blocks_;
  std::vector<program::failure_record*> free_failure_records_;
};

/// Like `device::allocate`, but throws errc::memory_allocation.
std::unique_ptr<allocation> allocate_or_throw(device& owner, memory_kind kind, std::size_t bytes,
                                              std::size_t alignment);

} // namespace kiln::core
