// Devices, platforms, contexts and selectors.
#include "runtime/fixture.hpp"

#include <unordered_set>

namespace info = sycl::info;

BOOST_AUTO_TEST_SUITE(devices)

BOOST_AUTO_TEST_CASE(handles_of_one_device_are_equal_and_hash_alike) {
  const sycl::device first;
  const std::unordered_set<sycl::device> all{first, sycl::queue().get_device(),
                                             first.get_platform().get_devices().at(0),
                                             sycl::context(first).get_devices().at(0)};
  BOOST_TEST(all.size() == 1U);
  BOOST_CHECK(sycl::queue().get_context() == sycl::queue(first).get_context());
  BOOST_CHECK(sycl::context(first) != sycl::context(first));
}

BOOST_AUTO_TEST_CASE(queries_agree_with_one_another) {
  const sycl::device target;
  const auto largest = target.get_info<info::device::max_work_group_size>();
  const auto sizes = target.get_info<info::device::max_work_item_sizes<3>>();
  BOOST_TEST(largest >= 256U);
  BOOST_TEST(sizes[2] == largest);
  BOOST_TEST(target.get_info<info::device::max_work_item_sizes<1>>()[0] == sizes[2]);
  BOOST_TEST(target.get_info<info::device::max_compute_units>() >= 1U);
  BOOST_TEST(target.get_info<info::device::local_mem_size>() >= 32768U);
  BOOST_TEST(!target.get_info<info::device::name>().empty());
  BOOST_TEST(target.is_cpu() != target.is_gpu());
  BOOST_TEST(target.has(sycl::aspect::fp16) ==
             !target.get_info<info::device::half_fp_config>().empty());
  BOOST_TEST(!target.has(sycl::aspect::image));
  CHECK_FAILS(invalid, target.get_info<info::device::parent_device>());
  CHECK_FAILS(feature_not_supported,
              target.create_sub_devices<info::partition_property::partition_equally>(1));
}

BOOST_AUTO_TEST_CASE(every_form_of_selector_finds_the_device) {
  struct old_style : sycl::device_selector {
    int operator()(const sycl::device&) const override { return 0; }
  };
  const sycl::device expected;
  BOOST_CHECK(sycl::device(old_style()) == expected);
  BOOST_CHECK(sycl::default_selector().select_device() == expected);
  BOOST_CHECK(sycl::device([](const auto&) { return 7; }) == expected);
  BOOST_CHECK(sycl::device(sycl::aspect_selector()) == expected);
  BOOST_CHECK(sycl::device(sycl::aspect_selector(sycl::aspect::queue_profiling)) == expected);
  CHECK_FAILS(runtime, sycl::queue{sycl::aspect_selector<sycl::aspect::image>()});
  CHECK_FAILS(runtime, sycl::device{sycl::accelerator_selector_v});
}

BOOST_AUTO_TEST_CASE(an_exception_carries_its_context) {
  const sycl::context owner;
  BOOST_CHECK(sycl::exception(owner, sycl::errc::build, "text").get_context() == owner);
  CHECK_FAILS(invalid, sycl::exception(sycl::errc::build).get_context());
  CHECK_FAILS(invalid, sycl::context{std::vector<sycl::device>{}});
}

BOOST_AUTO_TEST_CASE(properties_are_kept_and_missing_ones_are_reported) {
  using namespace sycl::property;
  const sycl::queue timed(sycl::property_list{queue::enable_profiling()});
  BOOST_TEST(timed.has_property<queue::enable_profiling>());
  BOOST_TEST(!timed.is_in_order());
  CHECK_FAILS(invalid, timed.get_property<queue::in_order>());

  std::mutex guard;
  const sycl::buffer<int> bound(
      4, {buffer::use_mutex(guard), buffer::context_bound(timed.get_context())});
  BOOST_TEST(bound.get_property<buffer::use_mutex>().get_mutex_ptr() == &guard);
  BOOST_CHECK(bound.get_property<buffer::context_bound>().get_context() == timed.get_context());
}

BOOST_AUTO_TEST_SUITE_END()
