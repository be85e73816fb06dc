// An OpenCL device's context, queues and memory.
#include "opencl/opencl_device.hpp"

#include "base/float_environment.hpp"
#include "memory/host_memory.hpp"
#include "opencl/opencl_platform.hpp"
#include "opencl/opencl_stream.hpp"

#include <cstring>

namespace kiln::opencl {
namespace {

std::unique_ptr<memory_model> make_model(memory_model_kind kind, opencl_device& owner) {
  return kind == memory_model_kind::intel_usm    ? make_intel_usm(owner)
         : kind == memory_model_kind::listed_svm ? make_listed_svm(owner)
         : kind == memory_model_kind::mapped_svm ? make_mapped_svm(owner)
                                                 : make_resident_svm(owner);
}

} // namespace

opencl_device::opencl_device(opencl_platform& owner, cl_device_id id, owned<cl_context> context)
    : device(owner, describe(id, owner.traits), loader_), traits(owner.traits), id_(id),
      context_(std::move(context)), loader_(*this, target_of(id, info, traits)),
      model_kind_(memory_model_of(id, info, traits)), model_(make_model(model_kind_, *this)) {}

runtime::memory_pool::source opencl_device::source_of(runtime::memory_kind kind) {
  return [this, kind](auto... size) { return model_->allocate(kind, size...); };
}

cl_context opencl_device::context() {
  std::call_once(context_made_, [&] {
    if (!context_) {
      context_ = static_cast<opencl_platform&>(platform).make_context({id_});
    }
  });
  return context_.get();
}

owned<cl_command_queue> opencl_device::make_queue(bool is_timed) {
  const default_float_environment modes; // The driver may start a thread.
  cl_context owner = context();
  return owned(
      KILN_CL_MAKE(clCreateCommandQueue, owner, id_, is_timed ? CL_QUEUE_PROFILING_ENABLE : 0));
}

cl_command_queue opencl_device::copy_queue() {
  std::call_once(copy_queue_made_, [&] { copy_queue_ = make_queue(false); });
  return copy_queue_.get();
}

std::unique_ptr<runtime::stream> opencl_device::make_stream(bool is_timed) {
  return std::make_unique<opencl_stream>(*this, make_queue(is_timed));
}

std::uint32_t opencl_device::clock_megahertz() const {
  check_usable();
  return query<cl_uint>(id_, CL_DEVICE_MAX_CLOCK_FREQUENCY);
}

std::unique_ptr<runtime::allocation>
opencl_device::allocate(runtime::memory_kind kind, std::size_t bytes, std::size_t alignment) {
  if (shares_host_memory()) {
    return runtime::allocate_host_memory(bytes, alignment);
  }
  if (kind == runtime::memory_kind::device) {
    return device_pool_.allocate(bytes, alignment);
  }
  if (kind == runtime::memory_kind::shared && model_->has_shared_memory()) {
    return shared_pool_.allocate(bytes, alignment);
  }
  if (kind == runtime::memory_kind::host || model_kind_ != memory_model_kind::resident_svm ||
      !can_mirror()) {
    return pinned_pool_.allocate(bytes, alignment);
  }
  return shared_heap_.allocate(bytes, alignment);
}

/// Mirrors need a driver whose copies leave alone the host's pages at a device address. With any
/// other, shared memory stays on the host, which is right but slow.
bool opencl_device::can_mirror() {
  std::call_once(mirror_tested_, [&] {
    const std::size_t page = runtime::mirror_set::page_bytes();
    auto memory = model_->allocate(runtime::memory_kind::device, page, page);
    const auto probe = memory ? mirrors_.add(std::move(memory), page) : nullptr;
    if (!probe) {
      return;
    }
    const std::vector sent(page, std::byte{1});
    std::vector received(page, std::byte{0});
    std::memset(probe->data, 2, page);
    copy(probe->data, sent.data(), page);
    copy(received.data(), probe->data, page);
    can_mirror_ = received == sent && probe->data[0] == std::byte{2};
  });
  return can_mirror_;
}

void opencl_device::copy(void* destination, const void* source, std::size_t bytes) {
  const default_float_environment modes; // A driver that waits may run kernels meanwhile.
  cl_command_queue queue = copy_queue();
  const auto loan =
      model_->lend(runtime::copy_operation{runtime::byte_box::contiguous(destination, bytes),
                                           runtime::byte_box::contiguous(source, bytes), bytes},
                   nullptr);
  model_->copy(queue, CL_TRUE, destination, source, bytes, nullptr);
  // A blocking copy may return once its source is free, before other queues can see the result.
  KILN_CL(clFinish, queue);
}

void opencl_device::upload(std::byte* address, const std::byte* source, std::size_t bytes) {
  copy(address, source, bytes);
}

void opencl_device::download(std::byte* target, const std::byte* address, std::size_t bytes) {
  copy(target, address, bytes);
}

void opencl_device::finish() {
  std::vector<owned<cl_command_queue>> queues;
  {
    const std::lock_guard lock(mutex_);
    std::ranges::transform(queues_, std::back_inserter(queues), owned<cl_command_queue>::share);
  }
  for (const auto& queue : queues) {
    KILN_CL(clFinish, queue.get());
  }
}

void opencl_device::add_queue(cl_command_queue queue) {
  const std::lock_guard lock(mutex_);
  queues_.push_back(queue);
}

void opencl_device::remove_queue(cl_command_queue queue) {
  const std::lock_guard lock(mutex_);
  queues_.erase(std::ranges::find(queues_, queue));
}

// Each command gives a lower bound on the offset. Keeping the greatest puts every start after its
// submission, and never reorders two commands.
std::uint64_t opencl_device::to_host_time(cl_ulong time, cl_ulong queued,
                                          std::uint64_t host_queued) {
  const std::lock_guard lock(mutex_);
  clock_offset_ = std::max(clock_offset_, static_cast<std::int64_t>(host_queued - queued));
  return std::max(time, queued) + clock_offset_;
}

} // namespace kiln::opencl
