// What fuses and what stays apart, and that neither changes a bit or a failure's message.
#include "replay/fixture.hpp"

SYCL_EXTERNAL float shaped(float value);

namespace {

constexpr std::size_t n = graph_fixture::n;
constexpr sycl::specialization_id<int> amount(1);

void scale(sycl::queue& queue, float* to, const float* from, float factor, std::size_t count = n) {
  queue.parallel_for(count, [=](sycl::id<1> i) { to[i] = factor * from[i]; });
}

/// to[i * stride + shift] += from[i * stride + shift], in ints.
void add(sycl::queue& queue, float* to, const float* from, int stride = 1, int shift = 0) {
  queue.parallel_for(n, [=](sycl::id<1> i) {
    const int at = static_cast<int>(i) * stride + shift;
    to[at] += from[at];
  });
}

void dot(sycl::queue& queue, float* total, const float* a, const float* b) {
  queue.parallel_for(n, sycl::reduction(total, sycl::plus<>()),
                     [=](sycl::id<1> i, auto& sum) { sum += a[i] * b[i]; });
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(fusion, graph_fixture)

BOOST_AUTO_TEST_CASE(the_recorded_pointers_and_values_decide_what_fuses) {
  const auto after_scaling = [&](float* to, const float* from, int stride = 1, int shift = 0) {
    return kernels_of([&] {
      scale(queue, y + 1, x, 1.1F);
      add(queue, to, from, stride, shift);
    });
  };
  BOOST_TEST(after_scaling(z, y + 1) == 1U);
  BOOST_TEST(after_scaling(z, y, 1, 1) == 1U);
  BOOST_TEST(after_scaling(z, y + 1 + n, 2) == 1U); // The same allocation, but other elements.
  BOOST_TEST(after_scaling(z, x, -1, n) == 1U);     // Both only read x.
  BOOST_TEST(after_scaling(z, y) == 2U);
  BOOST_TEST(after_scaling(z, y + n) == 2U); // One element is shared.
  BOOST_TEST(after_scaling(z, y + 1, 2) == 2U);
  BOOST_TEST(after_scaling(z, y, -1, n) == 2U);
  BOOST_TEST(after_scaling(x + 1, z) == 2U);
}

BOOST_AUTO_TEST_CASE(other_ranges_gathers_atomics_and_loaded_pointers_stay_apart) {
  const auto after_scaling = [&](const std::function<void()>& next) {
    return kernels_of([&] {
      scale(queue, y, x, 1.1F);
      next();
    });
  };
  const auto gather = [&](const float* from) {
    queue.parallel_for(n, [from, z = z](sycl::id<1> i) { z[i] = from[i * i % 997]; });
  };
  BOOST_TEST(after_scaling([&] { gather(x); }) == 1U);
  BOOST_TEST(after_scaling([&] { gather(y); }) == 2U);
  BOOST_TEST(after_scaling([&] { scale(queue, z, y, 3, n - 1); }) == 2U);
  BOOST_TEST(after_scaling([&] {
               queue.parallel_for(n, [count = cells](sycl::id<1>) {
                 sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                     *count) += 1;
               });
             }) == 2U);
  auto** table = reinterpret_cast<float**>(cells + 2);
  queue.fill(table, y + 1, 1);
  BOOST_TEST(after_scaling([&] {
               queue.parallel_for(n, [table, z = z](sycl::id<1> i) { z[i] = (*table)[i]; });
             }) == 2U);
  BOOST_TEST(after_scaling([&] { // The index wraps, so it is not the work-item's own.
               queue.parallel_for(
                   n, [y = y, z = z](sycl::id<1> i) { z[i] = y[static_cast<std::uint8_t>(i)]; });
             }) == 2U);
}

BOOST_AUTO_TEST_CASE(rows_grids_groups_and_single_tasks_fuse) {
  const auto rows = [&](int pitch, int length) {
    queue.parallel_for(n, [=, y = y](sycl::id<1> i) { y[i * pitch] += 1; });
    queue.parallel_for(n, [=, y = y, z = z](sycl::id<1> i) {
      for (int j = 0; j < length; ++j) {
        z[i] += y[i * pitch + j];
      }
    });
  };
  BOOST_TEST(kernels_of([&] { rows(3, 3); }) == 1U);
  BOOST_TEST(kernels_of([&] { rows(3, 4); }) == 2U);

  const auto grid = [&](float* to, const float* from, std::size_t down, std::size_t across) {
    queue.parallel_for(sycl::range<2>(30, 30), [=](sycl::item<2> item) {
      to[item.get_linear_id()] += from[item[0] * down + item[1] * across];
    });
  };
  BOOST_TEST(kernels_of([&] { grid(y, x, 1, 30), grid(z, y, 30, 1); }) == 1U);
  BOOST_TEST(kernels_of([&] { grid(y, x, 30, 1), grid(z, y, 1, 30); }) == 2U);

  const auto mirror_in_group = [&] {
    queue.submit([&](sycl::handler& group) {
      const sycl::local_accessor<float> tile(50, group);
      group.parallel_for(sycl::nd_range<1>(n, 50), [=, y = y](sycl::nd_item<1> item) {
        const std::size_t lane = item.get_local_id(0);
        tile[lane] = y[item.get_group(0) * item.get_local_range(0) + lane];
        sycl::group_barrier(item.get_group());
        y[item.get_global_id(0)] = tile[49 - lane];
      });
    });
  };
  BOOST_TEST(kernels_of([&] { scale(queue, y, x, 3), mirror_in_group(); }) == 1U);
  BOOST_TEST(kernels_of([&] { mirror_in_group(), mirror_in_group(); }) == 2U);

  BOOST_TEST(kernels_of([&] {
               queue.single_task([x = x] { x[0] *= x[1]; });
               queue.single_task([x = x] { x[1] += x[0]; });
             }) == 1U);
}

BOOST_AUTO_TEST_CASE(a_guard_keeps_spare_work_items_out_of_the_proof) {
  const auto padded = [&](float* to, const float* from, int pitch, int width) {
    queue.parallel_for(sycl::nd_range<2>({32, 32}, {4, 8}), [=](sycl::nd_item<2> item) {
      const int row = static_cast<int>(item.get_global_id(0));
      const int column = static_cast<int>(item.get_global_id(1));
      if (row >= 30 || column >= width) {
        return;
      }
      to[row * pitch + column] = 2 * from[row * pitch + column];
    });
  };
  BOOST_TEST(kernels_of([&] { padded(y, x, 30, 30), padded(y + 900, y, 30, 30); }) == 1U);
  BOOST_TEST(kernels_of([&] { padded(y, x, 30, 30), padded(z, y, 30, 31); }) == 2U);
  BOOST_TEST(kernels_of([&] { padded(y, x, 30, 30), padded(z, y + 899, 30, 30); }) == 2U);

  const auto beyond = [&](std::size_t last) {
    queue.parallel_for(n, [=, x = x, y = y](sycl::id<1> i) {
      if (i[0] <= last) {
        y[i] = x[i];
      }
    });
    scale(queue, z, y + 500, 3);
  };
  BOOST_TEST(kernels_of([&] { beyond(499); }) == 1U);
  BOOST_TEST(kernels_of([&] { beyond(500); }) == 2U);
}

BOOST_AUTO_TEST_CASE(kernels_fuse_into_a_reduction_and_keep_its_order) {
  BOOST_TEST(kernels_of([&] {
               scale(queue, y, x, 1.1F);
               add(queue, x, y);
               dot(queue, z, x, y);
               scale(queue, y, x, 3);
             }) == 2U);
  BOOST_TEST(kernels_of([&] { scale(queue, y, x, 1.1F), dot(queue, z, x, y + 1); }) == 2U);
  BOOST_TEST(kernels_of([&] { scale(queue, y, z, 1.1F), dot(queue, z + 5, x, y); }) == 2U);

  const auto with_zeroing = [&](const float* from) {
    scale(queue, y, from, 1.1F);
    queue.fill(z, 0.F, 1);
    queue.single_task([z = z] { z[1] *= 3; });
    dot(queue, z, x, y);
  };
  BOOST_TEST(kernels_of([&] { with_zeroing(z + 2); }) == 2U);
  BOOST_TEST(kernels_of([&] { with_zeroing(z + 1); }) == 3U);

  const auto over_grid = [&](sycl::range<2> reduced) {
    queue.parallel_for(sycl::range<2>(13, 70),
                       [y = y](sycl::item<2> item) { y[item.get_linear_id()] *= 1.1F; });
    queue.parallel_for(reduced, sycl::reduction(z, sycl::plus<>()),
                       [y = y](sycl::item<2> item, auto& sum) { sum += y[item.get_linear_id()]; });
  };
  BOOST_TEST(kernels_of([&] { over_grid({13, 70}); }) == 1U);
  BOOST_TEST(kernels_of([&] { over_grid({70, 13}); }) == 2U);

  BOOST_TEST(kernels_of([&] {
               scale(queue, y, x, 1.1F);
               queue.parallel_for(
                   sycl::nd_range<1>(n, 50), sycl::reduction(z, sycl::plus<>()),
                   [y = y](sycl::nd_item<1> item, auto& sum) { sum += y[item.get_global_id(0)]; });
             }) == 1U);
}

BOOST_AUTO_TEST_CASE(accessors_and_codelets_fuse) {
  const auto code = [](const char* body) {
    return kiln::codelet::from_source(std::string("SYCL_EXTERNAL float shaped(float v) { return ") +
                                      body + "; }");
  };
  const auto shape = [y = y](sycl::id<1> i) { y[i] = shaped(y[i]); };
  BOOST_TEST(kernels_of([&] {
               queue.parallel_for(n, kiln::link(shape, code("v * 1.1f")));
               queue.parallel_for(n, kiln::link(shape, code("v + 0.3f")));
             }) == 1U);

  sycl::buffer<float> staged(n + 1);
  queue.fill(sycl::accessor(staged), 0.F);
  const auto through_buffer = [&](std::size_t offset) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor to(staged, group, sycl::range(n), sycl::id(offset), sycl::write_only);
      group.parallel_for(n, [=, x = x](sycl::id<1> i) { to[i] = x[i] * 3; });
    });
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor from(staged, group, sycl::read_only);
      group.parallel_for(n, [=, y = y](sycl::id<1> i) { y[i] += from[i]; });
    });
  };
  BOOST_TEST(kernels_of([&] { through_buffer(0); }) == 1U);
  BOOST_TEST(kernels_of([&] { through_buffer(1); }) == 2U);
}

