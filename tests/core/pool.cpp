// Which freed blocks a pool keeps, and when it gives them back.
#include "memory/pool.hpp"
#include "memory/host_memory.hpp"

#include <boost/test/unit_test.hpp>

using namespace kiln::runtime;

namespace {

constexpr std::size_t unit = 4096;

/// A driver with 16 units of memory, and a pool that keeps 8.
struct small_driver {
  struct counted_block final : allocation {
    counted_block(std::unique_ptr<allocation> block, std::size_t size, std::size_t& total)
        : allocation(block->data), memory(std::move(block)), bytes(size), in_use(total += size) {}
    ~counted_block() override { in_use -= bytes; }

    std::unique_ptr<allocation> memory;
    std::size_t bytes;
    std::size_t& in_use;
  };

  std::size_t in_use = 0;
  int calls = 0;
  memory_pool pool{[this](std::size_t bytes, std::size_t alignment) {
                     ++calls;
                     return in_use + bytes > 16 * unit
                                ? nullptr
                                : std::make_unique<counted_block>(
                                      allocate_host_memory(bytes, alignment), bytes, in_use);
                   },
                   8 * unit};
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(pools, small_driver)

BOOST_AUTO_TEST_CASE(a_freed_block_serves_a_similar_size) {
  const void* const first = pool.allocate(4 * unit, 8)->data;
  const auto again = pool.allocate(4 * unit - 100, 8);
  BOOST_TEST(static_cast<const void*>(again->data) == first);
  BOOST_TEST(calls == 1);
  BOOST_TEST(static_cast<const void*>(pool.allocate(4 * unit, 8)->data) != first);
}

BOOST_AUTO_TEST_CASE(a_kept_block_is_not_used_below_its_alignment) {
  constexpr std::size_t alignment = std::size_t{1} << 20;
  pool.allocate(unit, 8).reset();
  BOOST_TEST(reinterpret_cast<std::uintptr_t>(pool.allocate(unit, alignment)->data) % alignment ==
             0U);
}

BOOST_AUTO_TEST_CASE(the_oldest_blocks_go_past_the_limit) {
  for (const std::size_t units : {4, 3, 2}) {
    pool.allocate(units * unit, 8).reset();
  }
  BOOST_TEST(in_use == 5 * unit);
  pool.allocate(9 * unit, 8).reset();
  BOOST_TEST(in_use == 5 * unit);
}

BOOST_AUTO_TEST_CASE(kept_blocks_go_when_the_driver_has_no_more) {
  pool.allocate(8 * unit, 8).reset();
  const auto large = pool.allocate(12 * unit, 8);
  BOOST_TEST(in_use == 12 * unit);
  BOOST_TEST(!pool.allocate(8 * unit, 8));
  BOOST_TEST(!pool.allocate(SIZE_MAX, 8));
}

BOOST_AUTO_TEST_SUITE_END()
