// Memory through OpenCL's shared virtual memory.
#include "opencl/memory/svm.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace kiln::opencl {
namespace {

using runtime::memory_kind;

class resident_svm final : public svm {
public:
  using svm::svm;

  block allocate(memory_kind kind, std::size_t bytes, std::size_t alignment) override {
    return kind == memory_kind::device ? allocate_on_device(bytes, alignment)
                                       : allocate_pinned(bytes, alignment);
  }

private:
  block allocate_on_device(std::size_t bytes, std::size_t alignment) {
    // With other threads in it, NVIDIA's driver now and then finds no memory, and then does.
    constexpr int most_retries = 3;
    void* padded = allocate_padded(0, bytes, alignment);
    for (int retry = 0; padded == nullptr && retry < most_retries; ++retry) {
      KILN_CL(clFinish, device_.copy_queue());
      padded = allocate_padded(0, bytes, alignment);
    }
    return adopt(padded, alignment, false, [this, padded] { free(padded); });
  }

  /// NVIDIA's kernels reach a mapped buffer of this kind over the bus, at the host's address for
  /// it.
  block allocate_pinned(std::size_t bytes, std::size_t alignment) {
    cl_context context = device_.context();
    cl_command_queue queue = device_.copy_queue();
    const cl_icd_dispatch& driver = driver_of(queue);
    bytes += padding_for(alignment);
    cl_int status = CL_SUCCESS;
    owned buffer(driver.clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes,
                                       nullptr, &status));
    if (status != CL_SUCCESS) {
      return nullptr;
    }
    void* mapped =
        driver.clEnqueueMapBuffer(queue, buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                  bytes, 0, nullptr, nullptr, &status);
    if (status != CL_SUCCESS) {
      return nullptr;
    }
    return adopt(mapped, alignment, true, [&driver, queue, buffer = std::move(buffer), mapped] {
      warn_unless_success(
          "unmapping host memory",
          driver.clEnqueueUnmapMemObject(queue, buffer.get(), mapped, 0, nullptr, nullptr));
      warn_unless_success("unmapping host memory", driver.clFinish(queue));
    });
  }
};

} // namespace

svm_list& listed_svm::list() {
  std::call_once(has_joined_, [&] {
    static constinit std::mutex all_mutex;
    static auto& all = *new std::map<cl_context, svm_list>; // No device ever releases its context.
    cl_context context = device_.context();
    const std::lock_guard all_lock(all_mutex);
    list_ = &all[context];
    const std::lock_guard lock(list_->mutex);
    list_->members.push_back(&device_);
  });
  return *list_;
}

memory_model::block listed_svm::allocate(memory_kind kind, std::size_t bytes,
                                         std::size_t alignment) {
  const bool is_on_host = kind != memory_kind::device;
  void* padded = allocate_padded(is_on_host ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0, bytes, alignment);
  if (padded != nullptr) {
    const std::lock_guard lock(list().mutex);
    list_->blocks.push_back(padded);
    ++list_->changes;
  }
  return adopt(padded, alignment, is_on_host, [this, padded] { release(padded); });
}

std::shared_lock<std::shared_mutex> listed_svm::expose_with(std::vector<void*> more,
                                                            cl_kernel kernel, std::uint64_t& told) {
  // A kernel's list cannot be emptied, so it always has this block.
  std::call_once(has_first_block_, [&] { first_block_ = allocate(memory_kind::device, 1, 1); });
  std::shared_lock lock(list().mutex);
  if (told != list_->changes || !more.empty()) {
    const bool lasts = more.empty();
    more.insert(more.end(), list_->blocks.begin(), list_->blocks.end());
    told = 0;
    KILN_CL(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, more.size() * sizeof(void*),
            static_cast<void*>(more.data()));
    told = lasts ? list_->changes : 0;
  }
  return lock;
}

/// As far as the driver knows, every kernel that is still to finish uses the block.
void listed_svm::release(void* padded) noexcept try {
  std::unique_lock lock(list_->mutex);
  std::erase(list_->blocks, padded);
  ++list_->changes;
  const std::vector members = list_->members;
  lock.unlock();
  std::ranges::for_each(members, &opencl_device::finish);
  free(padded);
} catch (...) {
  print_error("a block of memory is lost", std::current_exception());
}

std::unique_ptr<memory_model> make_resident_svm(opencl_device& owner) {
  return std::make_unique<resident_svm>(owner);
}

std::unique_ptr<memory_model> make_listed_svm(opencl_device& owner) {
  return std::make_unique<listed_svm>(owner);
}

} // namespace kiln::opencl
