// Memory through cl_intel_unified_shared_memory.
#include "base/error.hpp"
#include "opencl/opencl_platform.hpp"

namespace kiln::opencl {
namespace {

using runtime::memory_kind;

class intel_usm final : public memory_model {
public:
  explicit intel_usm(opencl_device& owner)
      : device_(owner), platform_(static_cast<opencl_platform&>(owner.platform).id),
        has_shared_memory_(
            (query<cl_bitfield>(owner.id(), CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL) &
             CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL) != 0) {}

  /// Without concurrent access, the host could touch none of it while any kernel ran.
  bool has_shared_memory() const override { return has_shared_memory_; }

  block allocate(memory_kind kind, std::size_t bytes, std::size_t alignment) override {
    cl_context context = device_.context();
    bytes += padding_for(alignment);
    const auto on_device = kind == memory_kind::device ? allocate_on_device_ : allocate_shared_;
    void* padded =
        kind == memory_kind::host
            ? allocate_on_host_(context, nullptr, bytes, natural_alignment, nullptr)
            : on_device(context, device_.id(), nullptr, bytes, natural_alignment, nullptr);
    // This form waits for the kernels that have been let reach the block.
    return adopt(padded, alignment, kind == memory_kind::host,
                 [=, this] { warn_unless_success("freeing memory", free_(context, padded)); });
  }

  void copy(cl_command_queue queue, cl_bool blocks, void* destination, const void* source,
            std::size_t bytes, cl_event* event) const override {
    check("clEnqueueMemcpyINTEL",
          copy_(queue, blocks, destination, source, bytes, 0, nullptr, event));
  }

  void fill(cl_command_queue queue, void* start, std::span<const std::byte> pattern,
            std::size_t bytes, cl_event* event) const override {
    check("clEnqueueMemFillINTEL",
          fill_(queue, start, pattern.data(), pattern.size(), bytes, 0, nullptr, event));
  }

  void set_argument(cl_kernel kernel, cl_uint index, const void* address) const override {
    check("clSetKernelArgMemPointerINTEL", set_argument_(kernel, index, address));
  }

  std::shared_lock<std::shared_mutex> expose_to(cl_kernel kernel, std::uint64_t& told) override {
    if (told == 0) {
      for (const cl_kernel_exec_info kind : {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                             CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                             CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL}) {
        const cl_bool may = CL_TRUE;
        KILN_CL(clSetKernelExecInfo, kernel, kind, sizeof may, &may);
      }
      told = 1;
    }
    return {};
  }

private:
  void* find(const char* name) const {
    void* function = driver_of(platform_).clGetExtensionFunctionAddressForPlatform(platform_, name);
    if (function == nullptr) {
      fail(errc::platform, device_.info.name, " lists Intel's USM, but has no ", name);
    }
    return function;
  }

  opencl_device& device_;
  const cl_platform_id platform_;
  const bool has_shared_memory_;
#define KILN_EXTENSION(member, name)                                                               \
  const name##_fn member = reinterpret_cast<name##_fn>(find(#name))
  KILN_EXTENSION(allocate_on_host_, clHostMemAllocINTEL);
  KILN_EXTENSION(allocate_on_device_, clDeviceMemAllocINTEL);
  KILN_EXTENSION(allocate_shared_, clSharedMemAllocINTEL);
  KILN_EXTENSION(free_, clMemBlockingFreeINTEL);
  KILN_EXTENSION(copy_, clEnqueueMemcpyINTEL);
  KILN_EXTENSION(fill_, clEnqueueMemFillINTEL);
  KILN_EXTENSION(set_argument_, clSetKernelArgMemPointerINTEL);
#undef KILN_EXTENSION
};

} // namespace

std::unique_ptr<memory_model> make_intel_usm(opencl_device& owner) {
  return std::make_unique<intel_usm>(owner);
}

} // namespace kiln::opencl
