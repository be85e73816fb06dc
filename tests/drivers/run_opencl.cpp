// Runs an OpenCL C file's kernel on the first device of the first platform, with no part of Kiln.
//
// usage: run-opencl FILE
// The kernel is `reproduce(global int* words)`. It gets the words 0 to 7, which are printed
// afterwards, and 8 work-items: in one group, unless it requires a smaller size.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) {
    std::fprintf(stderr, "OpenCL error %d\n", status);
    std::exit(EXIT_FAILURE);
  }
}

/// The objects last until the process ends.
auto create(auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = function(arguments..., &status);
  check(status);
  return object;
}

} // namespace

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "");
  if (!file) {
    std::fputs("usage: run-opencl FILE\n", stderr);
    return EXIT_FAILURE;
  }
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const char* text = source.c_str();
  std::array<cl_int, 8> words{0, 1, 2, 3, 4, 5, 6, 7};
  const std::size_t items = words.size();

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  cl_context context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_command_queue queue = create(clCreateCommandQueueWithProperties, context, device, nullptr);
  cl_program program = create(clCreateProgramWithSource, context, 1, &text, nullptr);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = create(clCreateKernel, program, "reproduce");
  cl_mem buffer = create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof words, words.data());
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  std::array<std::size_t, 3> group{};
  check(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group,
                                 group.data(), nullptr));
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items,
                               group[0] != 0 ? group.data() : &items, 0, nullptr, nullptr));
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof words, words.data(), 0, nullptr,
                            nullptr));
  for (const cl_int word : words) {
    std::printf(" %d", word);
  }
  std::puts("");
}
