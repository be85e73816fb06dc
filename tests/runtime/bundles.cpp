// Kernel identifiers, bundles, specialization constants and optional features.
#include "runtime/fixture.hpp"

using sycl::bundle_state;

namespace {

constexpr sycl::specialization_id<int> answer(42);

struct store_answer {
  int* out;
  void operator()(sycl::kernel_handler constants) const {
    *out = constants.get_specialization_constant<answer>();
  }
};

struct needs_images {
  [[sycl::device_has(sycl::aspect::image)]] void operator()() const {}
};

[[sycl::device_has(sycl::aspect::image)]] void decorated() {}
void calls_decorated() { decorated(); }

struct fixed_group {
  [[sycl::reqd_work_group_size(2, 4)]] void operator()(sycl::nd_item<2>) const {}
};

} // namespace

class via_external;
SYCL_EXTERNAL void external_needing_images() { calls_decorated(); }

BOOST_FIXTURE_TEST_SUITE(bundles, with_queue)

BOOST_AUTO_TEST_CASE(a_constant_comes_from_its_default_its_group_or_its_bundle) {
  int* out = allocate<int>(3);
  auto input = sycl::get_kernel_bundle<store_answer, bundle_state::input>(q.get_context());
  BOOST_TEST(input.has_specialization_constant<answer>());
  input.set_specialization_constant<answer>(9);
  const auto built = sycl::link(sycl::compile(input));
  input.set_specialization_constant<answer>(10);

  q.single_task(store_answer{out});
  q.submit([&](sycl::handler& group) {
    group.single_task(store_answer{out + 1});
    group.set_specialization_constant<answer>(group.get_specialization_constant<answer>() + 1);
  });
  q.submit([&](sycl::handler& group) {
    group.use_kernel_bundle(built);
    CHECK_FAILS(invalid, group.set_specialization_constant<answer>(0));
    group.single_task(store_answer{out + 2});
  });
  q.wait();
  BOOST_TEST(read(out, 3) == (std::vector{42, 43, 9}));
}

BOOST_AUTO_TEST_CASE(a_kernel_that_needs_a_missing_aspect_is_refused_alone) {
  CHECK_FAILS(kernel_not_supported, q.single_task(needs_images()));
  BOOST_TEST(!sycl::is_compatible<needs_images>(q.get_device()));
  const auto all = sycl::get_kernel_bundle<bundle_state::executable>(q.get_context());
  BOOST_TEST(all.has_kernel<store_answer>());
  BOOST_TEST(!all.has_kernel<needs_images>());
  CHECK_FAILS(invalid, all.get_kernel<needs_images>());
}

BOOST_AUTO_TEST_CASE(a_required_group_size_is_reported_and_enforced) {
  CHECK_FAILS(success, q.parallel_for(sycl::nd_range<2>({4, 4}, {2, 4}), fixed_group()));
  CHECK_FAILS(nd_range, q.parallel_for(sycl::nd_range<2>({4, 4}, {4, 2}), fixed_group()));

  const auto bundle =
      sycl::get_kernel_bundle<fixed_group, bundle_state::executable>(q.get_context());
  const auto kernel = bundle.get_kernel<fixed_group>();
  BOOST_TEST(kernel.get_info<sycl::info::kernel::attributes>() == "reqd_work_group_size(2,4)");
  BOOST_TEST(kernel.get_info<sycl::info::kernel_device_specific::work_group_size>(q.get_device()) ==
             8U);
  BOOST_CHECK(kernel.get_kernel_bundle() == sycl::join(std::vector{bundle, bundle}));
  CHECK_FAILS(kernel_not_supported, q.submit([&](sycl::handler& group) {
    group.use_kernel_bundle(bundle);
    group.single_task(store_answer{nullptr});
  }));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(joining_no_bundles_gives_an_empty_one) {
  BOOST_TEST(sycl::join(std::vector<sycl::kernel_bundle<bundle_state::executable>>{}).empty());
}

BOOST_FIXTURE_TEST_CASE(an_aspect_that_a_called_function_needs_counts_too, with_queue) {
  CHECK_FAILS(kernel_not_supported, q.single_task([] { calls_decorated(); }));
  CHECK_FAILS(kernel_not_supported, q.single_task<via_external>([] { external_needing_images(); }));
  BOOST_TEST(!sycl::is_compatible<via_external>(q.get_device()));
}
