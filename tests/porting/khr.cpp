// Khronos's extensions.
#include "work/device_array.hpp"

namespace khr = sycl::khr;

namespace {

std::size_t place_without_arguments() { return khr::this_nd_item<2>().get_global_linear_id(); }

} // namespace

BOOST_AUTO_TEST_CASE(any_function_of_a_kernel_can_ask_for_its_place) {
  const kernel_checks checks;
  test_queue().parallel_for(sycl::nd_range<2>({4, 12}, {2, 6}), [check = checks.get()](auto item) {
    namespace oneapi = sycl::ext::oneapi;
    check(place_without_arguments() == item.get_global_linear_id());
    check(khr::this_group<2>() == item.get_group());
    check(khr::this_sub_group().get_local_id() == item.get_sub_group().get_local_id());
    check(oneapi::this_work_item::get_nd_item<2>().get_local_id() == item.get_local_id());
    check(oneapi::this_work_item::get_work_group<2>() == item.get_group());
    check(oneapi::this_work_item::get_sub_group().leader() == item.get_sub_group().leader());
    check(oneapi::experimental::this_id<2>() == item.get_global_id());
    check(oneapi::experimental::this_item<2>().get_range() == item.get_global_range());
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(the_short_group_interface_agrees_with_the_long_one) {
  const kernel_checks checks;
  test_queue().parallel_for(sycl::nd_range<2>({4, 12}, {2, 6}), [check = checks.get()](auto item) {
    const khr::work_group<2> whole = item.get_group();
    const khr::member_item member = khr::get_member_item(whole);
    check(whole.id() == item.get_group().get_group_id() && whole.range() == sycl::range(2, 2));
    check(whole.linear_id() == item.get_group_linear_id() && whole.size() == 12);
    check(member.id() == item.get_local_id() && member.range() == sycl::range(2, 6));
    check(khr::leader_of(whole) == (item.get_local_linear_id() == 0) && khr::leader_of(member));
    check(sycl::reduce_over_group(sycl::group<2>(whole), 1, sycl::plus<>()) == 12);

    const sycl::sub_group lanes = item.get_sub_group();
    const khr::sub_group part = lanes;
    check(part.size() == lanes.get_local_linear_range() && part.id() == lanes.get_group_id());
    check(part.max_size() == lanes.get_max_local_range()[0]);
    check(khr::get_member_item(part).linear_id() == lanes.get_local_linear_id());
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(only_a_dynamic_cast_checks_the_address_space) {
  const kernel_checks checks;
  const device_array<int> global(1, 7);
  test_queue().parallel_for(sycl::nd_range<1>(2, 2), [check = checks.get(),
                                                      in = global.get()](sycl::nd_item<1> item) {
    int* local = sycl::ext::oneapi::group_local_memory<int>(item.get_group(), 5);
    check(khr::dynamic_addrspace_cast<sycl::addrspace_local>(in).get() == nullptr);
    check(khr::dynamic_addrspace_cast<sycl::addrspace_local>(local).get() == local);
    check(
        khr::dynamic_addrspace_cast<sycl::addrspace_global>(sycl::raw_generic_ptr<int>(in)).get() ==
        in);
    check(*khr::static_addrspace_cast<sycl::addrspace_global>(in) == 7);
    check(*khr::static_addrspace_cast<sycl::addrspace_local>(
              sycl::decorated_generic_ptr<int>(local)) == 5);
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(a_launch_may_be_long_in_any_dimension_that_the_device_reports) {
  const sycl::device device = test_queue().get_device();
  const sycl::range<3> most = device.get_info<khr::info::device::max_work_group_range<3>>();
  constexpr std::size_t groups = 70'000; // More than NVIDIA's hardware has on two of its axes.
  BOOST_REQUIRE(most[0] >= groups);
  BOOST_REQUIRE(device.get_info<khr::info::device::max_work_group_range_size>() >= groups);
  const device_array<int> reached(groups);
  test_queue().parallel_for(sycl::nd_range<3>({groups, 1, 1}, {1, 1, 1}),
                            [out = reached.get()](auto item) { out[item.get_group(0)] = 1; });
  BOOST_TEST(std::ranges::count(reached.read(), 1) == groups);
}

BOOST_AUTO_TEST_CASE(free_functions_add_commands_to_a_queue_or_a_handler) {
  namespace oneapi = sycl::ext::oneapi::experimental;
  const sycl::queue queue(test_queue().get_context(), test_queue().get_device());
  auto* values = sycl::malloc_shared<long>(9, queue);
  long* total = values + 8;
  khr::fill(queue, values, 1, 9);
  khr::command_barrier(queue);
  const sycl::event doubled = khr::submit_tracked(queue, [&](sycl::handler& group) {
    khr::launch(group, 8, [=](sycl::id<1> i) { values[i] *= 2; });
  });
  khr::event_barrier(queue, {doubled});
  khr::launch_grouped_reduce(
      queue, {2, 4}, {1, 4},
      [=](sycl::nd_item<2> item, auto& sum) { sum += values[item.get_global_linear_id()]; },
      sycl::reduction(total, sycl::plus<>()));
  oneapi::barrier(queue);
  oneapi::nd_launch(queue, oneapi::launch_config(sycl::nd_range<1>(2, 2)),
                    [=](sycl::nd_item<1> item) { values[item.get_global_id(0)] += *total; });
  oneapi::barrier(queue);
  long first = 0;
  oneapi::submit_with_event(queue, [&](sycl::handler& group) {
    oneapi::copy(group, values, total, 1);
  }).wait();
  oneapi::submit_with_event(queue, [&](sycl::handler& group) {
    khr::copy<long>(group, total, &first, 1);
  }).wait();
  BOOST_TEST(first == 2 + 1 + 8 * 2);
  sycl::free(values, queue);
}