BOOST_AUTO_TEST_CASE(structs_vectors_tables_constants_and_offsets_fuse) {
  struct particle {
    float position[3];
    std::uint8_t kind;
  };
  auto* const particles = reinterpret_cast<particle*>(x);
  auto* const vectors = reinterpret_cast<sycl::float4*>(y);
  const std::array<float, 5> table{1, 2, 3, 4, 5};
  const kiln::specialized<float> factor(0.3F);
  BOOST_TEST(kernels_of([&] {
               queue.parallel_for(n, [=](sycl::id<1> i) {
                 particles[i].position[1] *= factor;
                 particles[i].kind = i % 5;
               });
               queue.parallel_for(n, [=](sycl::id<1> i) {
                 const particle own = particles[i];
                 vectors[i] = vectors[i].swizzle<3, 2, 1, 0>() * table[own.kind] + own.position[1];
               });
               queue.submit([&](sycl::handler& group) {
                 group.set_specialization_constant<amount>(7);
                 group.parallel_for(n, [=, z = z](sycl::id<1> i, sycl::kernel_handler constants) {
                   z[i] =
                       sycl::length(vectors[i]) + constants.get_specialization_constant<amount>();
                 });
               });
             }) == 1U);

  const auto from = [&](std::size_t offset) {
    queue.parallel_for(sycl::range(n), sycl::id(offset), [y = y](sycl::id<1> i) { y[i] *= 3; });
  };
  BOOST_TEST(kernels_of([&] { from(5), from(5); }) == 1U);
  BOOST_TEST(kernels_of([&] { from(5), from(6); }) == 2U);
  BOOST_TEST(kernels_of([&] {
               from(5);
               queue.parallel_for(n, sycl::reduction(sycl::span<float, 2>(z, 2), sycl::plus<>()),
                                  sycl::reduction(z + 2, sycl::maximum<>()),
                                  [y = y](sycl::id<1> i, auto& sums, auto& most) {
                                    sums[i % 2] += y[i + 5];
                                    most.combine(y[i + 5]);
                                  });
             }) == 1U);
}

