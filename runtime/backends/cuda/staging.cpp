// Copies ordinary memory to and from a GPU on several threads.
#include "cuda/staging.hpp"

#include "base/lifecycle/exit.hpp"
#include "base/lifecycle/processors.hpp"
#include "base/lifecycle/threads.hpp"
#include "cuda/blocks.hpp"

#include <algorithm>
#include <cstring>
#include <latch>

namespace kiln::cuda {
namespace {

/// It stays in a core's cache between the two copies.
constexpr std::size_t piece_bytes = std::size_t{1} << 20;
constexpr std::size_t fewest_pieces = 4;
/// Pinning the buffers takes about as long as the driver needs for this much.
constexpr std::uint64_t bytes_before_first_use = std::uint64_t{64} << 20;
/// So many come close to filling the bus.
constexpr std::size_t most_threads = 8;

} // namespace

struct staging::job {
  context_handle context;
  std::byte* destination;
  const std::byte* source;
  std::size_t bytes;
  bool is_upload;
  std::size_t pieces = (bytes + piece_bytes - 1) / piece_bytes;
  std::latch unfinished{static_cast<std::ptrdiff_t>(pieces)};
  std::atomic<std::size_t> next = 0;
  std::atomic_flag has_failed;
  std::exception_ptr failure;

  void copy_piece(std::size_t index, const bay& through) const {
    const std::size_t offset = index * piece_bytes;
    const std::size_t size = std::min(piece_bytes, bytes - offset);
    if (!through.buffer) { // There was no pinned memory left.
      KILN_CU(cuMemcpyAsync, destination + offset, source + offset, size, through.stream.get());
      KILN_CU(cuStreamSynchronize, through.stream.get());
      return;
    }
    std::byte* buffer = through.buffer->data;
    if (is_upload) {
      std::memcpy(buffer, source + offset, size);
    }
    KILN_CU(cuMemcpyAsync, is_upload ? destination + offset : buffer,
            is_upload ? buffer : source + offset, size, through.stream.get());
    KILN_CU(cuStreamSynchronize, through.stream.get());
    if (!is_upload) {
      std::memcpy(destination + offset, buffer, size);
    }
  }
};

bool staging::copy(context_handle context, stream_handle stream, void* destination,
                   const void* source, std::size_t bytes) {
  if (bytes < fewest_pieces * piece_bytes || is_exiting()) {
    return false;
  }
  static const std::size_t threads = std::min<std::size_t>(most_threads, processor_count());
  const std::pair types{memory_type_of(destination), memory_type_of(source)};
  const bool is_upload = types == std::pair{memory_type::device, memory_type::unknown};
  if ((!is_upload && types != std::pair{memory_type::unknown, memory_type::device}) ||
      threads < 2) {
    return false;
  }
  offered_bytes_ += bytes;
  if (offered_bytes_ < bytes_before_first_use) {
    return false;
  }
  KILN_CU(cuStreamSynchronize, stream);
  const auto shared =
      std::make_shared<job>(context, static_cast<std::byte*>(destination),
                            static_cast<const std::byte*>(source), bytes, is_upload);
  for (std::size_t helper = 1; helper < std::min(threads, shared->pieces); ++helper) {
    run_in_background([this, shared] { work_on(*shared); });
  }
  work_on(*shared);
  shared->unfinished.wait();
  if (shared->failure) {
    std::rethrow_exception(shared->failure);
  }
  return true;
}

staging::bay staging::take_bay(context_handle context) {
  {
    const std::lock_guard lock(mutex_);
    if (!idle_.empty()) {
      bay last = std::move(idle_.back());
      idle_.pop_back();
      return last;
    }
  }
  return {allocate_pinned(context, piece_bytes, 1), make_native_stream(context)};
}

void staging::work_on(job& shared) noexcept {
  bay own;
  std::ptrdiff_t taken = 0;
  for (std::size_t index = 0; (index = shared.next++) < shared.pieces; ++taken) {
    try {
      const context_scope scope(shared.context);
      if (!own.stream) {
        own = take_bay(shared.context);
      }
      shared.copy_piece(index, own);
    } catch (...) {
      if (!shared.has_failed.test_and_set()) {
        shared.failure = std::current_exception();
      }
    }
  }
  if (own.buffer) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(own));
  }
  if (taken != 0) {
    shared.unfinished.count_down(taken);
  }
}

} // namespace kiln::cuda
