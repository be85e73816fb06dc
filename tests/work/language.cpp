// Ordinary C++ in kernels. Each case runs the same function on the host and on the device.
#include "device_array.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cmath>
#include <complex>
#include <cstring>
#include <numeric>
#include <optional>
#include <string_view>
#include <tuple>
#include <variant>

namespace {

/// `function` maps an index to a number. The indices are not a whole number of vectors.
template <typename Function>
void check_like_host(const Function& function, double tolerance = 0) {
  constexpr int count = 37;
  const device_array<double> out(count);
  test_queue().parallel_for(
      count, [=, out = out.get()](int i) { out[i] = static_cast<double>(function(i)); });
  const std::vector<double> results = out.read();
  for (int i = 0; i < count; ++i) {
    const auto expected = static_cast<double>(function(i));
    BOOST_TEST(std::abs(results[i] - expected) <= tolerance * std::abs(expected),
               "at " << i << ": " << results[i] << ", not " << expected);
  }
}

constexpr int primes[] = {2, 3, 5, 7, 11, 13, 17};
constexpr const char* names[] = {"hydrogen", "helium", "lithium"};

struct small_struct {
  float x;
  char tag;
};
struct large_struct {
  std::array<double, 5> values;
  short count;
};

[[gnu::noinline]] small_struct halve(small_struct s) {
  return {s.x / 2, static_cast<char>(s.tag + 1)};
}

[[gnu::noinline]] large_struct append(large_struct s, small_struct item) {
  s.values[s.count++ % 5] = item.x + static_cast<float>(item.tag);
  return s;
}

} // namespace

BOOST_AUTO_TEST_SUITE(language)

BOOST_AUTO_TEST_CASE(cmath_functions_work) {
  check_like_host(
      [](int i) {
        const double x = 0.125 + 0.375 * i;
        int exponent = 0;
        double whole = 0;
        const double parts = std::frexp(x, &exponent) + std::modf(x, &whole);
        return std::sin(x) + std::exp(-x) + std::pow(x, 1.5) + std::fmod(x, 0.7) +
               std::atan2(x, 2) + std::erf(x) + std::sqrt(x) + std::hypot(x, i) + parts + exponent +
               whole + static_cast<double>(std::lround(x)) + std::isnan(x) + std::log1p(x);
      },
      1e-13);
  check_like_host(
      [](int i) {
        const float x = 0.5F + static_cast<float>(i);
        return std::cos(x) + std::log(x) + std::cbrt(x) + std::floor(x) + std::fmax(x, 3.0F) +
               std::pow(x, 2);
      },
      1e-5);
}

BOOST_AUTO_TEST_CASE(complex_numbers_work) {
  check_like_host(
      [](int i) {
        const std::complex<double> z(0.1 * i, 1.5);
        const std::complex<float> w(2, static_cast<float>(i));
        return std::abs(z * z / (z + 1.0)) + std::norm(std::exp(z)) + std::sqrt(z).real() +
               std::arg(z) + std::log(z).imag() + (w * w / std::conj(w)).imag();
      },
      1e-5);
}

BOOST_AUTO_TEST_CASE(vocabulary_types_work) {
  check_like_host([](int i) {
    const std::optional<int> maybe = i % 3 == 0 ? std::optional(i) : std::nullopt;
    const auto [a, b, c] = std::tuple_cat(std::tuple(i, 2.5F), std::tuple('x'));
    std::variant<int, float> either = i;
    if (i % 2 == 1) {
      either = 0.5F;
    }
    const float visited = std::visit([](auto value) { return static_cast<float>(value); }, either);
    return maybe.value_or(-1) + a + static_cast<int>(2 * (b + visited)) + c +
           (std::pair(i, 1) < std::pair(9, 0)) +
           static_cast<int>(std::bitset<70>(i * 77UL).count()) +
           std::countl_zero(static_cast<unsigned>(i));
  });
}

BOOST_AUTO_TEST_CASE(algorithms_work_on_private_arrays) {
  check_like_host([](int i) {
    std::array<int, 12> values{};
    std::generate(values.begin(), values.end(),
                  [state = i]() mutable { return state = (state * 37 + 11) % 101; });
    std::rotate(values.begin(), values.begin() + i % 12, values.end());
    std::array<int, 12> copy{};
    std::copy(values.begin(), values.begin() + i % 7, copy.begin() + 1);
    std::copy_backward(copy.begin(), copy.begin() + i % 9, copy.begin() + i % 9 + 2);
    std::fill_n(copy.begin(), i % 3, 0);
    std::make_heap(values.begin(), values.end());
    std::sort_heap(values.begin(), values.end());
    return std::inner_product(values.begin(), values.end(), copy.begin(), 0) + (values == copy) +
           (std::lower_bound(values.begin(), values.end(), 50) - values.begin()) +
           *std::max_element(copy.begin(), copy.end());
  });
}