BOOST_AUTO_TEST_CASE(no_constant_sign_or_type_is_seen_across_kernels) {
  const auto each = [&](const auto& kernel) { queue.parallel_for(n, kernel); };
  float* const x = this->x;
  float* const y = this->y;
  float* const z = this->z;
  BOOST_TEST(kernels_of([&] {
               queue.fill(reinterpret_cast<std::uint32_t*>(x), 0x7fa00001U, n / 2); // Signalling.
               each([=](sycl::id<1> i) { y[i] = -1, y[n + i] = 0.3F, z[n + i] = -x[i]; });
               each([=](sycl::id<1> i) { z[2 * n + i] = z[n + i]; });
               each([=](sycl::id<1> i) {
                 z[i] = x[i] * y[i];
                 z[3 * n + i] = z[2 * n + i] * 3;
                 y[n + i] = sycl::pow(sycl::sin(y[n + i]), y[i]);
               });
               each([=](sycl::id<1> i) { reinterpret_cast<int*>(y)[n + i] += 1; });
               each([=](sycl::id<1> i) { y[i] = y[n + i] * 2; });
             }) == 1U);
}

BOOST_AUTO_TEST_CASE(free_contraction_is_settled_before_kernels_fuse) {
  const auto relaxed = [&] {
    queue.parallel_for(n, [x = x, y = y, z = z](sycl::id<1> i) {
#pragma clang fp contract(fast)
      const float product = x[i] * x[i];
      z[i] = product;
      y[i] = product - 1 + x[i] * x[i + n];
    });
  };
  BOOST_TEST(kernels_of([&] { relaxed(), scale(queue, z, x, 3); }) == 1U);
  BOOST_TEST(kernels_of([&] {
               relaxed();
               queue.parallel_for(n, [x = x, z = z](sycl::id<1> i) { z[i + n] = x[i] * x[i + n]; });
             }) == 1U);
}

