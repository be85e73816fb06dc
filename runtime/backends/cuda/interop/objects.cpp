// Converts devices, contexts and queues to and from CUDA's.
#include "api/buffer_state.hpp"
#include "api/state.hpp"
#include "cuda/cuda_stream.hpp"
#include "schedule/execution.hpp"

#include <sycl/runtime/interop.hpp>

namespace sycl::detail::cuda {
namespace {

using kiln::cuda::context_scope;
using kiln::cuda::cuda_device;
using kiln::cuda::cuda_stream;

cuda_device& as_cuda(runtime::device& worker) {
  if (worker.platform.info.backend != backend::ext_oneapi_cuda) {
    fail(errc::backend_mismatch, worker.info.name, " (", worker.platform.info.name,
         ") is not a CUDA device; KILN_DEVICE=cuda chooses those");
  }
  worker.check_usable();
  return static_cast<cuda_device&>(worker);
}

CUstream_st* native_stream(const runtime::queue& commands) {
  as_cuda(*commands.device);
  return static_cast<const cuda_stream&>(*commands.stream).native();
}

runtime::command& task_of(counted* command) { return static_cast<runtime::command&>(*command); }

} // namespace

int unwrap(const device& object) { return as_cuda(state_of(object).device).gpu; }

std::vector<CUctx_st*> unwrap(const context& object) {
  std::vector<CUctx_st*> contexts;
  for (runtime::device* member : state_of(object).devices) {
    contexts.push_back(as_cuda(*member).context());
  }
  return contexts;
}

CUctx_st* unwrap_sole(const context& object) {
  const std::vector<CUctx_st*> contexts = unwrap(object);
  if (contexts.size() != 1) {
    fail(errc::invalid, "a context of ", contexts.size(),
         " devices has a CUcontext for each; "
         "define SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL to get them all");
  }
  return contexts.front();
}

CUstream_st* unwrap(const queue& object) { return native_stream(*state_of(object).commands); }

device wrap(int native) {
  for (const device& candidate : device::get_devices(info::device_type::gpu)) {
    if (candidate.get_backend() == backend::ext_oneapi_cuda && unwrap(candidate) == native) {
      return candidate;
    }
  }
  fail(errc::invalid, "Kiln lists no CUDA device ", native, "; KILN_DEVICE=cuda lists them all");
}

queue wrap(CUstream_st* native, const context& owner, const async_handler& on_error) {
  if (reinterpret_cast<std::uintptr_t>(native) == kiln::cuda::per_thread_stream) {
    fail(errc::invalid,
         "a queue cannot be on CU_STREAM_PER_THREAD, since several threads serve it");
  }
  native = native != nullptr ? native : reinterpret_cast<CUstream_st*>(kiln::cuda::legacy_stream);
  const context_state& members = state_of(owner);
  for (runtime::device* member : members.devices) {
    cuda_device& worker = as_cuda(*member);
    // The default stream belongs to whichever context is current.
    const context_scope scope(worker.context());
    CUctx_st* home = nullptr;
    KILN_CU(cuStreamGetCtx, native, &home);
    if (home == worker.context()) {
      return internals::make<queue>(
          ref(new queue_state(owner, worker, std::make_unique<cuda_stream>(worker, native),
                              on_error, sycl::property::queue::in_order())));
    }
  }
  fail(errc::invalid, "the CUDA stream is not in the primary context of a device of this context");
}

CUstream_st* queue_of(counted* task) {
  CUstream_st* stream = native_stream(*task_of(task).owner);
  lend_shared_memory_to(task_of(task));
  return stream;
}

int device_of(counted* task) { return as_cuda(*task_of(task).event.device).gpu; }

CUctx_st* context_of(counted* task) {
  CUctx_st* context = as_cuda(*task_of(task).event.device).context();
  lend_shared_memory_to(task_of(task));
  return context;
}

unsigned long long memory_of(counted* task, accessor_state* elements) {
  as_cuda(*task_of(task).event.device);
  const runtime::requirement& use = requirement_for(task_of(task), elements, errc::invalid);
  if (use.device == nullptr) {
    fail(errc::invalid, "only an accessor of target::device has memory on the GPU");
  }
  return reinterpret_cast<std::uintptr_t>(address_of(use));
}

} // namespace sycl::detail::cuda
