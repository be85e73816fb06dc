// How launches are laid out on a device with NVIDIA's limits.
#include "launch/layout.hpp"

#include <sycl/exception.hpp>

#include <boost/test/unit_test.hpp>

using namespace kiln;

namespace {

using sizes = std::array<std::uint64_t, 3>;

struct gpu_plan {
  runtime::device_info gpu{.device_type = sycl::info::device_type::gpu,
                           .max_work_group_size = 1024,
                           .sub_group_sizes = {32},
                           .max_local_size = {1024, 1024, 64},
                           .max_group_count = {INT32_MAX, 65535, 65535}};
  format::record kernel{.kind = kiln::abi::launch_kind::range};
  runtime::launch_layout layout;
  const program::launch_block& block = layout.block;
  const program::launch_geometry& geometry = layout.geometry;

  bool plan(const std::vector<std::size_t>& global) {
    layout = runtime::lay_out(kernel, {static_cast<int>(global.size()), global.data()}, gpu);
    return layout.points != 0;
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(launch_plans, gpu_plan)

BOOST_AUTO_TEST_CASE(a_range_gets_groups_of_256_shaped_to_fit) {
  for (const auto& [global, local] :
       std::vector<std::pair<std::vector<std::size_t>, sizes>>{{{1}, {256, 1, 1}},
                                                               {{1000000}, {256, 1, 1}},
                                                               {{1000, 1000}, {64, 4, 1}},
                                                               {{1000, 3}, {4, 64, 1}},
                                                               {{1000, 1, 1}, {4, 1, 64}}}) {
    plan(global);
    BOOST_TEST(block.local_size == local);
  }
}

BOOST_AUTO_TEST_CASE(the_geometry_says_only_what_is_true) {
  plan({512});
  BOOST_TEST((geometry.whole_groups && geometry.small_indices && !geometry.has_offset));
  plan({513});
  BOOST_TEST((!geometry.whole_groups && block.group_count[0] == 3));
  plan({INT32_MAX});
  BOOST_TEST(!geometry.small_indices);
  plan({4 * 65535, 64});
  BOOST_TEST(!geometry.linear_groups);
  plan({4 * 65535 + 1, 64});
  BOOST_TEST(geometry.linear_groups);
}

BOOST_AUTO_TEST_CASE(ranges_too_large_to_count_are_refused_unless_empty) {
  constexpr std::size_t huge = std::size_t{1} << 40;
  BOOST_TEST(!plan({0, huge, huge}));
  BOOST_TEST(!plan({huge, huge, 0}));
  const auto says = [](const char* text) {
    return [=](const sycl::exception& error) { return std::strstr(error.what(), text) != nullptr; };
  };
  BOOST_CHECK_EXCEPTION(plan({huge, huge}), sycl::exception, says("too many work-items"));
  BOOST_CHECK_EXCEPTION(plan({huge}), sycl::exception, says("more than 2147483647 work-groups"));
}

BOOST_AUTO_TEST_CASE(smaller_groups_still_cover_the_range) {
  plan({3, 1000});
  runtime::shrink_groups(layout, 24, gpu);
  BOOST_TEST((block.local_size == sizes{16, 1, 1}));
  BOOST_TEST((block.group_count == sizes{63, 3, 1}));
  BOOST_TEST(!geometry.whole_groups);
}

BOOST_AUTO_TEST_CASE(a_missing_feature_is_named) {
  kernel.attributes.required_sub_group_size = 16;
  BOOST_TEST(gpu.missing_feature(kernel) == "sub-groups of 16");
  kernel.features.fp64 = true;
  BOOST_TEST(gpu.missing_feature(kernel) == "aspect::fp64");
}

BOOST_AUTO_TEST_SUITE_END()