BOOST_AUTO_TEST_CASE(kernels_from_text_fuse_with_lambdas) {
  const kiln::kernel shift = kiln::codelet::from_source(R"(
      __global__ void shift(float* to, float by) { to[blockIdx.x * blockDim.x + threadIdx.x] += by; })",
                                                        kiln::codelet_options().cuda())
                                 .kernel("shift");
  BOOST_TEST(kernels_of([&] {
               scale(queue, y, x, 1.1F);
               kiln::launch(queue, sycl::nd_range<1>(n, 50), shift, y, kiln::specialized(0.3F));
               kiln::launch(queue, sycl::nd_range<1>(n, 50), shift, y, 0.7F);
             }) == 1U);
}

BOOST_AUTO_TEST_CASE(an_array_that_follows_a_buffers_memory_is_not_taken_for_the_buffer) {
  if (!queue.get_device().has(sycl::aspect::usm_system_allocations)) {
    return;
  }
  std::vector<float> both(2 * n);
  sycl::buffer first(both.data(), sycl::range(n), sycl::property::buffer::use_host_ptr());
  float* const second = both.data() + n;
  const kiln::graph recorded = kiln::record(queue, [&] {
    queue.submit([&](sycl::handler& group) {
      group.parallel_for(7, [own = sycl::accessor(first, group)](sycl::id<1> i) { own[i] = 1; });
    });
    queue.parallel_for(n, [=](sycl::id<1> i) { second[i] += 1; });
    queue.parallel_for(n, [=, y = y](std::size_t i) { y[i] = i != 0 ? second[i - 1] : 0; });
  });
  BOOST_TEST(recorded.kernel_count() == 3U);
}

