// When automatic specialisation asks for a variant, and when it holds back.
#include "program/observer.hpp"

#include <boost/test/unit_test.hpp>

namespace {

using namespace kiln;
using program::observer;
using program::parameter_source;

struct observer_fixture {
  std::optional<program::argument_values> launch(std::uint64_t nanoseconds_later) {
    now += nanoseconds_later;
    return watcher.note_launch(reinterpret_cast<const std::byte*>(closure.data()), now);
  }

  /// The offsets of the arguments in each variant that `count` slow launches ask for.
  std::vector<std::vector<std::uint32_t>> run(int count, const auto& before_each) {
    std::vector<std::vector<std::uint32_t>> variants;
    for (int index = 0; index < count; ++index) {
      before_each(index);
      if (const auto steady = launch(observer::hot_nanoseconds)) {
        variants.emplace_back();
        for (const program::known_bytes& value : steady->values) {
          variants.back().push_back(value.offset);
        }
      }
    }
    return variants;
  }

  std::array<std::uint64_t, 6> closure{}; ///< A pointer, then five integers.
  observer watcher{{.closure_size = 48, .captures = {{format::capture_role::pointer, 0, 8}}},
                   {{parameter_source::closure, 0, 8},
                    {parameter_source::closure, 8, 8},
                    {parameter_source::closure, 16, 8},
                    {parameter_source::closure, 24, 8},
                    {parameter_source::closure, 32, 8},
                    {parameter_source::closure, 40, 8},
                    {parameter_source::launch_block, 0, 8}}};
  std::uint64_t now = 0;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(the_observer, observer_fixture)

BOOST_AUTO_TEST_CASE(waits_until_a_kernel_is_hot) {
  for (int count = 0; count < 1000; ++count) {
    BOOST_REQUIRE(!launch(1));
  }
  const auto steady = launch(observer::hot_nanoseconds);
  BOOST_REQUIRE(steady);
  BOOST_TEST(steady->match(reinterpret_cast<const std::byte*>(closure.data())));
  closure[3] = 1;
  BOOST_TEST(!steady->match(reinterpret_cast<const std::byte*>(closure.data())));
}

BOOST_AUTO_TEST_CASE(on_a_gpu_counts_launches_and_asks_for_more_each_time) {
  watcher = {{.closure_size = 48},
             {{parameter_source::closure, 8, 8}, {parameter_source::closure, 16, 8}},
             true};
  const auto launches_until_hot = [&] {
    std::uint32_t count = 1;
    while (!launch(1)) {
      ++count;
    }
    return count;
  };
  BOOST_TEST(launches_until_hot() == observer::hot_gpu_launches);
  closure[1] = 1;
  BOOST_TEST(launches_until_hot() == observer::hot_gpu_launches * observer::hot_gpu_launches);
}

BOOST_AUTO_TEST_CASE(folds_neither_pointers_nor_a_counter) {
  const auto variants = run(100, [&](int step) { closure[2] = step; });
  BOOST_REQUIRE(variants.size() == 1U);
  BOOST_TEST(variants[0] == (std::vector<std::uint32_t>{8, 24, 32, 40}));
}

BOOST_AUTO_TEST_CASE(stops_at_its_cap_when_arguments_change_one_after_another) {
  const auto variants = run(50, [&](int step) { closure[step / 10] = 1; });
  BOOST_TEST(variants.size() == observer::max_variants);
  BOOST_TEST(!watcher.is_watching());
}

BOOST_AUTO_TEST_SUITE_END()
