// What the drivers make of the JIT's code, and how each kind is launched.
#pragma once

#include "device/device_info.hpp"
#include "device/operation.hpp"
#include "jobs/piece_abi.hpp"
#include "opencl/memory/memory_model.hpp"

#include <mutex>

namespace kiln::opencl {

/// The code of every launch on an OpenCL device.
class opencl_code : public program::executable {
public:
  /// The memory that the stream provides for one launch.
  struct places {
    memory_model& model;
    const void* closure;  ///< Where the kernel can read it, if it takes its address.
    std::byte* workspace; ///< Of `workspace_bytes`, aligned to a page.
  };

  virtual std::size_t workspace_bytes(const runtime::prepared_launch&) const { return 0; }
  virtual void enqueue(cl_command_queue queue, const runtime::prepared_launch& launch,
                       places memory, cl_event* event) = 0;

  std::atomic<bool> has_run = false; ///< Kept only where a launch can fail to build.
};

/// A kernel that the JIT compiled.
class opencl_kernel : public opencl_code {
public:
  opencl_kernel(owned<cl_program> built, owned<cl_kernel> entry)
      : program(std::move(built)), kernel(std::move(entry)) {}

  const owned<cl_program> program;
  const owned<cl_kernel> kernel;

protected:
  /// Sets the arguments in order, and launches. It keeps other threads from the kernel meanwhile,
  /// since OpenCL holds the arguments there.
  class call {
  public:
    call(opencl_kernel& called, memory_model& model)
        : called_(called), lock_(called.mutex_),
          exposure_(model.expose_to(called.kernel.get(), called.told_)),
          had_arguments_(std::exchange(called.has_arguments_, false)) {}

    void add(const void* value, std::size_t size);
    void add_local_memory(std::size_t bytes);
    void enqueue(cl_command_queue queue, const std::array<std::size_t, 3>& global,
                 const std::array<std::size_t, 3>& local, cl_event* event);

  private:
    bool is_new(const void* value, std::size_t size);

    opencl_kernel& called_;
    const std::lock_guard<std::mutex> lock_;
    const std::shared_lock<std::shared_mutex> exposure_;
    const bool had_arguments_;
    cl_uint index_ = 0;
    std::size_t position_ = 0;
  };

private:
  std::mutex mutex_;
  /// The parameters as last set, one after another, so that only those that change cost a call.
  std::vector<std::byte> arguments_;
  bool has_arguments_ = false;
  std::uint64_t told_ = 0;
};

/// Each of SYCL's work-items is one of the driver's.
class item_kernel final : public opencl_kernel {
public:
  using opencl_kernel::opencl_kernel;

  void enqueue(cl_command_queue queue, const runtime::prepared_launch& launch, places memory,
               cl_event* event) override;
};

/// Each of the driver's work-items runs a piece of the launch. See jobs/piece_abi.hpp.
class piece_kernel final : public opencl_kernel {
public:
  piece_kernel(owned<cl_program> built, owned<cl_kernel> entry, const runtime::device_info& device)
      : opencl_kernel(std::move(built), std::move(entry)), device_(device) {}

  std::size_t workspace_bytes(const runtime::prepared_launch& launch) const override;
  void enqueue(cl_command_queue queue, const runtime::prepared_launch& launch, places memory,
               cl_event* event) override;

private:
  /// All but the addresses.
  native::piece_arguments divide(const runtime::prepared_launch& launch) const;

  const runtime::device_info& device_;
};

} // namespace kiln::opencl
