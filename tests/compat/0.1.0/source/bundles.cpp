// Kernel identifiers, bundles and specialization constants.
#include "side.hpp"

namespace {

using sycl::bundle_state;

constexpr sycl::specialization_id<int> answer(42);

struct store_answer {
  int* out;
  void operator()(sycl::kernel_handler constants) const {
    *out = constants.get_specialization_constant<answer>();
  }
};

struct fixed_group {
  [[sycl::reqd_work_group_size(2, 4)]] void operator()(sycl::nd_item<2>) const {}
};

struct needs_accelerator {
  [[sycl::device_has(sycl::aspect::accelerator)]] void operator()() const {}
};

} // namespace

TEST(a_constant_comes_from_its_default_its_group_or_its_bundle) {
  sycl::queue queue;
  const std::vector<sycl::device> devices{queue.get_device()};
  auto input = sycl::get_kernel_bundle<store_answer, bundle_state::input>(queue.get_context());
  CHECK(input.has_specialization_constant<answer>() && input.contains_specialization_constants());
  input.set_specialization_constant<answer>(9);
  CHECK(input.get_specialization_constant<answer>() == 9);

  shared_vector<int> out(1, queue);
  queue.single_task(store_answer{out.data()}).wait();
  CHECK(out[0] == 42);
  queue.submit([&](sycl::handler& group) {
    group.set_specialization_constant<answer>(group.get_specialization_constant<answer>() + 1);
    group.single_task(store_answer{out.data()});
  });
  queue.wait();
  CHECK(out[0] == 43);

  const auto object = sycl::compile(input);
  const std::vector objects{sycl::compile(input, devices)};
  for (const auto& built :
       {sycl::build(input), sycl::build(input, devices), sycl::link(object),
        sycl::link(object, devices), sycl::link(objects), sycl::link(objects, devices)}) {
    out[0] = 0;
    queue.submit([&](sycl::handler& group) {
      group.use_kernel_bundle(built);
      group.single_task(store_answer{out.data()});
    });
    queue.wait();
    CHECK(out[0] == 9);
  }
}

TEST(a_bundle_and_its_kernel_answer_every_query) {
  sycl::queue queue;
  const sycl::context owner = queue.get_context();
  const sycl::device target = queue.get_device();
  const sycl::kernel_id id = sycl::get_kernel_id<fixed_group>();
  CHECK(holds(sycl::get_kernel_ids(), id) && contains(id.get_name(), "fixed_group"));
  CHECK(sycl::has_kernel_bundle<fixed_group, bundle_state::executable>(owner));

  const auto bundle = sycl::get_kernel_bundle<fixed_group, bundle_state::executable>(owner);
  CHECK(!bundle.empty() && bundle.has_kernel(id) && bundle.has_kernel(id, target));
  CHECK(bundle.get_context() == owner && holds(bundle.get_devices(), target));
  CHECK(bundle.get_backend() == queue.get_backend() && bundle.begin()->has_kernel(id));

  using namespace sycl::info::kernel_device_specific;
  const sycl::kernel kernel = bundle.get_kernel(id);
  CHECK(kernel.get_kernel_bundle() == sycl::join(std::vector{bundle, bundle}));
  CHECK(kernel.get_context() == owner && kernel.get_backend() == queue.get_backend());
  CHECK(kernel.get_info<sycl::info::kernel::attributes>() == "reqd_work_group_size(2,4)");
  CHECK(kernel.get_info<work_group_size>(target) == 8);
  CHECK(kernel.get_info<compile_work_group_size>(target).size() == 8);
  CHECK(kernel.get_info<preferred_work_group_size_multiple>(target) > 0);
  CHECK(kernel.get_info<private_mem_size>(target) < 4096);
  CHECK(kernel.get_info<max_num_sub_groups>(target) * kernel.get_info<max_sub_group_size>(target) >=
        8);
  CHECK(kernel.get_info<compile_num_sub_groups>(target) == 0);
  CHECK(kernel.get_info<compile_sub_group_size>(target) == 0);
  CHECK_THROWS(invalid, kernel.get_info<global_work_size>(target));
  CHECK_THROWS(invalid, kernel.get_info<sycl::info::kernel::num_args>());
}

TEST(a_kernels_attributes_are_enforced) {
  sycl::queue queue;
  CHECK_THROWS(nd_range, queue.parallel_for(sycl::nd_range<2>({4, 4}, {4, 2}), fixed_group()));
  CHECK(!sycl::is_compatible<needs_accelerator>(queue.get_device()));
  CHECK_THROWS(kernel_not_supported, queue.single_task(needs_accelerator()));
}
