// DPC++'s extensions for groups, pointers and queues.
#include "work/device_array.hpp"

namespace oneapi = sycl::ext::oneapi;
namespace experimental = oneapi::experimental;

namespace {

struct alignas(64) counter {
  int value = 40;
};

} // namespace

BOOST_AUTO_TEST_CASE(each_local_object_lies_apart_from_accessors_and_group_algorithms) {
  const kernel_checks checks;
  test_queue().submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> other(32, group);
    group.parallel_for(sycl::nd_range<1>(128, 32), [=, check = checks.get()](auto item) {
      const auto whole = item.get_group();
      const int own = static_cast<int>(item.get_local_id(0));
      const int base = 100 * static_cast<int>(item.get_group(0));
      auto& first = *oneapi::group_local_memory_for_overwrite<int[32]>(whole);
      auto& second = *oneapi::group_local_memory_for_overwrite<int[32]>(whole);
      auto& zeros = *oneapi::group_local_memory<char[33]>(whole);
      counter* made = oneapi::group_local_memory_for_overwrite<counter>(whole);
      counter* given = oneapi::group_local_memory<counter>(whole, base);
      first[own] = base + own;
      second[own] = -own;
      other[own] = 2 * own;
      check(sycl::reduce_over_group(whole, own, sycl::plus<>()) == 496);
      check(first[31 - own] == base + 31 - own && second[31 - own] == own - 31);
      check(other[31 - own] == 62 - 2 * own && zeros[own] == 0);
      check(made->value == 40 && given->value == base);
      check(reinterpret_cast<std::uintptr_t>(made) % 64 == 0);
    });
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(a_local_object_counts_against_the_devices_local_memory) {
  BOOST_TEST(throws_code(sycl::errc::memory_allocation, [] {
    const device_array<char> out(1);
    test_queue().parallel_for(sycl::nd_range<1>(2, 2), [out = out.get()](sycl::nd_item<1> item) {
      auto& huge = *oneapi::group_local_memory_for_overwrite<char[1 << 30]>(item.get_group());
      huge[item.get_local_id(0)] = 1;
      sycl::group_barrier(item.get_group());
      *out = huge[static_cast<unsigned char>(*out)];
    });
  }));
}

BOOST_AUTO_TEST_CASE(work_group_memory_stands_for_its_object) {
  const kernel_checks checks;
  test_queue().submit([&](sycl::handler& group) {
    const experimental::work_group_memory<int> single(group);
    const experimental::work_group_memory<int[8]> bounded(group);
    experimental::work_group_memory<double[][3]> rows(experimental::indeterminate);
    rows = {8, group};
    group.parallel_for(sycl::nd_range<1>(24, 8), [=, check = checks.get()](auto item) {
      const int own = static_cast<int>(item.get_local_id(0));
      const int base = static_cast<int>(item.get_group(0));
      if (own == 0) {
        single = base;
        single += 7;
      }
      bounded[own] = base - own;
      rows[own][2] = own;
      sycl::group_barrier(item.get_group());
      check(single == base + 7 && *&single == base + 7 && bounded[7 - own] == base - 7 + own);
      check(rows.get_multi_ptr()[3 * (7 - own) + 2] == 7 - own);
    });
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(a_sub_group_keeps_its_older_members) {
  const kernel_checks checks;
  const device_array<int> cells(128);
  test_queue().parallel_for(
      sycl::nd_range<1>(64, 64), [check = checks.get(), all = cells.get()](sycl::nd_item<1> item) {
        const sycl::sub_group lanes = item.get_sub_group();
        const int size = static_cast<int>(lanes.get_local_linear_range());
        const int own = static_cast<int>(lanes.get_local_linear_id());
        const int above = lanes.shuffle_down(own, 1);
        const int below = lanes.shuffle_up(own, 1);
        check((own == size - 1 || above == own + 1) && (own == 0 || below == own - 1));
        check(lanes.shuffle(own, size - 1) == size - 1);
        check(lanes.shuffle_xor(own, size - 1) == size - 1 - own);

        int* rows = all + 2 * (item.get_local_id(0) - own);
        lanes.store(rows, own);
        lanes.barrier();
        check(rows[size - 1] == size - 1 && lanes.load(rows) == own);
        lanes.barrier();
        lanes.store<2>(sycl::global_ptr<int>(rows), sycl::int2(own + 1, -own));
        lanes.barrier();
        const sycl::int2 column = lanes.load<2>(sycl::global_ptr<const int>(rows));
        check(rows[2 * size - 1] == 1 - size && column.x() == own + 1 && column.y() == -own);
      });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(a_spirv_shuffle_needs_only_the_work_items_that_reach_it) {
  const kernel_checks checks;
  test_queue().parallel_for(sycl::nd_range<1>(64, 64), [check = checks.get()](auto item) {
    constexpr auto scope = __spv::Scope::Subgroup;
    const sycl::sub_group lanes = item.get_sub_group();
    const unsigned own = lanes.get_local_linear_id();
    const unsigned members = std::min(lanes.get_local_linear_range(), 4U);
    if (own < members) {
      const double value = own + 0.5;
      const double first = __spirv_GroupNonUniformShuffle(scope, value, 0);
      const double below = __spirv_GroupNonUniformShuffleUp(scope, value, 1);
      const double above = __spirv_GroupNonUniformShuffleDown(scope, value, 1);
      const unsigned across = __spirv_GroupNonUniformShuffleXor(scope, own, members - 1);
      check(first == 0.5 && across == members - 1 - own);
      check((own == 0 || below == value - 1) && (own == members - 1 || above == value + 1));
    }
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(the_further_native_functions_take_halves_and_vectors) {
  const kernel_checks checks;
  const device_array<float> given(1, 0.5F);
  test_queue().single_task([check = checks.get(), x = given.get()] {
    check(sycl::fabs(experimental::native::tanh(sycl::float2(*x)).y() - 0.46212F) < 1e-3F);
    check(sycl::fabs(experimental::native::exp2(*x) - 1.41421F) < 1e-3F);
    static_assert(std::is_same_v<decltype(experimental::native::exp2(sycl::half())), sycl::half>);
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(a_device_is_not_its_own_peer) {
  const sycl::device own = test_queue().get_device();
  BOOST_TEST(!own.ext_oneapi_can_access_peer(own));
  BOOST_TEST(throws_code(sycl::errc::feature_not_supported,
                         [&] { own.ext_oneapi_enable_peer_access(own); }));
}

BOOST_AUTO_TEST_CASE(a_ballot_has_a_bit_for_each_work_item) {
  const kernel_checks checks;
  test_queue().parallel_for(sycl::nd_range<1>(64, 64), [check = checks.get()](auto item) {
    const sycl::sub_group lanes = item.get_sub_group();
    const std::uint32_t size = lanes.get_local_linear_range();
    const std::uint32_t own = lanes.get_local_linear_id();
    oneapi::sub_group_mask even = oneapi::group_ballot(lanes, own % 2 == 0);
    const oneapi::sub_group_mask all = oneapi::group_ballot(lanes);
    check(even.size() == size && even.count() == (size + 1) / 2 && even[own] == (own % 2 == 0));
    check(all.all() && (~all).none() && (~all).find_low() == size && all.find_high() == size - 1);
    check((even | even << 1) == all && (even & ~even).none() && (all >> size).none());
    check(oneapi::sub_group_mask() == ~all && oneapi::sub_group_mask(~0ULL) == all);
    check(oneapi::sub_group_mask(sycl::marray<std::uint8_t, 9>(0x55)) == even);

    std::uint8_t low = 0;
    even.extract_bits(low);
    check(low == (0x55U & ((std::uint64_t{1} << size) - 1)));
    even.insert_bits(sycl::marray<std::int16_t, 2>(-1));
    check(even.count() == sycl::min(size, 32U));
    even.reset_low();
    check(!even.test(0));
    even[0].flip();
    check(even.find_low() == 0);
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(a_group_loads_and_stores_blocks_and_stripes) {
  std::vector<int> values(24);
  std::iota(values.begin(), values.end(), 0);
  const device_array<int> in(values);
  const device_array<int> out(32);
  test_queue().parallel_for(sycl::nd_range<1>(8, 8), [in = in.get(), out = out.get()](auto item) {
    int own[3];
    experimental::group_load(item.get_group(), in, sycl::span(own));
    experimental::group_store(item.get_group(), sycl::int3(own[0], own[1], own[2]), out,
                              experimental::properties{experimental::contiguous_memory,
                                                       experimental::data_placement_striped});
    experimental::group_load(item.get_group(), in + 8, own[0]);
    experimental::group_store(item.get_group(), own[0], out + 24);
  });
  const std::vector<int> got = out.read();
  for (int i = 0; i < 32; ++i) {
    BOOST_TEST(got[i] == (i < 24 ? i % 8 * 3 + i / 8 : i - 16));
  }
}

BOOST_AUTO_TEST_CASE(pointers_to_device_memory_convert_to_global_ones) {
  const device_array<int> cells(2, 3);
  sycl::buffer<int> buffer(1);
  test_queue().submit([&](sycl::handler& group) {
    const sycl::accessor elements(buffer, group);
    group.single_task([=, pointer = sycl::ext::intel::device_ptr<int>(cells.get())] {
      *sycl::ext::intel::raw_device_ptr<int>(elements) = experimental::cuda::ldg(pointer.get());
      static_cast<sycl::global_ptr<int>>(pointer)[1] = elements[0] + 1;
    });
  });
  BOOST_TEST(cells.read()[1] == 4);
}

BOOST_AUTO_TEST_CASE(a_queue_reports_its_hints) {
  const sycl::queue queue({oneapi::property::queue::priority_high(),
                           sycl::ext::intel::property::queue::immediate_command_list()});
  BOOST_TEST(queue.has_property<oneapi::property::queue::priority_high>());
  BOOST_TEST(!queue.has_property<oneapi::property::queue::priority_low>());
  BOOST_TEST(!queue.is_in_order());
}

BOOST_AUTO_TEST_CASE(intels_queries_need_an_aspect_that_no_device_has) {
  const sycl::device device = test_queue().get_device();
  BOOST_TEST(!device.has(sycl::aspect::ext_intel_free_memory));
  BOOST_TEST(throws_code(sycl::errc::feature_not_supported,
                         [&] { device.get_info<sycl::ext::intel::info::device::free_memory>(); }));
}

BOOST_AUTO_TEST_CASE(a_back_end_prints_as_its_name) {
  std::ostringstream text;
  text << sycl::backend::opencl << ' ' << sycl::backend::ext_oneapi_level_zero;
  BOOST_TEST(text.str() == "opencl ext_oneapi_level_zero");
}

BOOST_AUTO_TEST_CASE(an_attribute_binds_under_intels_name_too) {
  const auto kernel = [](sycl::nd_item<1>)
                          [[intel::kernel_args_restrict, intel::reqd_sub_group_size(3)]] {};
  BOOST_TEST(throws_code(sycl::errc::kernel_not_supported,
                         [&] { test_queue().parallel_for(sycl::nd_range<1>(3, 3), kernel); }));
}
