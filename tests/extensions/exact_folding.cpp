// A value gives the same bits whether it is an argument, observed or specialised.
#include "device_fixture.hpp"

#include <thread>

namespace {

template <typename T>
constexpr auto corners() {
  using limits = std::numeric_limits<T>;
  return std::array<T, 10>{0,
                           -T{0},
                           1,
                           -1,
                           4,
                           static_cast<T>(-1.1),
                           limits::infinity(),
                           limits::denorm_min(),
                           limits::quiet_NaN(),
                           -limits::signaling_NaN()};
}

constexpr std::size_t corner_count = corners<float>().size();
constexpr std::size_t result_count = 20;

template <typename T>
void combine(T x, T known, int sign, T* out) {
  // Which of two NaNs survives an operation is up to the compiler.
  x = sycl::isnan(x) && sycl::isnan(known) ? 3 : x;
  int checked_sum = 0;
  const bool overflows = __builtin_add_overflow(sign, 1, &checked_sum);
  const T results[result_count] = {x + known,
                                   x - known,
                                   known - x,
                                   x * known,
                                   -x * known,
                                   x / known,
                                   known / (known + known),
                                   known * known + x,
                                   sycl::fmax(x, known),
                                   sycl::fmin(known, x),
                                   sycl::fmax(known, -T{0}),
                                   sycl::sqrt(known),
                                   sycl::exp(known),
                                   sycl::tgamma(known),
                                   x * static_cast<T>(sign + 1),
                                   x * static_cast<T>(overflows ? 0 : checked_sum),
                                   x * static_cast<T>(std::min(sign, 0) + 1),
                                   x * static_cast<T>(1 - std::abs(sign)),
                                   x * (sycl::int2(sign, 0) + 1).convert<T>()[0],
                                   x * (sign < 0 ? T{-1} : T{1})};
  __builtin_memcpy(out, results, sizeof results);
}

template <typename T>
struct folding_fixture : device_fixture {
  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using values = std::array<T, corner_count>;
  static constexpr std::size_t total = corner_count * corner_count * result_count;

  folding_fixture() { queue.copy(known.data(), inputs, corner_count); }
  ~folding_fixture() {
    sycl::free(inputs, queue);
    sycl::free(outputs, queue);
  }

  /// `Values` and `Sign` are `values` and `int`, or their specialised forms.
  template <typename Values, typename Sign>
  std::vector<bits> launch() {
    queue.parallel_for(corner_count, [held = Values(known), sign = Sign(-2), fresh = fresh,
                                      in = inputs, out = outputs, cell = cells](std::size_t i) {
      const values& each = held;
#pragma unroll
      for (std::size_t k = 0; k < corner_count; ++k) {
        combine(in[i], each[k], sign, out + (i * corner_count + k) * result_count);
      }
      cell[i] = fresh;
    });
    std::vector<bits> results(total);
    queue.memcpy(results.data(), outputs, total * sizeof(T)).wait_and_throw();
    return results;
  }

  const values known = corners<T>();
  /// Keeps the variant that an earlier run made from being used at once.
  const int fresh = fresh_number();
  T* inputs = sycl::malloc_device<T>(corner_count, queue);
  T* outputs = sycl::malloc_device<T>(total, queue);
};

template <typename T>
void check_folding() {
  folding_fixture<T> fixture;
  using values = folding_fixture<T>::values;
  const auto generic = fixture.template launch<values, int>();
  const auto specialized =
      fixture.template launch<kiln::specialized<values>, kiln::specialized<int>>();
  BOOST_TEST(specialized == generic, boost::test_tools::per_element());

  const std::uint64_t before = kiln::statistics().kernels_compiled;
  for (int tries = 0; kiln::statistics().kernels_compiled == before && tries < 3000; ++tries) {
    fixture.template launch<values, int>();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  BOOST_TEST(kiln::statistics().kernels_compiled > before);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const auto observed = fixture.template launch<values, int>();
  BOOST_TEST(observed == generic, boost::test_tools::per_element());
}

constexpr sycl::specialization_id<float> factor(1);

} // namespace

BOOST_AUTO_TEST_SUITE(exact_folding)

BOOST_AUTO_TEST_CASE(folding_a_float_changes_no_bit) { check_folding<float>(); }

BOOST_AUTO_TEST_CASE(folding_a_double_changes_no_bit) { check_folding<double>(); }

BOOST_FIXTURE_TEST_CASE(a_specialization_constant_changes_no_bit, device_fixture) {
  queue.fill(cells, sycl::bit_cast<int>(std::numeric_limits<float>::quiet_NaN()), 1);
  queue.submit([&](sycl::handler& group) {
    group.set_specialization_constant<factor>(-1);
    group.single_task([out = cells, plain = -1.0F](sycl::kernel_handler constants) {
      const auto x = sycl::bit_cast<float>(out[0]);
      out[1] = sycl::bit_cast<int>(x * plain);
      out[2] = sycl::bit_cast<int>(x * constants.get_specialization_constant<factor>());
    });
  });
  BOOST_TEST(cell(1) == cell(2));
}

BOOST_FIXTURE_TEST_CASE(minus_zero_is_the_lesser_zero, device_fixture) {
  queue.single_task([out = cells, plus = 0.0F, minus = -0.0F] {
    const float results[] = {sycl::fmax(plus, minus), sycl::fmax(minus, plus),
                             sycl::fmax(minus, 0.0F), sycl::fmax(plus, -0.0F),
                             sycl::fmin(plus, minus), sycl::fmin(minus, plus),
                             sycl::fmin(minus, 0.0F), sycl::fmin(plus, -0.0F)};
    for (const float result : results) {
      *out = *out * 10 + (sycl::signbit(result) ? 2 : 1);
    }
  });
  BOOST_TEST(cell() == 11112222);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_CASE(a_folded_value_that_is_stored_and_read_back_gives_the_same_nan,
                        device_fixture) {
  float* const stored = sycl::malloc_device<float>(1, queue);
  float* const between = sycl::malloc_device<float>(1, queue);
  const auto quotient = [&](auto zero) {
    queue.single_task([=, result = cells] {
      *stored = zero;
      *between = 1;
      *result = sycl::bit_cast<int>(*stored / *stored);
    });
    int bits = 0;
    queue.copy(cells, &bits, 1).wait();
    return bits;
  };
  BOOST_TEST(quotient(kiln::specialized<float>(0)) == quotient(0.F));
  sycl::free(stored, queue);
  sycl::free(between, queue);
}
