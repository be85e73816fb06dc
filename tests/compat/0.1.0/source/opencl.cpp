// Objects that cross between SYCL and OpenCL.
#include "side.hpp"

#include <sycl/backend/opencl.hpp>

namespace {

constexpr auto opencl = sycl::backend::opencl;
using sycl::opencl::get_reference_count;

/// Checks that any other back end says so.
bool is_opencl(const sycl::queue& queue) {
  if (queue.get_backend() != opencl) {
    CHECK_THROWS(backend_mismatch, sycl::get_native<opencl>(queue));
  }
  return queue.get_backend() == opencl;
}

} // namespace

TEST(a_kernel_in_opencl_c_takes_each_kind_of_argument) {
  sycl::queue queue;
  if (!is_opencl(queue)) {
    return;
  }
  const sycl::context owner = queue.get_context();
  cl_context context = sycl::get_native<opencl>(owner);
  const char* source =
      "kernel void scale(global int* out, global const int* in, local int* spare, int factor) {"
      "  *spare = factor; out[get_global_id(0)] = *spare * in[get_global_id(0)]; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  const auto bundle =
      sycl::make_kernel_bundle<opencl, sycl::bundle_state::executable>(program, owner);
  cl_kernel native = clCreateKernel(program, "scale", nullptr);
  const auto scale = sycl::make_kernel<opencl>(native, owner);
  CHECK(sycl::opencl::create_bundle(owner, {queue.get_device()}, {native}) == bundle);
  CHECK(sycl::get_native<opencl>(scale) == native && clReleaseKernel(native) == CL_SUCCESS);
  CHECK(sycl::get_native<opencl>(bundle) == std::vector{program});
  CHECK(get_reference_count(native) > 1 && get_reference_count(program) > 2);
  CHECK(scale.get_info<sycl::info::kernel::num_args>() == 4);
  clReleaseKernel(native);
  clReleaseProgram(program);
  clReleaseProgram(program);
  clReleaseContext(context);

  std::vector<int> data = counting(4);
  sycl::buffer in(data);
  sycl::buffer<int> out(4);
  queue.submit([&](sycl::handler& group) {
    group.set_args(sycl::accessor(out, group), sycl::accessor(in, group, sycl::read_only),
                   sycl::local_accessor<int>(1, group), 3);
    group.parallel_for(sycl::nd_range<1>(4, 1), scale);
  });
  CHECK(out.get_host_access()[3] == 9);
}

TEST(a_programs_own_opencl_objects_are_used) {
  const sycl::queue queue;
  if (!is_opencl(queue)) {
    return;
  }
  const sycl::device target = queue.get_device();
  const sycl::platform platform = target.get_platform();
  cl_device_id id = sycl::get_native<opencl>(target);
  CHECK(sycl::make_device<opencl>(id) == target && get_reference_count(id) > 0);
  CHECK(sycl::make_platform<opencl>(sycl::get_native<opencl>(platform)) == platform);
  CHECK(sycl::opencl::has_extension(target, "cl_khr_fp64"));
  CHECK(!sycl::opencl::has_extension(platform, "no_such_extension"));

  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue commands = clCreateCommandQueueWithProperties(context, id, nullptr, nullptr);
  std::vector<int> data = counting(4);
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 16, data.data(), nullptr);
  cl_event ready = clCreateUserEvent(context, nullptr);
  {
    const auto owner = sycl::make_context<opencl>(context);
    auto wrapped = sycl::make_queue<opencl>(commands, owner, rethrow_first);
    auto values =
        sycl::make_buffer<opencl, int>(memory, owner, sycl::make_event<opencl>({ready}, owner));
    const sycl::event task = wrapped.submit([&](sycl::handler& group) {
      const sycl::accessor elements(values, group);
      group.host_task([=](const sycl::interop_handle& handle) {
        CHECK(handle.get_backend() == opencl && handle.get_native_device<opencl>() == id);
        CHECK(handle.get_native_context<opencl>() == context);
        const int pattern = 7;
        clEnqueueFillBuffer(handle.get_native_queue<opencl>(),
                            handle.get_native_mem<opencl>(elements)[0], &pattern, 4, 4, 8, 0,
                            nullptr, nullptr);
      });
    });
    cl_event done = sycl::get_native<opencl>(task).at(0);
    clSetUserEventStatus(ready, CL_COMPLETE);
    CHECK(clWaitForEvents(1, &done) == CL_SUCCESS && get_reference_count(done) > 0);
    wrapped.wait_and_throw();
    CHECK(sycl::get_native<opencl>(values) == std::vector{memory} &&
          get_reference_count(memory) > 2);
    CHECK(get_reference_count(context) > 1 && get_reference_count(commands) > 1);
    clReleaseMemObject(memory);
    clReleaseEvent(done);
  }
  clEnqueueReadBuffer(commands, memory, CL_TRUE, 0, 16, data.data(), 0, nullptr, nullptr);
  CHECK(data == std::vector{0, 7, 7, 3});
  clReleaseEvent(ready);
  clReleaseMemObject(memory);
  clReleaseCommandQueue(commands);
  clReleaseContext(context);
}
