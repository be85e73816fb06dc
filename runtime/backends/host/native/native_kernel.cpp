// Cuts a launch into boxes of work and calls a loaded kernel on them.
#include "host/native/native_kernel.hpp"

#include "host/native/loaded_object.hpp"
#include "host/native/tools.hpp"
#include "jobs/native_abi.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <pthread.h>
#include <unistd.h>

namespace kiln::host {
namespace {

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::uint64_t whole_pages(std::uint64_t bytes) {
  return divide_up(bytes, native::private_memory_alignment) * native::private_memory_alignment;
}

/// At least `bytes` that only this thread uses. A pthread key frees it, not a destructor, so that
/// destructors of statics can still launch kernels.
std::byte* thread_arena(std::uint64_t bytes) {
  static_assert(native::private_memory_alignment % abi::local_memory_alignment == 0);
  thread_local std::byte* memory = nullptr;
  thread_local std::uint64_t capacity = 0;
  if (bytes > capacity) {
    static const pthread_key_t owner = [] {
      pthread_key_t key{};
      const auto release = [](void* block) {
        std::free(block);
        capacity = 0;
      };
      if (pthread_key_create(&key, release) != 0) {
        throw std::bad_alloc();
      }
      return key;
    }();
    void* larger = std::aligned_alloc(native::private_memory_alignment, bytes);
    if (larger == nullptr) {
      throw std::bad_alloc();
    }
    std::free(pthread_getspecific(owner));
    pthread_setspecific(owner, larger);
    memory = static_cast<std::byte*>(larger);
    capacity = bytes;
  }
  return memory;
}

/// An estimate that errs high. Large machines have a last-level cache for each cluster of cores.
std::uint64_t total_cache_bytes() {
  constexpr std::uint64_t threads_per_cache = 16;
  constexpr std::uint64_t cluster_cache_bytes = std::uint64_t{32} << 20;
  static const std::uint64_t total =
      std::max(runtime::this_processor().cache_bytes,
               divide_up(sysconf(_SC_NPROCESSORS_ONLN), threads_per_cache) * cluster_cache_bytes) *
      3 / 2;
  return total;
}

class loaded_kernel final : public native_kernel {
public:
  loaded_kernel(const std::string& code, const std::string& kernel_name)
      : object_(code), announcement_(object_, code, kernel_name),
        entry_(reinterpret_cast<native::entry*>(object_.find(program::artifact::entry_name))) {
    std::memcpy(&layout_, object_.find(native::layout::symbol), sizeof layout_);
  }

  std::uint64_t work_count(const program::launch_block& launch) const override {
    const auto [width, height, depth] = extent(launch);
    return divide_up(width, layout_.unit_width) * divide_up(height, layout_.unit_height) * depth;
  }

  // The JIT's code has no type signature before it, which this sanitizer would read.
  [[clang::no_sanitize("function")]]
  void run(const void* closure, const program::launch_block& launch, std::uint64_t begin,
           std::uint64_t end) const override {
    if (begin >= end) {
      return;
    }
    std::uint64_t local_bytes = 0;
    std::uint64_t private_bytes = layout_.fixed_bytes;
    if (layout_.has_groups != 0) {
      const auto& size = launch.local_size;
      local_bytes = whole_pages(local_memory_bytes(launch));
      private_bytes += layout_.slot_bytes * native::slot_count(size[0] * size[1] * size[2]);
    }
    std::byte* arena =
        thread_arena(local_bytes + whole_pages(private_bytes) + 2 * native::arena_margin) +
        native::arena_margin;

    const auto [width, height, depth] = extent(launch);
    const auto& items = launch.global_size;
    const std::uint64_t cached_bytes_per_item =
        total_cache_bytes() / std::max<std::uint64_t>(items[0] * items[1] * items[2], 1);
    if (height == 1 && depth == 1) { // The divisions below would be most of a short launch's run.
      entry_(closure, &launch, arena, arena + local_bytes, begin * layout_.unit_width,
             std::min(width, end * layout_.unit_width), 0, 1, 0, cached_bytes_per_item);
      return;
    }
    const std::uint64_t columns = divide_up(width, layout_.unit_width);
    const std::uint64_t bands = divide_up(height, layout_.unit_height);
    while (begin < end) {
      const std::uint64_t column = begin % columns;
      const std::uint64_t band = begin / columns % bands;
      const std::uint64_t across = std::min(columns - column, end - begin);
      const std::uint64_t down =
          across == columns ? std::min(bands - band, (end - begin) / columns) : 1;
      entry_(closure, &launch, arena, arena + local_bytes, column * layout_.unit_width,
             std::min(width, (column + across) * layout_.unit_width), band * layout_.unit_height,
             std::min(height, (band + down) * layout_.unit_height), begin / columns / bands,
             cached_bytes_per_item);
      begin += across * down;
    }
  }

private:
  std::array<std::uint64_t, 3> extent(const program::launch_block& launch) const {
    const auto& size = layout_.has_groups != 0 ? launch.group_count : launch.global_size;
    return {size[layout_.axis[0]], size[layout_.axis[1]], size[layout_.axis[2]]};
  }

  loaded_object object_;
  announcement announcement_;
  native::entry* entry_;
  native::layout layout_;
};

} // namespace

native_loader::native_loader() {
  target_.sub_group_size = runtime::this_processor().sub_group_size;
}

std::unique_ptr<program::executable> native_loader::load(program::artifact& compiled,
                                                         const std::string& name) {
  return std::make_unique<loaded_kernel>(compiled.code, name);
}

} // namespace kiln::host
