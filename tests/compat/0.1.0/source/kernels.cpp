// Each form of kernel, and each operation that stored device code may ask of a device.
#include "side.hpp"

#include <cassert>
#include <cstdio>
#include <unistd.h>

namespace {

constexpr int table[] = {2, 3, 5, 7};

/// What reaches the standard output until the command group is complete.
template <typename CommandGroup>
std::string output_of(const CommandGroup& command_group) {
  std::FILE* const file = std::tmpfile();
  CHECK(file != nullptr);
  const int original = dup(STDOUT_FILENO);
  dup2(fileno(file), STDOUT_FILENO);
  sycl::queue().submit(command_group).wait_and_throw();
  std::fflush(stdout);
  dup2(original, STDOUT_FILENO);
  close(original);
  std::string text(256, '\0');
  text.resize(pread(fileno(file), text.data(), text.size(), 0));
  std::fclose(file);
  return text;
}

} // namespace

TEST(a_range_with_an_offset_reads_a_constant_table) {
  sycl::queue queue;
  shared_vector<int> out(6, queue);
  queue
      .parallel_for(sycl::range(2, 3), sycl::id(1, 10),
                    [out = out.data()](sycl::item<2> item) {
                      out[item.get_linear_id()] = table[item[0]] * 100 + static_cast<int>(item[1]);
                    })
      .wait();
  CHECK(out == shared_vector<int>({310, 311, 312, 510, 511, 512}, queue));
}

TEST(groups_share_local_memory) {
  sycl::queue queue;
  shared_vector<int> out(32, queue);
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<char> padding(3, group);
    const sycl::local_accessor<double, 2> tile({4, 4}, group);
    group.parallel_for(
        sycl::nd_range<2>({4, 8}, {4, 4}),
        [=, out = out.data()](sycl::nd_item<2> item) [[sycl::reqd_work_group_size(4, 4)]] {
          if (item.get_group().leader()) {
            padding[2] = static_cast<char>(item.get_group_range(1) + item.get_group(1));
          }
          tile[item.get_local_id()] = static_cast<double>(item.get_local_linear_id());
          sycl::group_barrier(item.get_group());
          const auto transposed = tile[item.get_local_id(1)][item.get_local_id(0)];
          out[item.get_global_linear_id()] = 100 * padding[2] + static_cast<int>(transposed);
        });
  });
  queue.wait();
  CHECK(out[1] == 204 && out[8] == 201 && out[31] == 315);
}

TEST(groups_and_sub_groups_run_their_algorithms) {
  sycl::queue queue;
  shared_vector<long> out(std::size_t{64} * 3, queue);
  queue.parallel_for(sycl::nd_range<1>(64, 32), [out = out.data()](sycl::nd_item<1> item) {
    const auto me = static_cast<int>(item.get_local_id(0));
    const sycl::sub_group lanes = item.get_sub_group();
    long* own = out + 3 * item.get_global_id(0);
    own[0] = sycl::reduce_over_group(item.get_group(), me, sycl::plus<>());
    own[1] = sycl::exclusive_scan_over_group(item.get_group(), long{me}, sycl::plus<>());
    sycl::group_barrier(lanes);
    const int first = me - static_cast<int>(lanes.get_local_linear_id());
    own[2] = sycl::group_broadcast(lanes, me) == first &&
             sycl::select_from_group(lanes, long{me} << 32, 0) == long{first} << 32 &&
             sycl::any_of_group(lanes, me == first);
  });
  queue.wait();
  for (long i = 0; i < 64; ++i) {
    CHECK(out[3 * i] == 496 && out[3 * i + 1] == i % 32 * (i % 32 - 1) / 2 && out[3 * i + 2] == 1);
  }
}

