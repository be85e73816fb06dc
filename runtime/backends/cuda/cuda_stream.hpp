// Runs a queue's operations on the driver's streams.
#pragma once

#include "cuda/lanes.hpp"
#include "cuda/timeline.hpp"

#include <optional>

namespace kiln::cuda {

class cuda_stream final : public runtime::stream {
public:
  cuda_stream(cuda_device& owner, bool is_timed);
  /// On a stream of the program's alone, which must outlive this.
  cuda_stream(cuda_device& owner, stream_handle borrowed);

  /// Inside a native operation, the stream that it is on. Otherwise always the same one.
  stream_handle native() const;

  runtime::start_cost predict(const runtime::operation& next) const override;
  bool runs_in_sequence(const runtime::operation& transfer) const override;
  bool can_overlap() const override { return true; }
  bool takes_native_operations() const override { return true; }
  void run_natively(const std::function<void()>& enqueue) override;
  void start(const runtime::operation& next, runtime::run_entry& entry) override;
  void wait(std::uint64_t ticket) override;
  void poll(std::uint64_t ticket) override;
  void read_times(runtime::run_entry& done) override;

private:
  /// For closures that are too large to be parameters.
  struct closure_memory {
    std::unique_ptr<runtime::allocation> block;
    std::size_t bytes = 0;
  };

  cuda_stream(cuda_device& owner, shared_stream first, bool may_grow, bool is_timed);

  /// Makes a short copy to the host's ordinary memory now. False for any other operation.
  bool read_back(const runtime::operation& next, runtime::run_entry& entry);
  void enqueue_on_lane(const runtime::operation& next, runtime::run_entry& entry);
  lane& choose_lane(const runtime::operation& next, runtime::run_entry& entry);
  void run_on_host(const runtime::operation& next, runtime::run_entry& entry);
  void enqueue_all(stream_handle stream, const runtime::operation& next);
  template <typename Work>
  void enqueue_step(stream_handle stream, const Work& work);
  void enqueue_sequence(stream_handle stream, runtime::operation_sequence& sequence);
  void enqueue_launch(stream_handle stream, const runtime::prepared_launch& launch);
  void* copy_closure(stream_handle stream, const runtime::prepared_launch& launch);

  cuda_device& device_;
  const shared_stream first_;
  std::atomic<std::uint64_t> last_ticket_ = 0;

  // Only the thread that is in `start` uses these.
  std::uint64_t last_exclusive_ticket_ = 0;
  std::vector<void*> parameters_;
  closure_memory closures_;

  std::mutex mutex_; ///< Never held while the driver blocks.
  lane_set lanes_;
  std::optional<timeline> times_;
};

} // namespace kiln::cuda
