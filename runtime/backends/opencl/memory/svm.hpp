// What the models of OpenCL's shared virtual memory have in common.
#pragma once

#include "opencl/opencl_device.hpp"

#include <map>

namespace kiln::opencl {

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

class mapped_block;

/// The allocations of one OpenCL context, any of which a kernel on any of its devices may reach.
struct svm_list {
  std::shared_mutex mutex;
  std::vector<opencl_device*> members;
  std::vector<void*> blocks;
  std::uint64_t changes = 0;

  std::mutex mapping; ///< Guards `mapped`, and the blocks' loans.
  /// The coarse blocks that are the host's between commands, by the starts of their allocations.
  /// They are not in `blocks`.
  std::map<const std::byte*, std::shared_ptr<mapped_block>> mapped;
};

/// Device memory is coarse, and never mapped, since the host does not touch it. Host and shared
/// memory are fine-grained.
class listed_svm : public svm {
public:
  using svm::svm;

  block allocate(runtime::memory_kind kind, std::size_t bytes, std::size_t alignment) override;
  std::shared_lock<std::shared_mutex> expose_to(cl_kernel kernel, std::uint64_t& told) override {
    return expose_with({}, kernel, told);
  }

protected:
  svm_list& list();
  /// As `expose_to`, with further blocks for this launch.
  std::shared_lock<std::shared_mutex> expose_with(std::vector<void*> more, cl_kernel kernel,
                                                  std::uint64_t& told);

private:
  void release(void* padded) noexcept;

  std::once_flag has_joined_;
  svm_list* list_ = nullptr;
  std::once_flag has_first_block_;
  block first_block_;
};

} // namespace kiln::opencl
