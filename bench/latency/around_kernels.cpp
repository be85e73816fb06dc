// Times what an application pays around its kernels, in SYCL.
#include <sycl/sycl.hpp>

#include "around_kernels.hpp"

namespace {

using namespace bench::around;

struct sycl_gpu {
  sycl::queue queue{sycl::property::queue::in_order{}};
  sycl::queue unordered;
  float* x = sycl::malloc_device<float>(count, queue);
  float* y = sycl::malloc_device<float>(count, queue);
  float* pinned = sycl::malloc_host<float>(count, queue);
  float* total = nullptr;

  void copy(void* to, const void* from, std::size_t size) { queue.memcpy(to, from, size).wait(); }
  void clear(void* start, std::size_t size) { queue.memset(start, 0, size).wait(); }

  void use_new_memory(float* last) {
    auto* const fresh = sycl::malloc_device<float>(allocated, queue);
    queue.parallel_for(allocated, [=](sycl::id<1> i) { fresh[i] = 1; }).wait();
    if (last != nullptr) {
      copy(last, fresh + allocated - 1, sizeof *last);
    }
    sycl::free(fresh, queue);
  }

  void relax(std::size_t size, int launches) {
    for (int launch = 0; launch < launches; ++launch) {
      queue.parallel_for(size, [x = x, y = y](sycl::id<1> i) { y[i] = y[i] / 2 + x[i]; });
    }
    queue.wait();
  }

  float increase_shared() {
    auto* const values = sycl::malloc_shared<float>(count, queue);
    std::fill_n(values, count, 1.F);
    queue.parallel_for(count, [=](sycl::id<1> i) { values[i] += 1; }).wait();
    const float least = read_each_page(values);
    sycl::free(values, queue);
    return least;
  }

  float sum() {
    total = total != nullptr ? total : sycl::malloc_shared<float>(1, queue);
    *total = 0;
    queue
        .parallel_for(summed, sycl::reduction(total, sycl::plus<>()),
                      [x = x](sycl::id<1> i, auto& partial) { partial += x[i]; })
        .wait();
    return *total;
  }

  void increase(std::vector<float>& values) {
    sycl::buffer buffer(values);
    queue.submit([&](sycl::handler& commands) {
      const sycl::accessor cells(buffer, commands);
      commands.parallel_for(count, [=](sycl::id<1> i) { cells[i] += 1; });
    });
  }

  void double_by_groups() {
    queue.submit([&](sycl::handler& commands) {
      commands.parallel_for_work_group(sycl::range(count / group), sycl::range(group),
                                       [x = x, y = y](sycl::group<1> own) {
                                         own.parallel_for_work_item([&](sycl::h_item<1> i) {
                                           y[i.get_global_id(0)] = 2 * x[i.get_global_id(0)];
                                         });
                                       });
    });
    queue.wait();
  }

  void use_local_memory() {
    queue.submit([&](sycl::handler& commands) {
      const sycl::local_accessor<float> cells(tile, commands);
      commands.parallel_for(sycl::nd_range<1>(4 * group, group), [=, y = y](sycl::nd_item<1> i) {
        cells[i.get_local_id(0) * (tile / group)] = 1;
        sycl::group_barrier(i.get_group());
        y[i.get_global_id(0)] = cells[tile - tile / group];
      });
    });
    queue.wait();
  }

  void run_side_by_side() {
    for (std::size_t k = 0; k < independent; ++k) {
      unordered.parallel_for(group, [x = x, out = y + k * group](sycl::id<1> i) {
        float value = x[i];
        for (int step = 0; step < long_loop; ++step) {
          value = value * 0.5F + 1;
        }
        out[i] = value;
      });
    }
    unordered.wait();
  }

  void count_in_bins() {
    queue
        .parallel_for(binned, sycl::reduction(sycl::span<float, bins>(y, bins), sycl::plus<>()),
                      [x = x](sycl::id<1> i, auto& counts) { counts[bin_of(i)] += x[i]; })
        .wait();
  }
};

} // namespace

int main() {
  sycl_gpu gpu;
  return time_all(gpu);
}
