// Times ten CUDA texts in Kiln.
#include <sycl/ext/kiln.hpp>

#include "cuda_texts.hpp"

namespace {

namespace kiln = sycl::ext::kiln;
using namespace bench::texts;

struct kiln_gpu {
  sycl::queue queue{sycl::property::queue::in_order{}};
  float* in = sycl::malloc_device<float>(count, queue);
  float* out = sycl::malloc_device<float>(count, queue);

  explicit kiln_gpu(const std::vector<float>& values) {
    queue.copy(values.data(), in, count).wait();
  }

  static kiln::kernel compile(const std::string& source) {
    return kiln::codelet::from_source(source, kiln::codelet_options().cuda()).kernel("run");
  }
  void launch(const kiln::kernel& kernel, std::size_t groups) {
    kiln::launch(queue, sycl::nd_range<1>(groups * group, group), kernel, in, out, side);
  }
  float result() {
    float value = 0;
    queue.copy(out + probe, &value, 1).wait();
    return value;
  }
};

} // namespace

int main() { return time_all<kiln_gpu>(); }
