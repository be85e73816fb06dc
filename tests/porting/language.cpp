// C++ that SYCL 2020 keeps out of kernels, or that libraries bring into them.
#include "extensions/device_fixture.hpp"

#include <emmintrin.h>
#include <variant>

namespace {

struct language_fixture : device_fixture {
  /// The argument comes from memory, so that nothing is folded.
  template <typename Function>
  void check_as_on_host(const Function& function, int line = __builtin_LINE()) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 0);
    queue.copy(values.data(), cells, size);
    queue.parallel_for(size, [=, out = cells](std::size_t i) { out[i] = function(out[i]); });
    queue.copy(cells, values.data(), size).wait_and_throw();
    BOOST_TEST(failures.empty(), "line " << line << ": " << (failures.empty() ? "" : failures[0]));
    for (int i = 0; i < static_cast<int>(size); ++i) {
      BOOST_TEST(values[i] == function(i), "line " << line << ", input " << i);
    }
  }
};

template <int Factor>
struct scaled {
  int value;
  int get() const { return value * Factor; }
};
using number = std::variant<scaled<2>, scaled<3>, scaled<5>>;
number pick(int i) {
  return i % 3 == 0 ? number(scaled<2>{i}) : i % 3 == 1 ? number(scaled<3>{i}) : scaled<5>{i};
}

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }

struct shape {
  virtual ~shape() = default;
  virtual int sides() const = 0;
  virtual int corners() const { return sides() + 100; }
};
struct triangle final : shape {
  int sides() const override { return 3; }
};
struct polygon final : shape {
  explicit polygon(int sides) : count(sides) {}
  int sides() const override { return count; }
  int count;
};

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct path {
  int steps[5];
};
int descend(path walked, int depth, const int* outer);
int turn(path walked, int depth) {
  const int own = 7 * depth;
  walked.steps[depth % 5] += depth;
  return descend(walked, depth - 1, &own) + walked.steps[1];
}
int descend(path walked, int depth, const int* outer) {
  int sum = *outer;
  for (int branch = 0; branch < 2 && depth > branch; ++branch) {
    sum += 3 * turn(walked, depth - branch) + *outer;
  }
  return sum % 10'007;
}

int count_down(int n) { return n == 0 ? 0 : 1 + 2 * count_down(n - 1) % 7; }

int checked(int value) {
  if (value > 5) {
    std::ostringstream text;
    text << "too large: " << value;
    throw std::range_error(text.str() + std::to_string(value));
  }
  return value + 1;
}

} // namespace

BOOST_FIXTURE_TEST_CASE(calls_go_through_tables_and_chosen_pointers, language_fixture) {
  check_as_on_host([](int i) {
    const auto mix = [&](auto a, auto b) {
      return a.get() -
             std::visit([](auto c, auto d) { return c.get() ^ d.get(); }, pick(b.value), pick(i));
    };
    static constexpr std::array<int (*)(int), 3> table{twice, negated, std::abs};
    return std::visit(mix, pick(i), pick(i / 3)) + table[i % 3](i - 9) +
           (i % 2 == 0 ? twice : negated)(i);
  });
}

BOOST_FIXTURE_TEST_CASE(an_object_made_in_the_kernel_has_virtual_functions, language_fixture) {
  check_as_on_host([](int i) {
    const triangle three;
    const polygon many(i);
    const shape* const shapes[] = {&three, &many, &many};
    return shapes[i % 3]->corners() + shapes[i % 2]->sides();
  });
}

BOOST_FIXTURE_TEST_CASE(a_call_to_an_address_from_the_host_is_a_failure, language_fixture) {
  queue.single_task(
      [out = cells, foreign = &twice] { *out = (out[1] == 0 ? foreign : negated)(1); });
  check_contains(failure(), "to a function whose address the kernel did not take itself");
}

BOOST_FIXTURE_TEST_CASE(comparing_with_an_address_from_the_host_is_refused, language_fixture) {
  const auto check_refused = [this](const auto& function, int line = __builtin_LINE()) {
    const auto run = [&] { queue.single_task([=, out = cells] { *out = function(out[1]); }); };
    check_contains(message_of(sycl::errc::build, run), "compares the address of a function", line);
  };
  struct entry {
    long key;
    int (*call)(int);
  };
  static constexpr entry table[] = {{0, twice}, {1, negated}};
  check_refused([foreign = &twice](int i) {
    const auto own = i == 0 ? twice : negated;
    return own == foreign ? own(i) : 0;
  });
  check_refused(
      [foreign = &twice](int i) { return table[i].call == foreign ? table[i].call(i) : 0; });
  check_as_on_host([](int i) { return table[i % 2].key == i ? 7 : table[i % 2].call(i); });
}

