// DPC++'s lists of properties, the kernels that take them, and its queries about kernels.
#include "work/device_array.hpp"

#include <sycl/ext/kiln.hpp>

namespace oneapi = sycl::ext::oneapi;
namespace experimental = oneapi::experimental;
using experimental::properties;

namespace {

constexpr properties pair{experimental::sub_group_size<8>, experimental::work_group_size<2, 4>};
static_assert(
    std::is_same_v<decltype(pair), const decltype(properties{experimental::work_group_size<2, 4>,
                                                             experimental::sub_group_size<8>})>);
static_assert(std::is_same_v<decltype(properties{}), experimental::empty_properties_t>);
static_assert(std::is_same_v<decltype(properties{pair}), std::remove_const_t<decltype(pair)>>);
static_assert(experimental::is_property_list_v<decltype(pair)> &&
              !experimental::is_property_list_v<int>);
static_assert(decltype(pair)::get_property<experimental::work_group_size_key>()[1] == 4);
static_assert(decltype(experimental::sub_group_size<8>)::value == 8);
static_assert(decltype(experimental::device_has<sycl::aspect::cpu>)::value.size() == 1);
static_assert(!decltype(pair)::has_property<experimental::device_has_key>());
static_assert(experimental::is_property_value_of_v<decltype(experimental::host_access_read),
                                                   experimental::device_global<int>>);

constexpr properties groups_of_four{experimental::work_group_size<4>};

/// Counts its work-items, and requires groups of four.
struct counting_kernel {
  int* count;

  static auto get(experimental::properties_tag) { return groups_of_four; }
  void operator()(sycl::nd_item<1>) const {
    ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*count);
  }
};

/// Its `get` has nothing to do with properties.
struct indexing_kernel {
  int* cells;

  auto& get(auto index) const { return cells[index]; }
  void operator()() const { get(0) = 3; }
};

/// `launch` takes an nd_range of eight work-items, and must count them.
void needs_groups_of_four(const std::function<void(sycl::nd_range<1>, int*)>& launch) {
  const device_array<int> count(1);
  BOOST_TEST(throws_code(sycl::errc::nd_range, [&] { launch({8, 2}, count.get()); }));
  launch({8, 4}, count.get());
  BOOST_TEST(count.read()[0] == 8);
}

} // namespace

BOOST_AUTO_TEST_CASE(a_launchs_properties_bind_as_attributes_do) {
  needs_groups_of_four([](sycl::nd_range<1> space, int* count) {
    test_queue().parallel_for(space, sycl::event(), groups_of_four,
                              [=](auto item) { counting_kernel{count}(item); });
  });
  needs_groups_of_four([](sycl::nd_range<1> space, int* count) {
    test_queue().parallel_for(space, groups_of_four, sycl::reduction(count, sycl::plus<>()),
                              [](sycl::nd_item<1>, auto& sum) { ++sum; });
  });
}

BOOST_AUTO_TEST_CASE(a_function_objects_properties_bind_however_it_is_wrapped) {
  needs_groups_of_four([](sycl::nd_range<1> space, int* count) {
    test_queue().parallel_for(space, counting_kernel{count});
  });
  needs_groups_of_four([](sycl::nd_range<1> space, int* count) {
    test_queue().parallel_for<class listed_twice>(space, groups_of_four, counting_kernel{count});
  });
  needs_groups_of_four([](sycl::nd_range<1> space, int* count) {
    test_queue().parallel_for<class listed_beside>(space, properties{}, counting_kernel{count});
  });
  needs_groups_of_four([](sycl::nd_range<1> space, int* count) {
    test_queue().parallel_for(space, sycl::ext::kiln::link(counting_kernel{count}));
  });
}

BOOST_AUTO_TEST_CASE(another_get_is_left_alone) {
  const device_array<int> cells(1);
  test_queue().single_task(indexing_kernel{cells.get()});
  BOOST_TEST(cells.read()[0] == 3);
}

