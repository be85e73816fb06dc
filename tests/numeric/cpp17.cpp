// What the headers provide themselves under C++17, where the standard library does not.
#include <sycl/numeric/bit_cast.hpp>
#include <sycl/numeric/span.hpp>

#include <boost/test/unit_test.hpp>

#include <vector>

static_assert(sycl::bit_cast<unsigned>(1.0F) == 0x3f800000);
static_assert(sizeof(sycl::span<int, 3>) == sizeof(int*));
static_assert(std::is_convertible_v<sycl::span<int, 3>, sycl::span<const int>>);
static_assert(!std::is_convertible_v<sycl::span<int>, sycl::span<int, 3>>);
static_assert(!std::is_constructible_v<sycl::span<int, 2>, int (&)[3]>);
static_assert(!std::is_constructible_v<sycl::span<int>, std::vector<int>>);
static_assert(!std::is_constructible_v<sycl::span<int>, const std::vector<int>&>);

BOOST_AUTO_TEST_CASE(a_span_views_arrays_and_containers) {
  int array[] = {1, 2, 3, 4};
  const sycl::span fixed{array};
  static_assert(decltype(fixed.subspan<1>())::extent == 3);
  BOOST_TEST(fixed.subspan<1>().first<2>().back() == 3);
  BOOST_TEST(sycl::as_bytes(fixed.last<1>()).size() == sizeof(int));

  std::vector<int> vector{5, 6, 7};
  const sycl::span dynamic{vector};
  dynamic.subspan(1, 1)[0] = 0;
  BOOST_TEST((std::vector<int>(dynamic.rbegin(), dynamic.rend()) == std::vector<int>{7, 0, 5}));
  BOOST_TEST(sycl::span(array + 1, array + 3).size() == 2);
  BOOST_TEST(sycl::span<int>(array, 0).empty());
}
