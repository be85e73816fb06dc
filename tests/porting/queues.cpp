// What the extensions add to queues: barriers, copies of rectangles, and progress.
#include "work/device_array.hpp"

#include <future>

namespace {

/// A host task that holds its place until `open` is called.
class gate {
public:
  explicit gate(sycl::queue& queue)
      : event(queue.submit([&](sycl::handler& group) {
          group.host_task([opened = opened_.get_future().share()] { opened.wait(); });
        })) {}
  void open() { opened_.set_value(); }

private:
  std::promise<void> opened_;

public:
  sycl::event event;
};

bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

} // namespace

BOOST_AUTO_TEST_CASE(a_barrier_holds_later_commands_until_earlier_ones_are_complete) {
  sycl::queue queue;
  gate earlier(queue);
  queue.single_task([] {}).wait();
  sycl::event barrier = queue.ext_oneapi_submit_barrier();
  sycl::event kernel = queue.single_task([] {});
  std::atomic<bool> saw_it_complete = false;
  queue.submit([&](sycl::handler& group) {
    group.host_task([&] { saw_it_complete = is_complete(earlier.event); });
  });
  BOOST_TEST(!is_complete(barrier));
  BOOST_TEST(kernel.get_wait_list() == std::vector{barrier});
  earlier.open();
  queue.wait();
  BOOST_TEST(saw_it_complete);
}

BOOST_AUTO_TEST_CASE(a_barrier_with_a_list_waits_for_that_alone) {
  sycl::queue queue;
  sycl::queue other;
  gate unlisted(queue);
  gate listed(other);
  queue.ext_oneapi_submit_barrier({listed.event});
  sycl::event kernel = queue.single_task([] {});
  BOOST_TEST(!is_complete(kernel));
  listed.open();
  kernel.wait();
  BOOST_TEST(!is_complete(unlisted.event));
  unlisted.open();
  queue.wait();
}

BOOST_AUTO_TEST_CASE(a_queue_becomes_empty_without_a_wait) {
  sycl::queue queue;
  BOOST_TEST(queue.khr_empty());
  gate held(queue);
  const sycl::event kernel = queue.single_task([] {});
  queue.khr_flush();
  while (!is_complete(kernel)) {
  }
  BOOST_TEST(!queue.ext_oneapi_empty());
  queue.parallel_for(1 << 20, held.event, [](sycl::id<1>) {});
  held.open();
  while (!queue.khr_empty()) {
  }
}

BOOST_AUTO_TEST_CASE(a_queue_without_a_context_has_its_platforms_default_one) {
  const sycl::platform platform = test_queue().get_device().get_platform();
  BOOST_TEST((platform.khr_get_default_context() == test_queue().get_context()));
  BOOST_TEST((platform.ext_oneapi_get_default_context() != sycl::context(platform)));
}

BOOST_AUTO_TEST_CASE(rectangles_are_copied_and_filled_and_their_padding_is_left) {
  const device_array<int> cells(12, 9);
  const int source[] = {1, 2, 0, 3, 4, 0, 5, 6};
  test_queue().ext_oneapi_copy2d(source, 3, cells.get(), 4, 2, 3);
  test_queue().ext_oneapi_fill2d(cells.get() + 2, 4, 7, 1, 2);
  test_queue().ext_oneapi_memset2d(cells.get() + 7, 4 * sizeof(int), 0, sizeof(int), 2);
  BOOST_TEST(cells.read() == std::vector({1, 2, 7, 9, 3, 4, 7, 0, 5, 6, 9, 0}));
  std::vector<int> column(3);
  test_queue().ext_oneapi_memcpy2d(column.data(), 4, cells.get() + 1, 16, 4, 3).wait();
  BOOST_TEST(column == std::vector({2, 4, 6}));

  BOOST_TEST(throws_code(sycl::errc::invalid,
                         [&] { test_queue().ext_oneapi_fill2d(cells.get(), 2, 0, 3, 1); }));
  BOOST_TEST(throws_code(sycl::errc::invalid,
                         [&] { test_queue().ext_oneapi_fill2d(cells.get(), 4, 0, 1, 4); }));
}
