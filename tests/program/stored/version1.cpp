// The source of version1.records, which is the section .kiln.units of its object.
#include <sycl/sycl.hpp>

constexpr sycl::specialization_id<int> shift(3);

SYCL_EXTERNAL double twice(double x) { return 2 * x; }

struct sample {
  double value;
  double* out;

  [[sycl::reqd_work_group_size(4, 2), sycl::work_group_size_hint(2, 1),
    sycl::reqd_sub_group_size(8), sycl::device_has(sycl::aspect::fp64)]]
  void operator()(sycl::nd_item<2>, sycl::kernel_handler constants) const {
    *out = twice(value) + constants.get_specialization_constant<shift>();
  }
};

void launch(sycl::handler& group, const sample& kernel) {
  group.parallel_for(sycl::nd_range<2>({4, 2}, {4, 2}), kernel);
}