BOOST_AUTO_TEST_CASE(constant_tables_and_strings_can_be_read) {
  check_like_host([](int i) {
    static constexpr std::array<std::array<short, 2>, 3> grid{{{1, 2}, {3, 4}, {5, 6}}};
    const std::string_view name = names[i % 3];
    int chosen = 0;
    switch (i % 6) {
    case 0:
      chosen = 40;
      break;
    case 1:
      chosen = 7;
      break;
    case 2:
      chosen = 19;
      break;
    case 4:
      chosen = 3;
      break;
    default:
      break;
    }
    return primes[i % 7] + grid[i % 3][i % 2] + name[i % 6] +
           static_cast<int>(name.size() + name.find('i')) + (name == "helium") + chosen;
  });
}

BOOST_AUTO_TEST_CASE(destructors_run_in_order) {
  struct recorder {
    ~recorder() { log = log * 10 + digit; }
    int& log;
    int digit;
  };
  check_like_host([](int i) {
    int log = 0;
    for (int k = 1; k < 4; ++k) {
      const recorder outer{log, k};
      if (k == i % 4) {
        break;
      }
      const recorder inner{log, 9};
    }
    return log;
  });
}

BOOST_AUTO_TEST_CASE(bit_fields_unions_and_odd_widths_keep_their_layout) {
  struct [[gnu::packed]] fields {
    unsigned a : 3;
    int b : 14;
    unsigned c : 7;
  };
  struct wide_fields {
    unsigned long low : 33;
    long high : 7;
  };
  union pun {
    float real;
    unsigned char bytes[4];
  };
  const std::array<fields, 2> captured{{{5, -1000, 99}, {2, 8000, 1}}};
  check_like_host([=](int i) {
    fields f[2] = {captured[i % 2], captured[1]};
    f[i / 2 % 2].b -= i;
    const wide_fields w{(1UL << 32) + i, -i};
    const pun p{static_cast<float>(i)};
    unsigned word = 0;
    std::memcpy(&word, p.bytes + 1, 3);
    return f[0].a + f[0].c + word + static_cast<long>(w.low) + w.high + f[0].b + f[1].b;
  });
}

BOOST_AUTO_TEST_CASE(structs_pass_and_return_by_value) {
  check_like_host([](int i) {
    large_struct s{{1, 2, 3, 4, 5}, static_cast<short>(i)};
    const large_struct t = append(append(s, halve({static_cast<float>(i), 'a'})), {1, 2});
    return s.values[i % 5] + 3 * t.values[i % 5] + 7 * t.values[(i + 1) % 5] + t.count;
  });
}

BOOST_AUTO_TEST_CASE(a_reference_may_be_chosen_among_variables_and_constants) {
  struct triple {
    int a, b, c;
  };
  static constexpr triple table[] = {{1, 2, 3}, {4, 5, 6}};
  check_like_host([](int i) {
    triple first{i, 2 * i, 7};
    triple second{11, 13, i * i};
    triple third{17, i + 19, 23};
    triple* current = &first;
    triple* next = &second;
    for (int round = 0; round < i; ++round) {
      const triple& source = round % 3 == 0 ? table[i % 2] : round % 3 == 1 ? third : *current;
      *next = source;
      next->b += current->c + round;
      third.a += source.b % 5;
      std::swap(current, next);
    }
    const triple best = std::max(first, second, [](auto& x, auto& y) { return x.b < y.b; });
    (i % 2 == 0 ? third.b : first.c) += best.a;
    return first.a + 3 * first.b + 5 * first.c + 7 * second.a + 11 * second.b + 13 * second.c +
           17 * third.a + 19 * third.b + 23 * best.c;
  });
}

BOOST_AUTO_TEST_CASE(large_arrays_are_cleared_and_copied_whole) {
  check_like_host([](int i) {
    std::array<float, 101> first{};
    first[i] = 1;
    first[100 - i] += 2;
    std::array<float, 101> copies[2] = {};
    copies[i % 2] = first;
    return copies[1][i] + 10 * copies[0][100 - i] + 100 * copies[i / 19][2 * i];
  });
}

// PoCL gets these wrong without the JIT's help: see tests/drivers.
BOOST_AUTO_TEST_CASE(a_value_read_before_a_loop_outlasts_a_store_to_its_place) {
  const device_array<int> words(64, 3);
  test_queue().parallel_for(64, [words = words.get()](sycl::id<1> i) {
    const int before = words[i];
    words[i] = 100;
#pragma nounroll
    for (int round = 0; round < 2000; ++round) {
      static_cast<volatile int&>(words[i]) = static_cast<volatile int&>(words[i]) + round % 2;
    }
    words[i] += before;
  });
  BOOST_TEST(words.read() == std::vector(64, 1103));
}

