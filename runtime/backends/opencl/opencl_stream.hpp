// Runs a queue's operations on an OpenCL command queue.
#pragma once

#include "opencl/opencl_device.hpp"

#include <deque>

namespace kiln::opencl {

/// An event makes a launch dearer, so most commands get none. The last command is
/// waited for with clFinish, and an earlier one through the next event after it.
class opencl_stream final : public runtime::stream {
public:
  opencl_stream(opencl_device& owner, owned<cl_command_queue> queue);
  ~opencl_stream() override;

  cl_command_queue native() const { return queue_.get(); }

  runtime::start_cost predict(const runtime::operation& next) const override;
  bool runs_in_sequence(const runtime::operation& transfer) const override {
    return bytes_on_host(transfer) == 0;
  }
  void start(const runtime::operation& next, runtime::run_entry& entry) override;
  void run_natively(const std::function<void()>& enqueue) override;
  void wait(std::uint64_t ticket) override;
  void poll(std::uint64_t ticket) override;
  void read_times(runtime::run_entry& done) override;
  void check_run(const runtime::run_entry& done) override;

private:
  /// The events of the first and the last call that a command made.
  struct fence {
    std::uint64_t ticket = 0;
    std::uint64_t host_time = 0;
    owned<cl_event> first;
    owned<cl_event> last;
  };

  /// PoCL generates a kernel's machine code when it is launched. If that fails, only the launch's
  /// own event says so.
  struct first_launch {
    std::uint64_t ticket;
    std::shared_ptr<program::executable> code;
    owned<cl_event> event;
  };

  /// Commands on the queue never overlap, so one block serves them all.
  struct reused_block {
    std::unique_ptr<runtime::allocation> memory;
    std::size_t bytes = 0;
  };

  /// The size of a copy or a fill that Kiln does itself, or else zero.
  std::size_t bytes_on_host(const runtime::operation& next) const;
  void start_on_device(const runtime::operation& next, runtime::run_entry& entry);
  void run_on_host(const runtime::operation& next, runtime::run_entry& entry);
  /// If the device has to borrow memory for it, the work ends before this returns.
  void with_host_memory(const runtime::operation& work, const auto& enqueue);
  void enqueue(const runtime::prepared_launch& launch);
  void enqueue(const runtime::copy_operation& copy);
  void enqueue(const runtime::fill_operation& fill);
  void enqueue_copy(void* destination, const void* source, std::size_t bytes);
  void enqueue_fill(std::byte* start, std::size_t bytes, std::span<const std::byte> pattern);
  std::byte* reserve(reused_block& block, std::size_t bytes);
  cl_event* next_event();

  /// The launches of a command whose failure `check_run` reports, with the cause.
  std::vector<owned<cl_event>> first_launches_of(std::uint64_t ticket) const;
  void fence_last_command();
  const fence* first_fence_from(std::uint64_t ticket) const;
  bool has_passed(const fence& point);

  opencl_device& device_;
  const owned<cl_command_queue> queue_;
  const bool is_out_of_order_;
  std::atomic<std::uint64_t> last_ticket_ = 0;

  std::mutex mutex_;
  std::deque<fence> fences_;
  std::deque<first_launch> first_launches_;
  fence current_; ///< Of the command being started; without a ticket if it gets no events.
  reused_block closure_memory_;
  reused_block workspace_;
  /// Each with the last ticket that may use it. To wait for that could block `submit` for ever.
  std::vector<std::pair<std::uint64_t, std::unique_ptr<runtime::allocation>>> outgrown_;
};

} // namespace kiln::opencl