TEST(a_hierarchical_kernel_keeps_group_and_private_variables) {
  sycl::queue queue;
  shared_vector<int> out(8, queue);
  queue.submit([&](sycl::handler& group) {
    group.parallel_for_work_group(
        sycl::range(2), sycl::range(4), [out = out.data()](sycl::group<1> work) {
          int shared[4];
          sycl::private_memory<int> own(work);
          work.parallel_for_work_item([&](sycl::h_item<1> item) {
            own(item) = shared[item.get_local_id(0)] = static_cast<int>(item.get_global_id(0));
          });
          work.parallel_for_work_item([&](sycl::h_item<1> item) {
            out[item.get_global_id(0)] = 10 * own(item) + shared[3 - item.get_local_id(0)];
          });
        });
  });
  queue.wait();
  CHECK(out == shared_vector<int>({3, 12, 21, 30, 47, 56, 65, 74}, queue));
}

TEST(atomics_and_fences_count) {
  sycl::queue queue;
  shared_vector<int> out(2, queue);
  queue.parallel_for(100, [out = out.data()](sycl::id<1> i) {
    using atomic = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;
    auto global = sycl::address_space_cast<sycl::access::address_space::global_space,
                                           sycl::access::decorated::no>(out);
    atomic{global[0]} += 2;
    sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::device);
    atomic{out[1]}.fetch_max(static_cast<int>(i));
  });
  queue.wait();
  CHECK(out[0] == 200 && out[1] == 99);
}

TEST(reductions_run_over_ranges_and_groups) {
  sycl::queue queue{sycl::property::queue::in_order()};
  shared_vector<long> sums(3, queue);
  sycl::buffer<int> largest(1);
  // Enough groups for more than one level of partial results, twice on one queue.
  for (int round = 0; round < 2; ++round) {
    queue.submit([&](sycl::handler& group) {
      group.parallel_for(sycl::range(300, 400), sycl::reduction(sums.data(), sycl::plus<>()),
                         sycl::reduction(largest, group, sycl::maximum<>(),
                                         sycl::property::reduction::initialize_to_identity()),
                         [](sycl::item<2> item, auto& sum, auto& most) {
                           sum += static_cast<long>(item[0]);
                           most.combine(static_cast<int>(item[1]));
                         });
    });
  }
  queue.parallel_for(
      sycl::nd_range<1>(8192, 8), sycl::reduction(sycl::span<long, 2>(&sums[1], 2), sycl::plus<>()),
      [](sycl::nd_item<1> item, auto& bins) { bins[item.get_local_id(0) / 6] += 1; });
  queue.wait();
  CHECK(sums[0] == 299L * 300 * 400 && largest.get_host_access()[0] == 399);
  CHECK(sums[1] == 6144 && sums[2] == 2048);
}

TEST(a_kernel_prints_through_a_stream_and_printf) {
  CHECK(output_of([](sycl::handler& group) {
          const sycl::stream out(1024, 256, group);
          group.single_task([=] {
            out << "more than eight letters" << ' ' << true << short{-1} << -2 << -3L << 4U << 0.25F
                << 0.5 << sycl::endl;
            out << sycl::hex << sycl::setw(4) << 255 << sycl::id(1, 2);
          });
        }) == "more than eight letters 1-1-2-340.250.5\n  ff{   1,    2}");
  CHECK(output_of([](sycl::handler& group) {
          group.single_task([] { std::printf("%d %.1f %s\n", -3, 2.5, "text"); });
        }) == "-3 2.5 text\n");
}

TEST(a_kernel_reports_its_failure) {
  sycl::queue queue(rethrow_first);
  for (const auto& [kind, words] : {std::pair{1, "kind != 1"}, {2, "no such phase"}}) {
    queue.single_task([kind = kind] {
      assert(kind != 1);
      if (kind == 2) {
        throw std::domain_error("no such phase");
      }
    });
    std::string message;
    try {
      queue.wait_and_throw();
    } catch (const sycl::exception& error) {
      message = error.code() == sycl::errc::kernel ? error.what() : "";
    }
    CHECK(contains(message, words));
  }
}