BOOST_AUTO_TEST_CASE(each_failure_names_its_own_kernel_and_stops_no_other) {
  const auto step = [&] {
    queue.parallel_for<class first_check>(n, [y = y](sycl::id<1> i) {
      assert(i != 7);
      y[i] += 1;
    });
    queue.parallel_for<class second_check>(n, [y = y](sycl::id<1> i) {
      y[i] *= 3;
      assert(i != 900);
    });
    dot(queue, z, y, y);
    queue.single_task<class third_check>([z = z] { assert(z[0] < 0); });
  };
  BOOST_TEST(kernels_of(step) == 2U);
  queue.wait_and_throw();
  BOOST_REQUIRE(failures.size() == 12U);
  check_contains(failures[6], "first_check' failed in work-item (7)");
  check_contains(failures[7], "second_check' failed in work-item (900)");
  BOOST_TEST(std::equal(failures.begin(), failures.begin() + 6, failures.begin() + 6));
}

BOOST_AUTO_TEST_CASE(updates_of_values_compile_nothing_after_the_first) {
  const auto step = [&](float a, float b, int shift) {
    queue.parallel_for(n, [=, x = x, y = y](sycl::id<1> i) { y[i] = a * x[i] + b; });
    queue.parallel_for(n, [=, y = y, z = z](sycl::id<1> i) { z[i] += y[i + shift] * b; });
    scale(queue, x, z, 0.5F);
  };
  const auto builds = [] {
    return kiln::statistics().kernels_compiled + kiln::statistics().disk_hits;
  };
  kiln::graph recorded = kiln::record(queue, [&] { step(1, 2, 0); });
  recorded.update([&] { step(2, 2, 0); });
  const std::tuple<float, float, int> later[] = {{3, 2, 0}, {3, 4, 0}, {5, 6, 1}, {7, 2, 0}};
  const std::uint64_t before = builds();
  for (const auto& values : later) {
    recorded.update([&] { std::apply(step, values); });
    BOOST_TEST((recorded.kernel_count() == 1) == (std::get<int>(values) == 0));
    recorded.launch();
  }
  BOOST_TEST(builds() == before);
  const std::vector<std::uint32_t> replayed = bits();
  reset();
  for (const auto& values : later) {
    std::apply(step, values);
  }
  BOOST_TEST((bits() == replayed));
}

BOOST_AUTO_TEST_CASE(a_long_loop_is_cut_into_kernels_that_share_their_code) {
  const auto loop = [&] {
    for (int i = 0; i < 320; ++i) {
      queue.parallel_for(n,
                         [=, x = x](sycl::id<1> at) { x[at] = x[at] / 2 + static_cast<float>(i); });
    }
  };
  const std::uint64_t before = kiln::statistics().kernels_compiled;
  BOOST_TEST(kiln::record(queue, loop).kernel_count() == 10U);
  BOOST_TEST(kiln::record(queue, loop, kiln::graph_options().fuse(false)).kernel_count() == 320U);
  BOOST_TEST(kiln::statistics().kernels_compiled - before < 10U);
  BOOST_TEST(kernels_of(loop) == 10U);
}

BOOST_AUTO_TEST_SUITE_END()
