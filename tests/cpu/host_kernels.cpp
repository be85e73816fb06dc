// What generated kernels cannot check about the host device: its edges, failures and atomics.
#include <boost/test/unit_test.hpp>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <numeric>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace {

template <typename T>
using relaxed = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

/// One accessible page between two that are not.
class fenced_page {
public:
  fenced_page() { mprotect(begin<char>(), size_, PROT_READ | PROT_WRITE); }
  ~fenced_page() { munmap(memory_, 3 * size_); }

  template <typename T>
  T* begin() const {
    return static_cast<T*>(memory_) + size_ / sizeof(T);
  }
  template <typename T>
  T* end() const {
    return begin<T>() + size_ / sizeof(T);
  }

private:
  std::size_t size_ = sysconf(_SC_PAGESIZE);
  void* memory_ = mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

template <typename T>
void check_edges() {
  sycl::queue queue;
  const fenced_page page;
  for (const int count : {1, 7, 32, 33, 64, 100}) {
    T* const first = page.begin<T>();
    T* const last = page.end<T>() - count;
    T* const triples = page.end<T>() - 3 * count;
    std::fill(first, page.end<T>(), T{1});
    queue
        .parallel_for(count,
                      [=](sycl::id<1> id) {
                        const unsigned i = id[0];
                        if (i > 0) {
                          first[i - 1] += last[i] + last[count - 1 - i];
                        }
                      })
        .wait();
    queue
        .parallel_for(count,
                      [=](sycl::id<1> i) {
                        first[i] += triples[3 * i] * triples[3 * i + 1] + triples[3 * i + 2];
                      })
        .wait();
    queue.parallel_for(count, [=](sycl::id<1> i) { last[i] = first[i]; }).wait();
    BOOST_TEST(std::accumulate(last, last + count, 0.0) == 5 * count - 2);
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(inactive_lanes_touch_no_memory) {
  check_edges<std::uint8_t>();
  check_edges<float>();
  check_edges<std::int64_t>();
}

BOOST_AUTO_TEST_CASE(inactive_lanes_do_not_divide_by_zero) {
  std::vector<long> values(100);
  long* const out = values.data();
  sycl::queue()
      .parallel_for(values.size(),
                    [=](sycl::id<1> id) {
                      const long i = id[0];
                      if (i % 3 != 0) {
                        out[i] = 1000000007L * i / (i % 3) + 1000 / static_cast<int>(i % 3);
                      }
                    })
      .wait();
  for (long i = 0; i < 100; ++i) {
    BOOST_TEST(values[i] == (i % 3 == 0 ? 0 : 1000000007L * i / (i % 3) + 1000 / (i % 3)));
  }
}

BOOST_AUTO_TEST_CASE(items_that_return_early_leave_the_rest_of_their_group_running) {
  constexpr std::size_t used = 45;
  std::vector<std::size_t> values(64);
  std::size_t* const out = values.data();
  sycl::queue()
      .submit([&](sycl::handler& group) {
        const sycl::local_accessor<std::size_t> shared(64, group);
        group.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
          const std::size_t i = item.get_local_id(0);
          if (i >= used) {
            return;
          }
          shared[i] = i;
          sycl::group_barrier(item.get_group());
          out[i] = 1 + shared[used - 1 - i];
        });
      })
      .wait();
  for (std::size_t i = 0; i < values.size(); ++i) {
    BOOST_TEST(values[i] == (i < used ? used - i : 0));
  }
}

BOOST_AUTO_TEST_CASE(combined_atomics_give_each_item_its_own_ticket_and_round_each_addition) {
  constexpr int count = 1000;
  std::vector<int> owners(count, -1);
  int next = 0;
  float large = 0x1p24F;
  sycl::queue()
      .parallel_for(2 * count,
                    [out = owners.data(), next = &next, large = &large](sycl::id<1> i) {
                      if (i % 2 != 0) {
                        out[relaxed<int>(*next).fetch_add(1)] = static_cast<int>(i / 2);
                        relaxed<float>(*large).fetch_add(0.75F);
                      }
                    })
      .wait();
  std::sort(owners.begin(), owners.end());
  for (int i = 0; i < count; ++i) {
    BOOST_TEST(owners[i] == i);
  }
  BOOST_TEST(large == 0x1p24F);
}

BOOST_AUTO_TEST_CASE(matrix_products_are_right_for_every_remainder_of_a_tile) {
  sycl::queue queue;
  for (const auto& [rows, columns, depth] : {std::array{8, 16, 4}, {9, 17, 5}, {23, 70, 31}}) {
    const int m = rows, n = columns, k = depth;
    std::vector<float> input(std::max(m, n) * k), output(3 * m * n);
    std::generate(input.begin(), input.end(), [i = 0]() mutable { return i++ % 13; });
    const auto product = [a = input.data(), k](int first, int second, int step) {
      float sum = 0;
      for (int i = 0; i < k; ++i) {
        sum += a[first + i] * a[second + i * step];
      }
      return sum;
    };
    float* const out = output.data();
    queue.parallel_for(sycl::range<2>(m, n), [=](sycl::id<2> at) {
      out[at[0] * n + at[1]] = product(at[0] * k, at[1], n);
    });
    queue.parallel_for(sycl::range<2>(n, m), [=](sycl::id<2> at) {
      out[(m + at[1]) * n + at[0]] = product(at[1] * k, at[0], n);
    });
    queue.parallel_for(sycl::range<2>(m, n), [=](sycl::id<2> at) {
      out[(2 * m + at[0]) * n + at[1]] = product(at[0] * k, at[1] * k, 1);
    });
    queue.wait();
    for (int i = 0; i < m * n; ++i) {
      BOOST_TEST(out[i] == product(i / n * k, i % n, n));
      BOOST_TEST(out[m * n + i] == out[i]);
      BOOST_TEST(out[2 * m * n + i] == product(i / n * k, i % n * k, 1));
    }
  }
}

BOOST_AUTO_TEST_CASE(an_output_larger_than_the_caches_is_complete_when_the_kernel_is) {
  std::vector<std::uint64_t> values(std::size_t{20} << 20);
  std::uint64_t* const out = values.data();
  sycl::queue().parallel_for(values.size(), [=](sycl::id<1> i) { out[i] = i; }).wait();
  BOOST_TEST(std::accumulate(values.begin(), values.end(), std::uint64_t{0}) ==
             values.size() * (values.size() - 1) / 2);
}

BOOST_AUTO_TEST_CASE(doubles_round_to_half_in_one_step) {
  const std::vector<double> in{
      0, 1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40, -0x1p-25, 0x1.8p-25, 0x1p-14, 65519, 65520, 2047.5};
  const std::vector<std::uint16_t> expected{0,     0x3c00, 0x3c01, 0x8000, 1,
                                            0x400, 0x7bff, 0x7c00, 0x6800};
  std::vector<std::uint16_t> bits(in.size());
  sycl::queue()
      .parallel_for(in.size(),
                    [from = in.data(), to = bits.data()](sycl::id<1> i) {
                      to[i] = sycl::bit_cast<std::uint16_t>(static_cast<_Float16>(from[i]));
                    })
      .wait();
  BOOST_TEST(bits == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(an_index_may_be_negative_in_the_lanes_that_do_not_use_it) {
  sycl::queue queue;
  std::vector<int> in(200);
  std::iota(in.begin(), in.end(), 0);
  for (const int shift : {3, 21, 112}) {
    std::vector<int> out(in.size(), -1);
    queue
        .parallel_for(sycl::range(4, 50),
                      [shift, from = in.data(), to = out.data()](sycl::item<2> item) {
                        const int i = static_cast<int>(item.get_linear_id());
                        if (i - shift >= 0) {
                          to[i] = from[i - shift];
                        }
                      })
        .wait();
    for (int i = 0; i < 200; ++i) {
      BOOST_REQUIRE_EQUAL(out[i], std::max(i - shift, -1));
    }
  }
}
