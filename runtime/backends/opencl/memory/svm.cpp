// Memory through OpenCL's shared virtual memory.
#include "base/error.hpp"
#include "opencl/opencl_device.hpp"

#include <algorithm>
#include <map>

namespace kiln::opencl {
namespace {

using runtime::memory_kind;

class svm : public memory_model {
public:
  explicit svm(opencl_device& owner) : device_(owner) {}

  void copy(cl_command_queue queue, cl_bool blocks, void* destination, const void* source,
            std::size_t bytes, cl_event* event) const override {
    KILN_CL(clEnqueueSVMMemcpy, queue, blocks, destination, source, bytes, 0, nullptr, event);
  }
  void fill(cl_command_queue queue, void* start, std::span<const std::byte> pattern,
            std::size_t bytes, cl_event* event) const override {
    KILN_CL(clEnqueueSVMMemFill, queue, start, pattern.data(), pattern.size(), bytes, 0, nullptr,
            event);
  }
  void set_argument(cl_kernel kernel, cl_uint index, const void* address) const override {
    KILN_CL(clSetKernelArgSVMPointer, kernel, index, address);
  }

protected:
  void* allocate_padded(cl_svm_mem_flags flags, std::size_t bytes, std::size_t alignment) {
    cl_context context = device_.context();
    return driver_of(context).clSVMAlloc(context, CL_MEM_READ_WRITE | flags,
                                         bytes + padding_for(alignment), natural_alignment);
  }
  void free(void* padded) { driver_of(device_.context()).clSVMFree(device_.context(), padded); }

  opencl_device& device_;
};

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

/// The allocations of one OpenCL context, any of which a kernel on any of its devices may reach.
struct svm_list {
  static svm_list& join(opencl_device& member) {
    static constinit std::mutex all_mutex;
    static auto& all = *new std::map<cl_context, svm_list>; // No device ever releases its context.
    cl_context context = member.context();
    const std::lock_guard all_lock(all_mutex);
    svm_list& list = all[context];
    const std::lock_guard lock(list.mutex);
    list.members.push_back(&member);
    return list;
  }

  std::shared_mutex mutex;
  std::vector<opencl_device*> members;
  std::vector<void*> blocks;
  std::uint64_t changes = 0;
};

/// The host never touches a coarse block, so none is mapped. Host and shared memory are
/// fine-grained.
class listed_svm final : public svm {
public:
  using svm::svm;

  block allocate(memory_kind kind, std::size_t bytes, std::size_t alignment) override {
    std::call_once(has_joined_, [&] { list_ = &svm_list::join(device_); });
    const bool is_on_host = kind != memory_kind::device;
    void* padded = allocate_padded(is_on_host ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0, bytes, alignment);
    if (padded != nullptr) {
      const std::lock_guard lock(list_->mutex);
      list_->blocks.push_back(padded);
      ++list_->changes;
    }
    return adopt(padded, alignment, is_on_host, [this, padded] { release(padded); });
  }

  std::shared_lock<std::shared_mutex> expose_to(cl_kernel kernel, std::uint64_t& told) override {
    // A kernel's list cannot be emptied, so it always has this block.
    std::call_once(has_first_block_, [&] { first_block_ = allocate(memory_kind::device, 1, 1); });
    std::shared_lock lock(list_->mutex);
    if (told != list_->changes) {
      KILN_CL(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
              list_->blocks.size() * sizeof(void*), static_cast<void*>(list_->blocks.data()));
      told = list_->changes;
    }
    return lock;
  }

private:
  /// As far as the driver knows, every kernel that is still to finish uses the block.
  void release(void* padded) noexcept try {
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

  std::once_flag has_joined_;
  svm_list* list_ = nullptr;
  std::once_flag has_first_block_;
  block first_block_;
};

} // namespace

std::unique_ptr<memory_model> make_resident_svm(opencl_device& owner) {
  return std::make_unique<resident_svm>(owner);
}

std::unique_ptr<memory_model> make_listed_svm(opencl_device& owner) {
  return std::make_unique<listed_svm>(owner);
}

} // namespace kiln::opencl