BOOST_AUTO_TEST_CASE(every_kind_of_launch_takes_properties) {
  const device_array<int> cells(3);
  int* out = cells.get();
  const auto launch_each = [=](auto list) {
    return std::array<std::function<void(sycl::handler&)>, 3>{
        [=](sycl::handler& group) { group.single_task(list, [=] { out[0] = 1; }); },
        [=](sycl::handler& group) { group.parallel_for(1, list, [=](auto) { out[1] = 2; }); },
        [=](sycl::handler& group) {
          group.parallel_for_work_group(sycl::range(1), sycl::range(1), list,
                                        [=](sycl::group<1>) { out[2] = 3; });
        }};
  };
  const properties impossible{experimental::device_has<sycl::aspect::cpu, sycl::aspect::gpu>};
  for (const auto& group : launch_each(impossible)) {
    BOOST_TEST(throws_code(sycl::errc::kernel_not_supported, [&] { test_queue().submit(group); }));
  }
  for (const auto& group : launch_each(properties{experimental::work_group_size_hint<1>})) {
    test_queue().submit(group);
  }
  BOOST_TEST(cells.read() == (std::vector{1, 2, 3}));
  BOOST_TEST(throws_code(sycl::errc::kernel_not_supported,
                         [&] { test_queue().single_task(impossible, [] {}); }));
}

BOOST_AUTO_TEST_CASE(a_kernel_answers_questions_about_its_launch) {
  namespace launch = experimental::info::kernel_queue_specific;
  const sycl::queue& queue = test_queue();
  const device_array<std::uint32_t> seen(2);
  test_queue().parallel_for<class asked>(sycl::nd_range<1>(40, 40),
                                         properties{experimental::work_group_size<40>},
                                         [out = seen.get()](sycl::nd_item<1> item) {
                                           if (item.get_group().leader()) {
                                             out[0] = item.get_sub_group().get_max_local_range()[0];
                                             out[1] = item.get_sub_group().get_group_linear_range();
                                           }
                                         });
  const sycl::kernel kernel =
      sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context())
          .get_kernel<class asked>();
  const sycl::range group(40);
  BOOST_TEST(kernel.ext_oneapi_get_info<launch::max_work_group_size>(queue) == 40U);
  BOOST_TEST(kernel.ext_oneapi_get_info<launch::max_sub_group_size>(queue, group) ==
             seen.read()[0]);
  BOOST_TEST(kernel.ext_oneapi_get_info<launch::num_sub_groups>(queue, group) == seen.read()[1]);
  BOOST_TEST(kernel.ext_oneapi_get_info<launch::max_num_work_groups>(queue, 40, 64) ==
             queue.get_device().get_info<oneapi::info::device::num_compute_units>());
  BOOST_TEST(kernel.ext_oneapi_get_info<launch::max_num_work_groups>(queue, group, SIZE_MAX) == 0U);
  BOOST_TEST(throws_code(sycl::errc::invalid, [&] {
    kernel.ext_oneapi_get_info<launch::max_num_work_groups>(queue, sycl::range(0));
  }));
  using largest_group = sycl::info::kernel_device_specific::work_group_size;
  BOOST_TEST((oneapi::get_kernel_info<class asked, largest_group>(queue)) == 40U);
}

BOOST_AUTO_TEST_CASE(promises_about_memory_change_no_result) {
  const oneapi::property::buffer::use_pinned_host_memory pinned;
  sycl::buffer<int> cells(sycl::range(2), {pinned});
  BOOST_TEST(cells.has_property<std::remove_const_t<decltype(pinned)>>());
  int* given = sycl::malloc_shared<int>(1, test_queue(), oneapi::property::usm::device_read_only());
  *given = 5;
  test_queue().submit([&](sycl::handler& group) {
    const sycl::accessor out(cells, group, sycl::write_only,
                             oneapi::accessor_property_list{oneapi::no_alias, sycl::no_init});
    BOOST_TEST(out.has_property<sycl::property::no_init>());
    group.parallel_for(2, [=](std::size_t i) { out[i] = *given + static_cast<int>(i); });
  });
  BOOST_TEST(sycl::host_accessor(cells)[1] == 6);
  sycl::free(given, test_queue());
}