BOOST_FIXTURE_TEST_CASE(typeid_beside_a_virtual_call_is_refused, language_fixture) {
  const auto run = [this] {
    queue.single_task([out = cells] {
      const triangle three;
      const polygon many(out[1]);
      const shape* chosen = out[1] == 0 ? static_cast<const shape*>(&three) : &many;
      *out = chosen->sides() + typeid(*chosen).name()[1];
    });
  };
  check_contains(message_of(sycl::errc::build, run), "RTTI");
}

BOOST_FIXTURE_TEST_CASE(functions_may_recurse, language_fixture) {
  check_as_on_host([](int i) { return fibonacci(i % 13) + descend({{i, 1, 2}}, i % 7, &i); });
  check_as_on_host([](int i) {
    std::array<int, 100> values{};
    std::generate(values.begin(), values.end(),
                  [n = i]() mutable { return n = (n * 37 + 11) % 1009; });
    std::sort(values.begin(), values.end());
    return std::is_sorted(values.begin(), values.end()) ? values[i] : -1;
  });
}

BOOST_FIXTURE_TEST_CASE(a_recursion_past_its_bound_is_a_failure, language_fixture) {
  const auto count = [this](int depth) {
    queue.single_task([=, out = cells] { *out = count_down(depth + out[1]); });
  };
  count(255);
  BOOST_TEST(cell() == count_down(255));
  count(256);
  check_contains(failure(), "count_down' went deeper than 256 calls");
}

BOOST_FIXTURE_TEST_CASE(a_path_to_a_throw_may_build_anything_first, language_fixture) {
  const auto run = [this](int value) {
    queue.single_task([=, out = cells] { *out = checked(value + out[1]); });
  };
  run(5);
  BOOST_TEST(cell() == 6);
  run(6);
  check_contains(failure(), "threw std::range_error");
}

BOOST_FIXTURE_TEST_CASE(random_distributions_give_the_hosts_numbers, language_fixture) {
  check_as_on_host([](int i) {
    std::minstd_rand engine(i + 1);
    const float uniform = std::uniform_real_distribution<float>(0, 1024)(engine);
    return static_cast<int>(uniform + 1000 * std::normal_distribution<double>()(engine));
  });
}

BOOST_FIXTURE_TEST_CASE(the_c_librarys_pure_functions_work, language_fixture) {
  check_as_on_host([](int i) {
    char text[32] = " -12";
    const char letter[] = {static_cast<char>('0' + i), 0};
    std::strncat(std::strncat(text, letter, 1), "x,Ay", 8);
    const char* found = std::strchr(text, 'A');
    const std::div_t parts = std::div(-i, 7);
    return std::atoi(text) + 1000 * static_cast<int>(found - text) + std::toupper(letter[0]) +
           static_cast<int>(std::strstr(text, "x,") - text + std::strcspn(text, "y;")) +
           (std::ispunct(letter[0]) != 0 ? 50 : 0) + parts.quot * parts.rem;
  });
}

BOOST_FIXTURE_TEST_CASE(sse_intrinsics_keep_the_processors_results, language_fixture) {
  check_as_on_host([](int i) {
    const auto x = static_cast<float>(i);
    __m128 values = _mm_set_ps(x + 0.5F, -x * 1e8F, i % 4 == 0 ? NAN : x, -2.5F);
    asm("" : "+x"(values));
    __m128 least = values;
    asm("minps %1, %0" : "+x"(least) : "x"(_mm_set_ps(9.0F, NAN, 3.0F, -x)));
    const __m128i larger = _mm_cvtps_epi32(_mm_max_ps(values, _mm_set1_ps(-2.0F)));
    const __m128i shifted = _mm_srai_epi32(_mm_cvttps_epi32(values), i);
    std::array<unsigned, 4> lanes{};
    const __m128i sum =
        _mm_xor_si128(shifted, _mm_slli_epi32(larger, i % 40)) ^ _mm_cvtps_epi32(least);
    std::memcpy(lanes.data(), &sum, sizeof sum);
    return static_cast<int>(lanes[0] + 3 * lanes[1] + 5 * lanes[2] + 7 * lanes[3]) ^
           _mm_movemask_ps(_mm_min_ss(values, _mm_set1_ps(-x)));
  });
}
