// Times steps of several kernels: submitted plainly, as graphs, and fused by hand.
#include <sycl/ext/kiln.hpp>

#include "stopwatch.hpp"

#include <map>

namespace {

namespace kiln = sycl::ext::kiln;

using step = std::function<void()>;

/// Some arrays of one length, in allocations of their own.
class workload {
public:
  workload(sycl::queue& queue, std::size_t count, std::size_t length)
      : queue_(queue), length_(length) {
    std::generate_n(std::back_inserter(arrays_), count,
                    [&] { return sycl::malloc_device<float>(length, queue); });
  }
  workload(const workload&) = delete;
  workload& operator=(const workload&) = delete;
  ~workload() {
    for (float* array : arrays_) {
      sycl::free(array, queue_);
    }
  }

  float* operator[](std::size_t index) const { return arrays_[index]; }

  /// Prints the best time for one step in each way. The ways take turns, and each must leave the
  /// first array with the bits that plain submission leaves.
  bool compare(const char* name, int steps, const step& start, const step& plain,
               const step& by_hand = {}) {
    const kiln::graph fused = kiln::record(queue_, plain);
    const kiln::graph unfused = kiln::record(queue_, plain, kiln::graph_options().fuse(false));
    std::vector<std::pair<const char*, step>> ways{{"plain", plain},
                                                   {"fused", [&] { fused.launch(); }},
                                                   {"unfused", [&] { unfused.launch(); }}};
    if (by_hand) {
      ways.emplace_back("by_hand", by_hand);
    }
    constexpr int samples = 9;
    std::map<std::string, double> best;
    std::string expected;
    for (int sample = 0; sample < samples; ++sample) {
      for (const auto& [way, run] : ways) {
        const double seconds = seconds_for_each(steps, start, run);
        expected = expected.empty() ? result() : expected;
        if (result() != expected) {
          std::printf("%s\t%s\twrong\n", name, way);
          return false;
        }
        best[way] = sample == 0 ? seconds : std::min(best[way], seconds);
      }
    }
    for (const auto& [way, seconds] : best) {
      std::printf("%s\t%s\t%.6g\n", name, way.c_str(), seconds);
    }
    return true;
  }

private:
  double seconds_for_each(int steps, const step& start, const step& run) {
    for (std::size_t index = 0; index < arrays_.size(); ++index) {
      queue_.parallel_for(length_, [index, array = arrays_[index]](sycl::id<1> i) {
        array[i] = static_cast<float>((i * 7 + index * 13) % 101) / 101;
      });
    }
    start();
    queue_.wait();
    const double seconds = bench::seconds_for([&] {
      for (int i = 0; i < steps; ++i) {
        run();
      }
      queue_.wait();
    });
    return seconds / steps;
  }

  std::string result() {
    std::string bytes(length_ * sizeof(float), '\0');
    queue_.memcpy(bytes.data(), arrays_.front(), bytes.size()).wait();
    return bytes;
  }

  sycl::queue& queue_;
  std::size_t length_;
  std::vector<float*> arrays_;
};

bool chain_of_eight(sycl::queue& queue) {
  constexpr std::size_t n = std::size_t{1} << 24;
  workload arrays(queue, 2, n);
  float* const y = arrays[0];
  const float* const x = arrays[1];
  const std::tuple links{[=](sycl::id<1> i) { y[i] = 0.5F * y[i] + x[i]; },
                         [=](sycl::id<1> i) { y[i] *= 0.75F; },
                         [=](sycl::id<1> i) { y[i] -= x[i]; },
                         [=](sycl::id<1> i) { y[i] = sycl::fabs(y[i]); },
                         [=](sycl::id<1> i) { y[i] = y[i] * x[i] + 0.25F; },
                         [=](sycl::id<1> i) { y[i] = sycl::fmin(y[i], 1.F); },
                         [=](sycl::id<1> i) { y[i] *= y[i]; },
                         [=](sycl::id<1> i) { y[i] += 0.125F * x[i]; }};
  const auto each = [&](const auto&... link) { (queue.parallel_for(n, link), ...); };
  const auto by_hand = [=](sycl::id<1> i) {
    const float given = x[i];
    float value = 0.5F * y[i] + given;
    value *= 0.75F;
    value = sycl::fabs(value - given) * given + 0.25F;
    value = sycl::fmin(value, 1.F);
    value *= value;
    y[i] = value + 0.125F * given;
  };
  return arrays.compare(
      "chain_of_eight", 2, [] {}, [&] { std::apply(each, links); },
      [&] { queue.parallel_for(n, by_hand); });
}

bool small_kernels(sycl::queue& queue, const char* name, std::size_t count) {
  constexpr std::size_t n = 1024;
  constexpr std::size_t array_count = 4;
  workload arrays(queue, array_count, n);
  return arrays.compare(
      name, 200, [] {},
      [&] {
        for (std::size_t k = 0; k < count; ++k) {
          float* const to = arrays[k % array_count];
          const float* const from = arrays[(k + 1) % array_count];
          const float share = 1.F / static_cast<float>(k + 2);
          queue.parallel_for(n, [=](sycl::id<1> i) { to[i] += share * (from[i] - to[i]); });
        }
      });
}

/// One iteration for Poisson's equation on a square, with every scalar on the device.
bool conjugate_gradients(sycl::queue& queue, const char* name, std::size_t side, int steps) {
  const std::size_t n = side * side;
  workload arrays(queue, 5, n);
  float* const x = arrays[0];
  float* const r = arrays[1];
  float* const p = arrays[2];
  float* const q = arrays[3];
  float* const rr = arrays[4];
  float* const next_rr = rr + 1;
  float* const pq = rr + 2;
  const auto dot = [&](float* total, const float* a, const float* b) {
    const sycl::property::reduction::initialize_to_identity from_zero;
    queue.parallel_for(n, sycl::reduction(total, sycl::plus<>(), from_zero),
                       [=](sycl::id<1> i, auto& sum) { sum += a[i] * b[i]; });
  };
  const auto start = [&] {
    queue.fill(x, 0.F, n);
    queue.copy(r, p, n);
    dot(rr, r, r);
  };
  return arrays.compare(name, steps, start, [&] {
    queue.parallel_for(n, [=](sycl::id<1> id) {
      const std::size_t i = id;
      q[i] = 4 * p[i] - (i >= 1 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0) -
             (i >= side ? p[i - side] : 0) - (i + side < n ? p[i + side] : 0);
    });
    dot(pq, p, q);
    queue.parallel_for(n, [=](sycl::id<1> i) { x[i] += *rr / *pq * p[i]; });
    queue.parallel_for(n, [=](sycl::id<1> i) { r[i] -= *rr / *pq * q[i]; });
    dot(next_rr, r, r);
    queue.parallel_for(n, [=](sycl::id<1> i) { p[i] = r[i] + *next_rr / *rr * p[i]; });
    queue.single_task([=] { *rr = *next_rr; });
  });
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  std::printf("device\t%s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
  const bool results[] = {chain_of_eight(queue), small_kernels(queue, "20_small_kernels", 20),
                          small_kernels(queue, "one_small_kernel", 1),
                          conjugate_gradients(queue, "conjugate_gradients_128x128", 128, 40),
                          conjugate_gradients(queue, "conjugate_gradients_2048x2048", 2048, 4)};
  return std::all_of(std::begin(results), std::end(results), [](bool is_right) { return is_right; })
             ? EXIT_SUCCESS
             : EXIT_FAILURE;
}
