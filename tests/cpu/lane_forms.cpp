// The vector forms that replace an instruction give what the instruction gives, at its edges too.
#include <boost/test/unit_test.hpp>
#include <sycl/sycl.hpp>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace {

/// Compares the bits of what a kernel and the host make of each input.
template <typename Input, typename Function>
void check_same(const std::vector<Input>& inputs, Function function) {
  using result = decltype(function(inputs[0]));
  std::vector<result> results(inputs.size());
  sycl::queue()
      .parallel_for(inputs.size(), [in = inputs.data(), out = results.data(),
                                    function](sycl::id<1> i) { out[i] = function(in[i]); })
      .wait();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    using bytes = std::array<unsigned char, sizeof(result)>;
    BOOST_REQUIRE_MESSAGE(std::bit_cast<bytes>(results[i]) ==
                              std::bit_cast<bytes>(function(inputs[i])),
                          "input " << i << " gives another result");
  }
}

/// Numbers of every length, with those next to a tie in a float or a double. They are in order of
/// length, so that some bundles have only short ones.
std::vector<std::uint64_t> long_integers() {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> numbers{0};
  for (int top = 0; top < 64; ++top) {
    const std::uint64_t power = std::uint64_t{1} << top;
    for (const std::uint64_t tie :
         {std::uint64_t{0}, power >> 24, 3 * (power >> 24), power >> 53}) {
      numbers.insert(numbers.end(), {power + tie - 1, power + tie, power + tie + 1});
    }
    for (int count = 0; count < 20; ++count) {
      numbers.push_back(power | (random() & (power - 1)));
    }
  }
  return numbers;
}

template <typename T>
std::vector<T> one_of_each_class() {
  using limits = std::numeric_limits<T>;
  std::vector<T> numbers;
  for (const T size :
       {T{0}, limits::denorm_min(), limits::min() - limits::denorm_min(), limits::min(), T{1},
        limits::max(), limits::infinity(), limits::quiet_NaN()}) {
    numbers.insert(numbers.end(), {size, -size, size, -size});
  }
  return numbers;
}

/// The bits of `Choice` stand for NaN, the three negative classes, zero and the three positive
/// ones.
template <unsigned Choice>
bool is_in_classes(auto number) {
  constexpr unsigned nan = (Choice & 1) * 3;
  constexpr unsigned zero = (Choice >> 4 & 1) * 0x60;
  return __builtin_isfpclass(number, nan | (Choice & 0xe) << 1 | zero | (Choice & 0xe0) << 2);
}

} // namespace

BOOST_AUTO_TEST_CASE(long_integers_round_once) {
  check_same(long_integers(), [](std::uint64_t number) {
    const auto negative = static_cast<std::int64_t>(-number);
    return std::array<double, 6>{
        static_cast<float>(number),         static_cast<double>(number),
        static_cast<float>(negative),       static_cast<double>(negative),
        static_cast<float>(negative >> 40), static_cast<double>(number >> 1)};
  });
}

BOOST_AUTO_TEST_CASE(reals_become_long_integers) {
  std::vector<double> reals;
  for (const std::uint64_t number : long_integers()) {
    reals.push_back(static_cast<double>(number) * 0.4375);
  }
  check_same(reals, [](double real) {
    return std::array{static_cast<std::int64_t>(real), static_cast<std::int64_t>(-real),
                      static_cast<std::int64_t>(static_cast<float>(-real)),
                      static_cast<std::int64_t>(static_cast<std::uint64_t>(2 * real))};
  });
}

