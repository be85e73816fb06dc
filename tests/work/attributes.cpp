// What a kernel declares about itself: attributes and specialization constants.
#include "device_array.hpp"

#include <algorithm>
#include <array>

namespace {

struct weights {
  char scale;
  std::array<float, 3> values;
};

constexpr sycl::specialization_id<int> repeats{3};
constexpr sycl::specialization_id<weights> filter{weights{2, {1, 2, 3}}};

struct fixed_size_kernel {
  [[sycl::reqd_work_group_size(2, 4)]] void operator()(sycl::nd_item<2> it) const {
    out[it.get_global_linear_id()] = static_cast<int>(it.get_local_range(1));
  }
  int* out;
};

} // namespace

BOOST_AUTO_TEST_SUITE(attributes)

BOOST_AUTO_TEST_CASE(a_specialization_constant_has_its_default_until_it_is_set) {
  const device_array<float> out(3);
  for (int i = 0; i < 3; ++i) {
    test_queue().submit([&](sycl::handler& cgh) {
      if (i == 1) {
        cgh.set_specialization_constant<repeats>(2);
        cgh.set_specialization_constant<filter>({10, {4, 5, 6}});
      }
      cgh.parallel_for(sycl::range{1}, sycl::reduction(out.get() + i, sycl::plus<>()),
                       [](sycl::id<1>, auto& sum, sycl::kernel_handler constants) {
                         const weights w = constants.get_specialization_constant<filter>();
                         for (int k = 0; k < constants.get_specialization_constant<repeats>();
                              ++k) {
                           sum += static_cast<float>(w.scale) * w.values[k];
                         }
                       });
    });
  }
  BOOST_TEST(out.read() == (std::vector<float>{12, 90, 12}));
}

BOOST_AUTO_TEST_CASE(a_required_work_group_size_is_enforced) {
  const device_array<int> out(32);
  test_queue().parallel_for(sycl::nd_range<2>({4, 8}, {2, 4}), fixed_size_kernel{out.get()});
  BOOST_TEST(out.read() == std::vector(32, 4));
  BOOST_TEST(throws_code(sycl::errc::nd_range, [&] {
    test_queue().parallel_for(sycl::nd_range<2>({4, 8}, {4, 2}), fixed_size_kernel{out.get()});
  }));
  BOOST_TEST(throws_code(sycl::errc::nd_range, [&] {
    test_queue().parallel_for(sycl::nd_range<1>(8, 4),
                              [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(8)]] {});
  }));
}

BOOST_AUTO_TEST_CASE(a_required_work_group_size_fits_a_hierarchical_kernel) {
  const device_array<int> out(16);
  const auto launch = [&](std::size_t size) {
    test_queue().submit([&](sycl::handler& cgh) {
      cgh.parallel_for_work_group(
          sycl::range{2}, sycl::range{size},
          [out = out.get()](sycl::group<1> g) [[sycl::reqd_work_group_size(8)]] {
            g.parallel_for_work_item([&](sycl::h_item<1> it) { out[it.get_global_id(0)] = 1; });
          });
    });
  };
  launch(8);
  BOOST_TEST(out.read() == std::vector(16, 1));
  BOOST_TEST(throws_code(sycl::errc::nd_range, [&] { launch(4); }));
}

BOOST_AUTO_TEST_CASE(a_required_sub_group_size_is_used_or_refused) {
  const auto sizes = test_queue().get_device().get_info<sycl::info::device::sub_group_sizes>();
  const device_array<int> out(64);
  const auto try_size = [&]<int Size>() {
    const auto launch = [&] {
      test_queue().parallel_for(
          sycl::nd_range<1>(64, 64),
          [out = out.get()](sycl::nd_item<1> it) [[sycl::reqd_sub_group_size(Size)]] {
            out[it.get_global_id()] =
                sycl::reduce_over_group(it.get_sub_group(), 1, sycl::plus<>());
          });
    };
    if (std::find(sizes.begin(), sizes.end(), Size) == sizes.end()) {
      BOOST_TEST(throws_code(sycl::errc::kernel_not_supported, launch));
    } else {
      launch();
      BOOST_TEST(out.read() == std::vector(64, Size));
    }
  };
  try_size.operator()<1>();
  try_size.operator()<4>();
  try_size.operator()<32>();
}

BOOST_AUTO_TEST_CASE(a_kernel_that_declares_a_missing_aspect_is_refused) {
  const bool is_gpu = test_queue().get_device().is_gpu();
  BOOST_TEST(is_gpu != throws_code(sycl::errc::kernel_not_supported, [] {
               test_queue().single_task([]() [[sycl::device_has(sycl::aspect::gpu)]] {}).wait();
             }));
}

BOOST_AUTO_TEST_SUITE_END()
