// Triad and a tiny kernel in plain OpenCL, on the first device of the first platform.
#include "../harness/device.hpp"
#include "workloads.hpp"

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace bench {
namespace {

constexpr const char* source = R"(
kernel void triad(global double* out, global const double* a, global const double* b, double scalar) {
  const size_t i = get_global_id(0);
  out[i] = a[i] + scalar * b[i];
}
kernel void tiny(ulong out, int value) { ((global int*)out)[get_global_id(0)] = value; }
)";

void check(cl_int status) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error("OpenCL error " + std::to_string(status));
  }
}

template <typename Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

template <typename Handle, typename Create, typename... Arguments>
owned<Handle> create(cl_int (*release)(Handle), Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  owned<Handle> handle(function(arguments..., &status), release);
  check(status);
  return handle;
}

cl_device_id first_device() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  return device;
}

struct session {
  owned<cl_program> build() {
    const char* text = source;
    auto built =
        create(clReleaseProgram, clCreateProgramWithSource, context.get(), 1, &text, nullptr);
    check(clBuildProgram(built.get(), 1, &device, "", nullptr, nullptr));
    return built;
  }

  cl_device_id device = first_device();
  owned<cl_context> context =
      create(clReleaseContext, clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  owned<cl_command_queue> queue = create(clReleaseCommandQueue, clCreateCommandQueueWithProperties,
                                         context.get(), device, nullptr);
  owned<cl_program> program = build();
  owned<cl_kernel> triad = create(clReleaseKernel, clCreateKernel, program.get(), "triad");
  owned<cl_kernel> tiny = create(clReleaseKernel, clCreateKernel, program.get(), "tiny");
};

session& opencl() {
  static session only;
  return only;
}

template <typename... Arguments>
void set_arguments(const owned<cl_kernel>& kernel, Arguments... arguments) {
  cl_uint index = 0;
  const auto set = [&]<typename Argument>(Argument argument) {
    if constexpr (std::is_pointer_v<Argument>) {
      check(clSetKernelArgSVMPointer(kernel.get(), index++, argument));
    } else {
      check(clSetKernelArg(kernel.get(), index++, sizeof argument, &argument));
    }
  };
  (set(arguments), ...);
}

void enqueue(const owned<cl_kernel>& kernel, std::size_t count, const std::size_t* group) {
  check(clEnqueueNDRangeKernel(opencl().queue.get(), kernel.get(), 1, nullptr, &count, group, 0,
                               nullptr, nullptr));
}

void launch_triad(const triad& w, double* out) {
  set_arguments(opencl().triad, out, w.a, w.b, w.scalar);
  enqueue(opencl().triad, w.count, nullptr);
}

/// Leaves the driver the least to do: no SVM argument to track, no argument set twice, and no
/// group size to choose.
void launch_tiny(const tiny& w, int* out) {
  static std::pair<int*, int> current;
  if (const std::pair wanted{out, w.value}; std::exchange(current, wanted) != wanted) {
    set_arguments(opencl().tiny, reinterpret_cast<cl_ulong>(out), w.value);
  }
  enqueue(opencl().tiny, w.count, &w.count);
}

const registration kernels{implement<triad, launch_triad>(), implement<tiny, launch_tiny>()};

} // namespace

std::string device::name() {
  char text[256];
  check(clGetDeviceInfo(opencl().device, CL_DEVICE_NAME, sizeof text, text, nullptr));
  return text;
}

bool device::is_gpu() {
  cl_device_type type = 0;
  check(clGetDeviceInfo(opencl().device, CL_DEVICE_TYPE, sizeof type, &type, nullptr));
  return (type & CL_DEVICE_TYPE_GPU) != 0;
}

void* device::allocate(std::size_t bytes) {
  void* memory = clSVMAlloc(opencl().context.get(), CL_MEM_READ_WRITE, bytes, 0);
  if (!memory) {
    throw std::bad_alloc();
  }
  return memory;
}

void device::release(void* memory) { clSVMFree(opencl().context.get(), memory); }

void device::copy(void* to, const void* from, std::size_t bytes) {
  check(clEnqueueSVMMemcpy(opencl().queue.get(), CL_TRUE, to, from, bytes, 0, nullptr, nullptr));
}

void device::wait() { check(clFinish(opencl().queue.get())); }

} // namespace bench
