// A program that calls the pretend driver itself, as NVIDIA's libraries do.
#include "fixture.hpp"

#include <sycl/ext/kiln/graph.hpp>

namespace {

constexpr auto cuda = sycl::backend::ext_oneapi_cuda;

template <typename... Arguments>
void call(const char* symbol, Arguments... arguments) {
  if (fake_cuda::call(symbol, arguments...) != fake_cuda::status::success) {
    throw std::runtime_error(symbol);
  }
}

CUctx_st* primary_context(int gpu) {
  CUctx_st* context = nullptr;
  call("cuDevicePrimaryCtxRetain", &context, gpu);
  return context;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(interop, with_fake_driver)

BOOST_AUTO_TEST_CASE(a_queue_is_in_the_primary_context_and_leaves_the_programs_current) {
  BOOST_TEST((q.get_backend() == cuda));
  BOOST_TEST(sycl::get_native<cuda>(q.get_context()) == primary_context(0));
  CHECK_FAILS(invalid, sycl::get_native<cuda>(sycl::context(sycl::device::get_devices())));
  BOOST_TEST(sycl::get_native<cuda>(sycl::make_device<cuda>(1)) == 1);
  CHECK_FAILS(invalid, sycl::make_device<cuda>(2));
  CHECK_FAILS(backend_mismatch, sycl::get_native<sycl::backend::opencl>(q));

  call("cuCtxSetCurrent", primary_context(1));
  add_one(q, allocate<int>(1)).wait();
  CUctx_st* current = nullptr;
  call("cuCtxGetCurrent", &current);
  BOOST_TEST(current == primary_context(1));
  call("cuCtxSetCurrent", primary_context(0));
}

BOOST_AUTO_TEST_CASE(a_native_command_runs_between_two_kernels_with_no_wait) {
  int* const cells = allocate<int>(3);
  count_in_first_parameter();
  sycl::event last;
  BOOST_TEST(calls_in("cuStreamSynchronize", [&] {
               add_one(q, cells + 2); // It takes the first stream.
               const sycl::event copied = q.submit([&](sycl::handler& group) {
                 group.depends_on(add_one(q, cells));
                 group.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle& handle) {
                   call("cuMemcpyAsync", cells + 1, cells, sizeof(int),
                        handle.get_native_queue<cuda>());
                 });
               });
               last = add_one(q, cells + 1, {copied});
             }) == 0);
  last.wait();
  BOOST_TEST(read(cells, 2) == (std::vector{1, 2}));
}

BOOST_AUTO_TEST_CASE(a_native_command_gets_a_buffers_memory_and_may_throw) {
  sycl::buffer<int> cell(1);
  q.submit([&](sycl::handler& group) {
    const sycl::accessor own(cell, group);
    group.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle& handle) {
      call("cuMemsetD32Async", handle.get_native_mem<cuda>(own), 9U, std::size_t{1},
           handle.get_native_queue<cuda>());
      throw std::runtime_error("the library failed");
    });
  });
  BOOST_TEST(cell.get_host_access()[0] == 9);
  BOOST_TEST(take_error() == "the library failed");
}

BOOST_AUTO_TEST_CASE(a_native_command_gets_what_the_host_wrote_to_shared_memory_also_in_a_graph) {
  int* const cells = allocate<int>(2, sycl::usm::alloc::shared);
  const auto step = [&] {
    in_order.submit([&](sycl::handler& group) {
      group.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle& handle) {
        call("cuMemcpyAsync", cells + 1, cells, sizeof(int), handle.get_native_queue<cuda>());
      });
    });
  };
  cells[0] = 1;
  step();
  in_order.wait();
  BOOST_TEST(cells[1] == 1);
  cells[0] = 2;
  sycl::ext::kiln::record(in_order, step).launch().wait();
  BOOST_TEST(cells[1] == 2);
}

BOOST_AUTO_TEST_CASE(a_host_task_that_takes_the_stream_gets_what_the_host_wrote_to_shared_memory) {
  int* const cells = allocate<int>(2, sycl::usm::alloc::shared);
  for (const int value : {1, 2}) {
    cells[0] = value;
    in_order.submit([&](sycl::handler& group) {
      group.host_task([=](const sycl::interop_handle& handle) {
        call("cuCtxSetCurrent", handle.get_native_context<cuda>());
        call("cuMemcpyAsync", cells + 1, cells, sizeof(int), handle.get_native_queue<cuda>());
        call("cuStreamSynchronize", handle.get_native_queue<cuda>());
      });
    });
    in_order.wait();
    BOOST_TEST(cells[1] == value);
  }
}

BOOST_AUTO_TEST_CASE(a_programs_own_stream_and_memory_are_used) {
  CUstream_st* stream = nullptr;
  int* cell = nullptr;
  call("cuStreamCreate", &stream, 0U);
  call("cuMemAlloc_v2", &cell, sizeof(int));
  count_in_first_parameter();
  const int destroyed = calls_in("cuStreamDestroy", [&] {
    sycl::queue borrowed = sycl::make_queue<cuda>(stream, q.get_context());
    BOOST_TEST(sycl::get_native<cuda>(borrowed) == stream);
    borrowed.fill(cell, 4, 1);
    add_one(borrowed, cell).wait();
  });
  BOOST_TEST(destroyed == 0);
  BOOST_TEST(fake_cuda::take_launches().at(0).stream == stream);
  BOOST_TEST(read(cell)[0] == 5);
  CHECK_FAILS(invalid, sycl::make_queue<cuda>(stream, sycl::context(sycl::make_device<cuda>(1))));
}

BOOST_AUTO_TEST_SUITE_END()
