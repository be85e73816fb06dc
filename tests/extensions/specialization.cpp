// Values that become constants, at the user's wish or on the runtime's own.
#include "device_fixture.hpp"

#include <cstring>
#include <thread>

SYCL_EXTERNAL int defined_nowhere();

namespace {

/// Counts the variants that are loaded, from the JIT or from the disk.
std::uint64_t variants_loaded() {
  const kiln::jit_statistics counted = kiln::statistics();
  return counted.kernels_compiled + counted.disk_hits;
}

struct padded {
  char flag;
  int value;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(specialization, device_fixture)

BOOST_AUTO_TEST_CASE(each_value_gets_one_variant) {
  const auto launch = [&](kiln::specialized<int> factor) {
    queue.single_task([factor, out = cells] { *out = factor * 2; });
    return cell();
  };
  const auto before = variants_loaded();
  for (const int factor : {1, 2, 1, 2, 3}) {
    BOOST_TEST(launch(factor) == factor * 2);
  }
  BOOST_TEST(variants_loaded() == before + 3);
}

// The kernel builds only if the call is folded away.
BOOST_AUTO_TEST_CASE(a_value_is_a_constant_at_any_depth) {
  struct options {
    int plain;
    kiln::specialized<std::array<bool, 3>> flags[2];
  };
  const options chosen{5, {{}, {{false, false, false}}}};
  const auto inner = [chosen] {
    for (const bool flag : chosen.flags[1].get()) {
      if (flag) {
        return defined_nowhere();
      }
    }
    return chosen.plain;
  };
  queue.single_task([inner, out = cells] { *out = inner(); });
  BOOST_TEST(cell() == 5);
}

BOOST_AUTO_TEST_CASE(an_array_may_be_indexed_at_run_time) {
  const int squares[] = {0, 1, 4, 9};
  const kiln::specialized<int[4]> table(squares);
  queue.parallel_for(size, [table, out = cells](sycl::id<1> i) { out[i] = table.get()[i % 4]; });
  BOOST_TEST(cell(7) == 9);
}

BOOST_AUTO_TEST_CASE(padding_makes_no_variant) {
  const auto before = variants_loaded();
  for (const int noise : {0x00, 0x55}) {
    padded raw{};
    std::memset(&raw, noise, sizeof raw);
    raw.flag = 1;
    raw.value = 7;
    queue.single_task(
        [fixed = kiln::specialized(raw), out = cells] { *out = fixed->value + fixed->flag; });
    BOOST_TEST(cell() == 8);
  }
  BOOST_TEST(variants_loaded() == before + 1);
}

BOOST_AUTO_TEST_CASE(pointers_that_come_to_overlap_get_code_that_allows_it) {
  int* other = sycl::malloc_device<int>(1, queue);
  for (int* second : {other, cells}) {
    queue.single_task([first = cells, second] {
      *first = 1;
      *second = 2;
      first[1] = *first;
    });
    BOOST_TEST(cell(1) == (second == cells ? 2 : 1));
  }
  sycl::free(other, queue);
}

BOOST_AUTO_TEST_CASE(a_hot_kernel_gets_a_variant_with_the_same_results) {
  const auto launch = [&](float a, int steps) {
    queue.single_task([=, out = cells] {
      float x = 0.3F;
      for (int step = 0; step < steps; ++step) {
        x = a * a + sycl::pown(x, steps) * 0.1F - sycl::exp(a);
      }
      *out = sycl::bit_cast<int>(x);
    });
    return cell();
  };
  const float a = 1 + static_cast<float>(fresh_number() % 1'000'000) * 1e-7F;
  const int generic = launch(a, 3);
  const auto before = variants_loaded();
  for (int tries = 0; variants_loaded() == before && tries < 3000; ++tries) {
    BOOST_REQUIRE(launch(a, 3) == generic);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  BOOST_TEST(variants_loaded() == before + 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  BOOST_TEST(launch(a, 3) == generic);
  BOOST_TEST(launch(a, 0) == sycl::bit_cast<int>(0.3F));
}

BOOST_AUTO_TEST_CASE(many_group_sizes_make_few_variants) {
  const auto before = variants_loaded();
  for (std::size_t local = 1; local <= 15; ++local) {
    queue.parallel_for(sycl::nd_range<1>(local, local), [out = cells](sycl::nd_item<1> item) {
      out[item.get_local_id(0)] = static_cast<int>(item.get_local_range(0));
    });
    BOOST_TEST(cell(local - 1) == static_cast<int>(local));
  }
  BOOST_TEST(variants_loaded() <= before + 13);
}

BOOST_AUTO_TEST_SUITE_END()
