// Loops that test a moving index against a bound, near every place where a result can change.
#include <boost/test/unit_test.hpp>
#include <sycl/sycl.hpp>

#include <numeric>

namespace {

constexpr int items = 64;
constexpr int trips = 90;

/// Each test guards a load, so that it stays a branch.
template <typename T, int Stride, int Step>
unsigned walk(const unsigned* table, int item, T start, T bound, int count) {
  using wrapping = std::make_unsigned_t<T>;
  wrapping moving = static_cast<wrapping>(start) + static_cast<wrapping>(item) * Stride;
  unsigned sum = 0;
  for (int turn = 0; turn < count; ++turn, moving += Step) {
    const auto index = static_cast<T>(moving);
    const unsigned* row = table + item + turn;
    sum = sum * 3 + (index < bound ? row[0] : 1);
    sum ^= static_cast<T>(moving + 5) >= bound ? row[1] : 2;
    sum += bound < static_cast<T>(moving * 2) ? row[2] : 3;
    sum ^= static_cast<T>(40 - moving) <= bound && turn != 7 ? row[3] : 4;
    sum += index != bound ? row[4] : 5;
  }
  return sum;
}

template <typename T, int Stride, int Step>
void check_walks() {
  std::vector<unsigned> table(items + trips + 4);
  std::iota(table.begin(), table.end(), 100);
  constexpr T least = std::numeric_limits<T>::min();
  constexpr T most = std::numeric_limits<T>::max();
  const T places[] = {0, 1, 70, 200, T(-1), T(-100), least, least + 90, most, most - 90, most / 2};
  sycl::queue queue;
  for (const T start : places) {
    for (const T bound : places) {
      std::vector<unsigned> found(items);
      queue
          .parallel_for(items,
                        [=, from = table.data(), to = found.data(), count = trips](sycl::id<1> i) {
                          to[i] = walk<T, Stride, Step>(from, i, start, bound, count);
                        })
          .wait();
      int item = 0;
      const auto is_right = [&](unsigned sum) {
        return sum == walk<T, Stride, Step>(table.data(), item++, start, bound, trips);
      };
      BOOST_TEST(std::ranges::all_of(found, is_right), "from " << start << ", bound " << bound);
    }
  }
}

using index_types = std::tuple<int, unsigned, long, std::size_t>;

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(a_rising_index_passes_its_bound_and_wraps_round, T, index_types) {
  check_walks<T, 1, 1>();
  check_walks<T, -2, 7>();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_falling_index_passes_its_bound_and_wraps_round, T, index_types) {
  check_walks<T, -1, -1>();
  check_walks<T, 1, -64>();
}