BOOST_AUTO_TEST_CASE(a_loop_with_one_count_for_all_may_be_reached_by_only_some_items) {
  constexpr int n = 16;
  const device_array<int> settings(std::vector{3, 0});
  const auto run = [&](auto body) {
    for (const sycl::range<2> group : {sycl::range<2>(1, n), sycl::range<2>(n, 1)}) {
      const device_array<int> words(n);
      test_queue().parallel_for(
          sycl::nd_range<2>(group, group),
          [=, words = words.get(), in = settings.get()](sycl::nd_item<2> item) {
            const int i = static_cast<int>(item.get_global_linear_id());
            body(i, in, words[i]);
          });
      const std::vector<int> results = words.read();
      const std::vector<int> in = settings.read();
      for (int i = 0; i < n; ++i) {
        int expected = 0;
        body(i, in.data(), expected);
        BOOST_TEST(results[i] == expected);
      }
    }
  };
  const auto count_to = [](int end, volatile int& word) {
    int round = 0;
#pragma nounroll
    do {
      word = word + 1;
    } while (++round != end);
  };
  run([=](int i, const int* in, volatile int& word) {
    do {
      count_to(in[0], word);
    } while (i-- > 0);
  });
  run([=](int i, const int* in, volatile int& word) {
    if (in[1] != 0 || word + i % 3 == 1) {
      count_to(in[0], word);
    }
  });
  run([=](int i, const int*, volatile int& word) {
    int steps = 0;
    do {
      word = word + 2;
      ++steps;
    } while (word < i);
    count_to(steps, word);
  });
}

BOOST_AUTO_TEST_CASE(a_value_chosen_by_a_partly_uniform_condition_outlasts_a_barrier) {
  const device_array<int> words(std::vector{0, 1, 2, 3});
  test_queue().parallel_for(sycl::nd_range<1>(4, 4), [words = words.get()](sycl::nd_item<1> item) {
    volatile int& word = words[item.get_global_id(0)];
    int chosen = 100;
    if (item.get_group(0) == 5 || word % 2 == 1) {
      word = 0;
      chosen = 200;
    }
    sycl::group_barrier(item.get_group());
    word = chosen;
  });
  BOOST_TEST(words.read() == (std::vector{100, 200, 100, 200}));
}

BOOST_AUTO_TEST_CASE(a_group_of_one_item_runs_each_statement_once) {
  const device_array<int> words(4);
  test_queue().parallel_for(sycl::nd_range<1>(4, 1), [words = words.get()](sycl::nd_item<1> item) {
    const std::size_t i = item.get_group(0);
    if (i == 3) {
      return;
    }
    volatile int& word = words[i];
    word = word + 10;
    for (std::size_t round = 0; round < i; ++round) {
      word = word + 100;
    }
    for (int round = 0; round < word / 10000; ++round) {
      word = word + 1;
    }
  });
  BOOST_TEST(words.read() == (std::vector{10, 110, 210, 0}));
}

BOOST_AUTO_TEST_CASE(captures_may_be_padded_over_aligned_or_huge) {
  struct padded {
    char a;
    double b;
    bool c;
  };
  struct alignas(128) aligned {
    int values[3];
  };
  const padded p{3, 4.5, true};
  const aligned q{{6, 7, 8}};
  const char first = 1;
  check_like_host([first = first, p, q](int i) {
    return first + p.a + p.b + p.c + q.values[i % 3] +
           static_cast<double>(reinterpret_cast<std::uintptr_t>(&q) % 128);
  });

  std::array<int, 10'000> table{};
  std::iota(table.begin(), table.end(), 17);
  check_like_host([table, p](int i) { return table[i * 271] + table.back() + p.a; });
}

BOOST_AUTO_TEST_CASE(a_vector_keeps_the_lanes_that_are_used) {
  using reals = float __attribute__((vector_size(16)));
  using words = int __attribute__((vector_size(16)));
  check_like_host([](int i) {
    const reals v = reals{1, 2, 3, 4} + static_cast<float>(i);
    const auto sums = __builtin_bit_cast(words, v + __builtin_shufflevector(v, v, 1, 0, 0, 0));
    const words first = __builtin_shufflevector(sums, sums, 0, 0, 0, 0);
    const reals signs = v * __builtin_bit_cast(reals, first ^ words{0, INT32_MIN, INT32_MIN, 0});
    return signs[0] + 2 * signs[1] + 3 * signs[2] + 5 * signs[3];
  });
}

BOOST_AUTO_TEST_CASE(sixteen_characters_compare_at_any_address) {
  constexpr int length = 16;
  constexpr int places = 40;
  using characters = char __attribute__((vector_size(length)));
  std::vector<char> text(places + length, 'a');
  text[20] = 'b';
  const device_array<char> in(text);
  const device_array<int> out(places);
  test_queue().parallel_for(places, [in = in.get(), out = out.get()](int i) {
    characters first;
    characters here;
    std::memcpy(&first, in, length);
    std::memcpy(&here, in + i, length);
    const characters changes = first ^ here;
    char difference = 0;
    for (int k = 0; k < length; ++k) {
      difference = static_cast<char>(difference | changes[k]);
    }
    out[i] = difference != 0 ? 1 : 0;
  });
  std::vector<int> expected(places);
  std::fill_n(expected.begin() + 20 - (length - 1), length, 1);
  BOOST_TEST(out.read() == expected);
}

BOOST_AUTO_TEST_SUITE_END()
