// Objects that cross between SYCL and OpenCL.
#include "runtime/fixture.hpp"

#include <sycl/backend/opencl.hpp>
#include <sycl/ext/kiln/graph.hpp>

namespace {

constexpr auto opencl = sycl::backend::opencl;

boost::test_tools::assertion_result on_opencl(boost::unit_test::test_unit_id) {
  return sycl::device().get_backend() == opencl;
}

struct with_context : with_queue {
  ~with_context() { clReleaseContext(context); }

  cl_context context = sycl::get_native<opencl>(q.get_context());
};

} // namespace

BOOST_AUTO_TEST_CASE(only_opencl_devices_have_native_objects) {
  const sycl::device target;
  if (target.get_backend() == opencl) {
    BOOST_CHECK(sycl::make_device<opencl>(sycl::get_native<opencl>(target)) == target);
  } else {
    CHECK_FAILS(backend_mismatch, sycl::get_native<opencl>(target));
  }
}

BOOST_FIXTURE_TEST_SUITE(interop, with_context, *boost::unit_test::precondition(on_opencl))

BOOST_AUTO_TEST_CASE(an_opencl_c_kernel_takes_accessors_usm_and_values) {
  const char* source = "kernel void scale(global int* out, global const int* in, int factor) {"
                       "  out[get_global_id(0)] = factor * in[get_global_id(0)]; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  sycl::make_kernel_bundle<opencl, sycl::bundle_state::executable>(program, q.get_context());
  cl_kernel native = clCreateKernel(program, "scale", nullptr);
  const auto scale = sycl::make_kernel<opencl>(native, q.get_context());
  BOOST_CHECK(sycl::opencl::create_bundle(q.get_context(), {q.get_device()}, {native}) ==
              scale.get_kernel_bundle());
  BOOST_TEST(sycl::opencl::get_reference_count(native) == 2U);
  clReleaseKernel(native);
  clReleaseProgram(program);
  BOOST_TEST(scale.get_info<sycl::info::kernel::num_args>() == 3U);

  auto data = counting(4);
  sycl::buffer in(data);
  int* out = allocate<int>(4);
  const auto submit = [&](int factor) {
    return q.submit([&](sycl::handler& group) {
      group.set_args(out, sycl::accessor(in, group, sycl::read_only), factor);
      group.parallel_for(sycl::range(4), scale);
    });
  };
  submit(3).wait();
  BOOST_TEST(read(out, 4) == (std::vector{0, 3, 6, 9}));

  const auto recorded = sycl::ext::kiln::record(q, [&] { submit(4), submit(5); });
  recorded.launch().wait();
  BOOST_TEST(recorded.kernel_count() == 2U);
  BOOST_TEST(read(out, 4) == (std::vector{0, 5, 10, 15}));
}

BOOST_AUTO_TEST_CASE(a_programs_own_context_queue_buffer_and_event_are_used) {
  cl_device_id id = sycl::get_native<opencl>(q.get_device());
  cl_context own = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue commands = clCreateCommandQueueWithProperties(own, id, nullptr, nullptr);
  auto data = counting(4);
  cl_mem memory = clCreateBuffer(own, CL_MEM_COPY_HOST_PTR, 16, data.data(), nullptr);
  cl_event ready = clCreateUserEvent(own, nullptr);
  {
    const auto owner = sycl::make_context<opencl>(own);
    auto wrapped = sycl::make_queue<opencl>(commands, owner, keep_errors);
    auto values =
        sycl::make_buffer<opencl, int>(memory, owner, sycl::make_event<opencl>({ready}, owner));
    const auto launch = wrapped.submit([&](sycl::handler& group) {
      const sycl::accessor elements(values, group);
      group.parallel_for(4, [=](sycl::id<1> i) { elements[i] += 10; });
    });
    cl_event done = sycl::get_native<opencl>(launch).at(0);
    clSetUserEventStatus(ready, CL_COMPLETE);
    BOOST_TEST(clWaitForEvents(1, &done) == CL_SUCCESS);
    clReleaseEvent(done);
  }
  clEnqueueReadBuffer(commands, memory, CL_TRUE, 0, 16, data.data(), 0, nullptr, nullptr);
  BOOST_TEST(data == counting(4, 10));
  clReleaseEvent(ready);
  clReleaseMemObject(memory);
  clReleaseCommandQueue(commands);
  clReleaseContext(own);
}

BOOST_AUTO_TEST_CASE(a_host_task_writes_a_buffer_through_opencl) {
  auto data = counting(4);
  {
    sycl::buffer values(data);
    q.submit([&](sycl::handler& group) {
      const sycl::accessor elements(values, group);
      group.host_task([=](const sycl::interop_handle& handle) {
        const int pattern = 7;
        clEnqueueFillBuffer(handle.get_native_queue<opencl>(),
                            handle.get_native_mem<opencl>(elements)[0], &pattern, 4, 4, 8, 0,
                            nullptr, nullptr);
      });
    });
  }
  BOOST_TEST(data == (std::vector{0, 7, 7, 3}));
}

BOOST_AUTO_TEST_SUITE_END()