BOOST_AUTO_TEST_CASE(long_integers_divide_exactly) {
  const std::vector numbers = long_integers();
  std::vector<std::array<std::uint64_t, 2>> pairs;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::uint64_t divisor = numbers[i * 7 % (i + 1)];
    const std::uint64_t multiple = divisor == 0 ? 0 : numbers[i] / divisor * divisor;
    pairs.insert(pairs.end(), {{numbers[i], divisor},
                               {multiple, divisor},
                               {multiple - multiple % 2, 3},
                               {multiple == 0 ? 0 : multiple - 1, divisor}});
  }
  check_same(pairs, [](const auto& pair) { return pair[1] == 0 ? 0 : pair[0] / pair[1]; });
  check_same(pairs, [](const auto& pair) { return pair[1] == 0 ? 0 : pair[0] % pair[1]; });
  check_same(pairs, [](const auto& pair) {
    const auto dividend = static_cast<std::int64_t>(pair[0]);
    const auto divisor = static_cast<std::int64_t>(pair[1]);
    return divisor == 0 || divisor == -1 ? 0 : (dividend / divisor) ^ (dividend % divisor);
  });
}

BOOST_AUTO_TEST_CASE(every_set_of_classes_is_told_apart) {
  const auto test_all = [](auto number) {
    std::array<std::uint64_t, 4> found{};
    [&]<unsigned... Choice>(std::integer_sequence<unsigned, Choice...>) {
      ((found[Choice / 64] |= std::uint64_t{is_in_classes<Choice>(number)} << Choice % 64), ...);
    }(std::make_integer_sequence<unsigned, 256>());
    return found;
  };
  check_same(one_of_each_class<float>(), test_all);
  check_same(one_of_each_class<double>(), test_all);
}

BOOST_AUTO_TEST_CASE(halves_round_as_on_the_host) {
  std::vector<double> reals;
  for (unsigned bits = 0; bits < 0x7c00; bits += 7) {
    const double low = std::bit_cast<sycl::half>(static_cast<std::uint16_t>(bits));
    const double tie = (low + std::bit_cast<sycl::half>(static_cast<std::uint16_t>(bits + 1))) / 2;
    reals.insert(reals.end(), {std::nextafter(tie, 0), tie, -std::nextafter(tie, 1e9)});
  }
  check_same(reals, [](double real) {
    const sycl::half x = real;
    const sycl::half whole = static_cast<std::int64_t>(real * real * real);
    return std::array<sycl::half, 4>{x, whole, x > sycl::half(2) ? x / sycl::half(3) : -x,
                                     sycl::fmax(x, sycl::half(0.5))};
  });
}

BOOST_AUTO_TEST_CASE(members_that_are_computed_alike_keep_their_places) {
  std::vector<sycl::float4> points;
  std::vector<sycl::half2> pairs;
  for (int i = 0; i < 1000; ++i) {
    points.emplace_back(i, -i, i % 7, 3);
    pairs.emplace_back(i % 50, -i % 13);
  }
  const float scale = points[3].x();
  check_same(points,
             [=](sycl::float4 p) { return sycl::fabs(p * sycl::float4(1, scale, 3, 4) + p); });
  check_same(points, [](sycl::float4 p) { return p / (p.w() + p.z()); });
  check_same(points, [](sycl::float4 p) { return p * sycl::float4(p.w(), p.z(), p.y(), p.x()); });
  check_same(points, [](sycl::float4 p) { return p.convert<short>(); });
  check_same(pairs, [](sycl::half2 p) { return p * p + p; });
}

BOOST_AUTO_TEST_CASE(coordinates_of_a_flat_id_find_their_elements_at_any_stride) {
  std::vector<int> ids(4000);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<int> results(1000);
  for (const auto [width, stride] : {std::pair{64, 1}, {50, 1}, {3, 1}, {64, 2}, {64, 0}}) {
    const auto sum = [width, stride, in = ids.data()](int id) {
      int total = 0;
      for (int tap = -stride; tap < 3; ++tap) {
        const int column = id % width * stride + tap;
        total += column >= 0 && column < width
                     ? in[id / width * width + column] * in[id / width + tap + 2]
                     : 1;
      }
      return total;
    };
    sycl::queue()
        .parallel_for(results.size(),
                      [sum, out = results.data()](sycl::id<1> i) { out[i] = sum(i); })
        .wait();
    for (int id = 0; id < std::ssize(results); ++id) {
      BOOST_REQUIRE(results[id] == sum(id));
    }
  }
}

