// An OpenCL device in one OpenCL context.
#pragma once

#include "memory/shared_heap.hpp"
#include "opencl/description.hpp"
#include "opencl/program_loader.hpp"

namespace kiln::opencl {

class opencl_platform;

class opencl_device final : public runtime::device, private runtime::mirror_set::link {
public:
  /// Without a context, it makes one on first use: that takes a GPU a long time.
  opencl_device(opencl_platform& owner, cl_device_id id, owned<cl_context> context);

  cl_device_id id() const { return id_; }
  cl_context context();
  memory_model& memory() const { return *model_; }
  /// For commands that are waited for at once.
  cl_command_queue copy_queue();
  /// Waits for the commands of every stream.
  void finish() override;

  const driver_traits& traits;

  std::uint32_t clock_megahertz() const override;
  std::unique_ptr<runtime::allocation> allocate(runtime::memory_kind kind, std::size_t bytes,
                                                std::size_t alignment) override;
  void copy(void* destination, const void* source, std::size_t bytes) override;
  std::unique_ptr<runtime::stream> make_stream(bool is_timed) override;

  /// Anything that may use shared memory is enqueued through one of these.
  void claim_shared_memory(const runtime::operation& next, const auto& enqueue) {
    mirrors_.hand_to_device(next, enqueue);
  }
  std::shared_ptr<void> lend_shared_memory() override { return mirrors_.lend_to_device(); }
  /// The queues on which commands may be using shared memory.
  void add_queue(cl_command_queue queue);
  void remove_queue(cl_command_queue queue);

  /// Converts a time on the device's clock to the host's. `queued` and `host_queued` are a
  /// command's time of queuing on the first, and a time just before that on the second.
  std::uint64_t to_host_time(cl_ulong time, cl_ulong queued, std::uint64_t host_queued);

private:
  bool lends_host_memory() const override { return model_kind_ == memory_model_kind::mapped_svm; }
  void upload(std::byte* address, const std::byte* source, std::size_t bytes) override;
  void download(std::byte* target, const std::byte* address, std::size_t bytes) override;

  owned<cl_command_queue> make_queue(bool is_timed);
  runtime::memory_pool::source source_of(runtime::memory_kind kind);
  bool can_mirror();

  cl_device_id id_;
  std::once_flag context_made_;
  owned<cl_context> context_;
  std::once_flag copy_queue_made_;
  owned<cl_command_queue> copy_queue_;
  program_loader loader_;
  const memory_model_kind model_kind_;
  const std::unique_ptr<memory_model> model_;

  std::once_flag mirror_tested_;
  bool can_mirror_ = false;
  runtime::memory_pool device_pool_{source_of(runtime::memory_kind::device),
                                    runtime::memory_pool::share_of(info.global_mem_size)};
  runtime::memory_pool pinned_pool_{source_of(runtime::memory_kind::host),
                                    runtime::memory_pool::most_pinned_bytes};
  runtime::memory_pool shared_pool_{source_of(runtime::memory_kind::shared),
                                    runtime::memory_pool::most_pinned_bytes};
  runtime::mirror_set mirrors_{*this};
  runtime::shared_heap shared_heap_{
      mirrors_, std::bind_front(&runtime::memory_pool::allocate, &device_pool_)};

  std::mutex mutex_;
  std::vector<cl_command_queue> queues_;
  std::int64_t clock_offset_ = INT64_MIN;
};

} // namespace kiln::opencl
