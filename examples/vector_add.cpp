// Adds two vectors on the default device.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <vector>

int main() {
  std::vector<float> a{1, 2, 3, 4}, b{10, 20, 30, 40}, sum(4);
  sycl::queue queue;
  {
    sycl::buffer a_buffer{a}, b_buffer{b}, sum_buffer{sum};
    queue.submit([&](sycl::handler& handler) {
      sycl::accessor x{a_buffer, handler, sycl::read_only}, y{b_buffer, handler, sycl::read_only};
      sycl::accessor z{sum_buffer, handler, sycl::write_only, sycl::no_init};
      handler.parallel_for(sum.size(), [=](sycl::id<1> i) { z[i] = x[i] + y[i]; });
    });
  } // Destroying the buffers waits for the kernel and fills `sum`.
  std::printf("%g %g %g %g on %s\n", sum[0], sum[1], sum[2], sum[3],
              queue.get_device().get_info<sycl::info::device::name>().c_str());
}