BOOST_AUTO_TEST_CASE(rows_that_run_across_groups_visit_each_item_once) {
  for (const sycl::range<3> local : {sycl::range<3>(1, 16, 16), {2, 3, 8}, {4, 4, 5}}) {
    const sycl::range<3> global = local * sycl::range<3>(2, 3, 11);
    std::vector<std::size_t> cells(global.size(), 1);
    sycl::queue()
        .parallel_for(sycl::nd_range<3>(global, local),
                      [out = cells.data()](sycl::nd_item<3> item) {
                        out[item.get_global_linear_id()] +=
                            1000 * item.get_group(2) + item.get_local_linear_id();
                      })
        .wait();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t x = i % global[2];
      const std::size_t y = i / global[2] % local[1];
      const std::size_t z = i / global[2] / global[1] % local[0];
      BOOST_REQUIRE(cells[i] ==
                    1 + 1000 * (x / local[2]) + (z * local[1] + y) * local[2] + x % local[2]);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_loop_with_an_aligned_end_may_test_its_counter) {
  std::vector<unsigned> terms(8192);
  std::iota(terms.begin(), terms.end(), 0);
  std::vector<unsigned> results(256);
  for (const std::size_t bound : {37, 300, 700}) {
    const auto sum = [bound, in = terms.data()](std::size_t id) {
      unsigned total = 0;
      for (std::size_t i = id; i < 8192; i += 256) {
        if (i < bound) {
          total = total * 3 + in[i];
        }
      }
      return total;
    };
    sycl::queue()
        .parallel_for(results.size(),
                      [sum, out = results.data()](sycl::id<1> i) { out[i] = sum(i); })
        .wait();
    for (std::size_t id = 0; id < results.size(); ++id) {
      BOOST_REQUIRE(results[id] == sum(id));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_sine_is_right_whether_or_not_its_angle_has_a_small_bound) {
  const auto angles = [](int i) {
    const auto step = static_cast<float>(i & 255);
    return std::array{step * 100, step * -100 - 7, step * 1e4F, step / 1e-20F, step * -1e36F};
  };
  std::vector<std::array<float, 5>> sines(256);
  sycl::queue()
      .parallel_for(sines.size(),
                    [angles, out = sines.data()](sycl::id<1> i) {
                      const auto [a, b, c, d, e] = angles(static_cast<int>(i));
                      out[i] = {std::sin(a), std::sin(b), std::sin(c), std::sin(d), std::sin(e)};
                    })
      .wait();
  for (int i = 0; i < std::ssize(sines); ++i) {
    for (std::size_t kind = 0; kind < sines[i].size(); ++kind) {
      BOOST_REQUIRE(std::abs(sines[i][kind] - std::sin(double{angles(i)[kind]})) < 1e-6);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_extension_that_rows_share_is_right_when_the_first_row_is_inactive) {
  constexpr std::size_t rows = 8;
  constexpr std::size_t columns = 256;
  const std::array<int, rows> is_active{0, 1, 0, 1, 0, 0, 0, 1};
  const auto check = [&](auto extend) {
    std::vector<std::int64_t> cells(rows * columns);
    sycl::queue()
        .parallel_for(
            sycl::nd_range<2>({rows, columns}, {8, 8}),
            [extend, is_active = is_active.data(), out = cells.data()](sycl::nd_item<2> item) {
              out[item.get_global_linear_id()] = 1;
              if (is_active[item.get_global_id(0)] != 0) {
                out[item.get_global_linear_id()] = extend(item.get_global_id(1));
              }
            })
        .wait();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      BOOST_REQUIRE(cells[i] == (is_active[i / columns] != 0 ? extend(i % columns) : 1));
    }
  };
  check([](std::size_t x) { return std::int64_t{static_cast<std::int32_t>(x + 0x7fffff80)}; });
  check([](std::size_t x) { return std::int64_t{static_cast<std::int16_t>(x + 0x7f80)}; });
  check([](std::size_t x) { return std::int64_t{static_cast<std::uint32_t>(x - 64)}; });
  check([](std::size_t x) { return std::int64_t{static_cast<std::int32_t>(x) + 0x7fffff00}; });
}
