// A GPU in its primary context, which it shares with CUDA's runtime and libraries.
#pragma once

#include "cuda/landing.hpp"
#include "cuda/module_loader.hpp"
#include "cuda/staging.hpp"
#include "memory/shared_heap.hpp"

namespace kiln::cuda {

/// Shared, so that another thread can wait on one while its queue ends.
using shared_stream = std::shared_ptr<CUstream_st>;

class cuda_device final : public runtime::device, private runtime::mirror_set::link {
public:
  cuda_device(runtime::platform& owner, int gpu);

  const int gpu;
  landing read_backs;
  /// Made on first use, which takes a long time.
  context_handle context();

  std::uint32_t clock_megahertz() const override;
  std::unique_ptr<runtime::allocation> allocate(runtime::memory_kind kind, std::size_t bytes,
                                                std::size_t alignment) override;
  void copy(void* destination, const void* source, std::size_t bytes) override;
  bool can_copy_with(runtime::device& other) override;
  bool can_reach(const runtime::device& other) const override;
  bool open_peer(runtime::device& other) override;
  bool is_native_memory(const void* address) override;
  std::unique_ptr<runtime::stream> make_stream(bool is_timed) override;

  /// Enqueues a copy, or makes it at once behind what the stream holds. The context must be
  /// current.
  void start_copy(stream_handle stream, void* destination, const void* source, std::size_t bytes);
  /// Makes a call again if it lacked memory that the pools have.
  template <typename Call>
  status with_all_memory(Call call) {
    const status code = call();
    return code == status::out_of_memory && give_back_memory() ? call() : code;
  }

  /// Anything that may use shared memory is enqueued through one of these.
  void claim_shared_memory(const runtime::operation& next, const auto& enqueue) {
    mirrors_.hand_to_device(next, enqueue);
  }
  std::shared_ptr<void> lend_shared_memory() override { return mirrors_.lend_to_device(); }
  /// Commands on this stream may use shared memory, for as long as it lives.
  void add_stream(const shared_stream& added);

private:
  void upload(std::byte* address, const std::byte* source, std::size_t bytes) override;
  void download(std::byte* target, const std::byte* address, std::size_t bytes) override;
  void finish() override;
  std::unique_ptr<runtime::allocation> expose(std::byte* page, std::size_t bytes) override;

  std::unique_ptr<runtime::allocation> allocate_shared(std::size_t bytes, std::size_t alignment);
  std::unique_ptr<runtime::allocation> take_pages(std::size_t bytes, std::size_t alignment);
  bool give_back_memory();

  std::once_flag context_made_;
  context_handle context_ = nullptr;
  owned<stream_handle> copy_stream_;
  staging staging_;
  module_loader loader_;

  runtime::memory_pool device_pool_;
  runtime::memory_pool pinned_pool_;
  runtime::memory_pool page_pool_;
  runtime::mirror_set mirrors_{*this};
  runtime::shared_heap shared_heap_{mirrors_, std::bind_front(&cuda_device::take_pages, this)};

  std::mutex mutex_;
  std::vector<std::weak_ptr<CUstream_st>> streams_;
  std::map<const runtime::device*, bool> peers_; ///< What `open_peer` answered.
};

} // namespace kiln::cuda
