// A GPU's context, memory and peers.
#include "cuda/cuda_device.hpp"

#include "base/error.hpp"
#include "base/lifecycle/libraries.hpp"
#include "base/settings.hpp"
#include "cuda/blocks.hpp"
#include "cuda/cuda_stream.hpp"
#include "cuda/description.hpp"

namespace kiln::cuda {

using runtime::memory_pool;

cuda_device::cuda_device(runtime::platform& owner, int gpu)
    : device(owner, describe(gpu), loader_), gpu(gpu), loader_(*this, target_of(gpu)),
      device_pool_([this](auto... size) { return allocate_on_device(context(), size...); },
                   memory_pool::share_of(info.global_mem_size)),
      pinned_pool_([this](auto... size) { return allocate_pinned(context(), size...); },
                   memory_pool::most_pinned_bytes),
      page_pool_([this](auto... size) { return allocate_pages(context(), this->gpu, size...); },
                 memory_pool::share_of(info.global_mem_size)) {}

context_handle cuda_device::context() {
  std::call_once(context_made_, [&] {
    builder.while_starting([&] {
      const guest_call starting_threads;
      KILN_CU(cuDevicePrimaryCtxRetain, &context_, gpu);
    });
    const context_scope scope(context_);
    copy_stream_ = make_native_stream(context_);
    read_backs.allocate(context_);
  });
  return context_;
}

std::uint32_t cuda_device::clock_megahertz() const {
  check_usable();
  return attribute_of(gpu, device_attribute::clock_kilohertz) / 1000;
}

std::unique_ptr<runtime::stream> cuda_device::make_stream(bool is_timed) {
  return std::make_unique<cuda_stream>(*this, is_timed);
}

std::unique_ptr<runtime::allocation>
cuda_device::allocate(runtime::memory_kind kind, std::size_t bytes, std::size_t alignment) {
  if (kind == runtime::memory_kind::host) {
    return pinned_pool_.allocate(bytes, alignment);
  }
  const auto try_once = [&] {
    return kind == runtime::memory_kind::device ? device_pool_.allocate(bytes, alignment)
                                                : allocate_shared(bytes, alignment);
  };
  auto memory = try_once();
  return !memory && give_back_memory() ? try_once() : std::move(memory);
}

std::unique_ptr<runtime::allocation> cuda_device::allocate_shared(std::size_t bytes,
                                                                  std::size_t alignment) {
  const std::string& chosen = settings::get().shared_memory;
  if (chosen == "managed") {
    if (attribute_of(gpu, device_attribute::has_concurrent_managed_access) == 0) {
      fail(errc::feature_not_supported, "KILN_SHARED_MEMORY=managed needs a GPU whose managed ",
           "memory the host may touch while kernels run, which ", info.name, " is not here");
    }
    return allocate_managed(context(), bytes, alignment);
  }
  if (!chosen.empty()) {
    fail(errc::invalid, "KILN_SHARED_MEMORY can be 'managed' or empty, not '", chosen, "'");
  }
  // Without addresses of its own to mirror, shared memory stays on the host: right, but slow.
  return attribute_of(gpu, device_attribute::has_virtual_memory_management) != 0
             ? shared_heap_.allocate(bytes, alignment)
             : pinned_pool_.allocate(bytes, alignment);
}

// The pool is to count what a block really takes.
std::unique_ptr<runtime::allocation> cuda_device::take_pages(std::size_t bytes,
                                                             std::size_t alignment) {
  constexpr std::size_t page = std::size_t{2} << 20;
  return page_pool_.allocate((bytes + page - 1) / page * page, alignment);
}

bool cuda_device::give_back_memory() {
  const bool had_pages = page_pool_.give_back();
  return device_pool_.give_back() || had_pages;
}

void cuda_device::copy(void* destination, const void* source, std::size_t bytes) {
  const context_scope scope(context());
  start_copy(copy_stream_.get(), destination, source, bytes);
  KILN_CU(cuStreamSynchronize, copy_stream_.get());
}

void cuda_device::start_copy(stream_handle stream, void* destination, const void* source,
                             std::size_t bytes) {
  if (!staging_.copy(context(), stream, destination, source, bytes)) {
    KILN_CU(cuMemcpyAsync, destination, source, bytes, stream);
  }
}

// Between GPUs that are not peers, the driver itself copies by way of the host.
bool cuda_device::can_copy_with(runtime::device& other) {
  if (&other.platform != &platform) {
    return false;
  }
  open_peer(other);
  return true;
}

bool cuda_device::can_reach(const runtime::device& other) const {
  int is_possible = 0;
  if (&other.platform == &platform && &other != this) {
    KILN_CU(cuDeviceCanAccessPeer, &is_possible, gpu, static_cast<const cuda_device&>(other).gpu);
  }
  return is_possible != 0;
}

bool cuda_device::open_peer(runtime::device& other) {
  if (&other.platform != &platform) {
    return false;
  }
  context_handle theirs = static_cast<cuda_device&>(other).context();
  const context_scope scope(context());
  const std::lock_guard lock(mutex_);
  if (const auto known = peers_.find(&other); known != peers_.end()) {
    return known->second;
  }
  const bool is_possible = can_reach(other);
  const status code = is_possible ? driver.cuCtxEnablePeerAccess(theirs, 0) : status::success;
  if (code != status::peer_access_already_enabled && code != status::too_many_peers) {
    check("cuCtxEnablePeerAccess", code);
  }
  return peers_[&other] = is_possible && code != status::too_many_peers;
}

bool cuda_device::is_native_memory(const void* address) {
  const context_scope scope(context());
  return memory_type_of(address) == memory_type::device;
}

void cuda_device::upload(std::byte* address, const std::byte* source, std::size_t bytes) {
  copy(address, source, bytes);
}

void cuda_device::download(std::byte* target, const std::byte* address, std::size_t bytes) {
  copy(target, address, bytes);
}

std::unique_ptr<runtime::allocation> cuda_device::expose(std::byte* page, std::size_t bytes) {
  return attribute_of(gpu, device_attribute::reaches_registered_memory_in_place) != 0
             ? pin(context(), page, bytes)
             : nullptr;
}

void cuda_device::add_stream(const shared_stream& added) {
  const std::lock_guard lock(mutex_);
  std::erase_if(streams_, [](const auto& known) { return known.expired(); });
  streams_.emplace_back(added);
}

// Not the whole context: that would spoil a capture of the program's, and wait for its streams.
void cuda_device::finish() {
  const context_scope scope(context());
  std::unique_lock lock(mutex_);
  const auto streams = streams_;
  lock.unlock();
  for (const auto& known : streams) {
    if (const shared_stream alive = known.lock()) {
      KILN_CU(cuStreamSynchronize, alive.get());
    }
  }
}

} // namespace kiln::cuda
