// Unified shared memory, buffers, accessors and images.
#include "side.hpp"

#include <mutex>

namespace {

using sycl::usm::alloc;

struct counting_allocator : std::allocator<int> {
  template <typename>
  struct rebind {
    using other = counting_allocator;
  };
  explicit counting_allocator(int& counter) : live(&counter) {}
  int* allocate(std::size_t count) { return ++*live, allocator::allocate(count); }
  void deallocate(int* memory, std::size_t count) { --*live, allocator::deallocate(memory, count); }

  int* live;
};

std::vector<int> contents(sycl::buffer<int>& values) {
  const sycl::host_accessor elements(values, sycl::read_only);
  return {elements.begin(), elements.end()};
}

} // namespace

TEST(usm_is_allocated_filled_and_copied) {
  sycl::queue queue{sycl::property::queue::in_order()};
  const sycl::context owner = queue.get_context();
  for (const alloc kind : {alloc::host, alloc::device, alloc::shared}) {
    int* memory = sycl::aligned_alloc<int>(256, 4, queue, kind);
    CHECK(reinterpret_cast<std::uintptr_t>(memory) % 256 == 0);
    CHECK(sycl::get_pointer_type(memory + 1, owner) == kind);
    CHECK(sycl::get_pointer_device(memory, owner) == queue.get_device());
    std::vector<int> values = counting(4, 1);
    queue.copy(values.data(), memory, 4);
    queue.memset(memory, 0, sizeof(int));
    queue.fill(memory + 1, 7, 2);
    queue.prefetch(memory, 16, queue.mem_advise(memory, 16, 0));
    queue.memcpy(values.data(), memory, 16).wait();
    CHECK(values == std::vector{0, 7, 7, 4});
    kind == alloc::host ? sycl::free(memory, owner) : sycl::free(memory, queue);
  }
  CHECK(sycl::get_pointer_type(&queue, owner) == alloc::unknown);
  CHECK_THROWS(memory_allocation, shared_vector<char>(queue).get_allocator().allocate(1ULL << 62));
}

TEST(a_buffer_writes_back_where_it_is_told) {
  std::vector<int> source = counting(4);
  std::vector<int> other(4);
  const auto mark = [](sycl::buffer<int>& values) { values.get_host_access()[0] += 10; };
  {
    sycl::buffer written(source);
    mark(written);
  }
  {
    sycl::buffer silent(source.begin(), source.end());
    silent.set_final_data(other.begin());
    silent.set_write_back(false);
    mark(silent);
  }
  CHECK(source[0] == 10 && other[0] == 0);
  {
    sycl::buffer redirected(source.begin(), source.end());
    redirected.set_final_data(other.data());
    mark(redirected);
  }
  CHECK(source[0] == 10 && other == std::vector{20, 1, 2, 3});
  const auto shared = std::make_shared<int>(1);
  {
    sycl::buffer<int> owning(shared, 1);
    mark(owning);
  }
  CHECK(*shared == 11 && shared.use_count() == 1);
}

TEST(a_buffer_uses_its_allocator_and_keeps_its_properties) {
  int live = 0;
  {
    sycl::buffer<int, 1, counting_allocator> values(4, counting_allocator(live));
    values.get_host_access()[3] = 1;
    CHECK(live == 1);
  }
  CHECK(live == 0);

  using namespace sycl::property::buffer;
  std::mutex guard;
  const sycl::context owner;
  std::vector<int> source = counting(4);
  sycl::buffer values(source, {use_host_ptr(), use_mutex(guard), context_bound(owner)});
  CHECK(values.has_property<use_host_ptr>());
  CHECK(values.get_property<use_mutex>().get_mutex_ptr() == &guard);
  CHECK(values.get_property<context_bound>().get_context() == owner);
  CHECK(sycl::host_accessor(values, sycl::no_init).has_property<sycl::property::no_init>());
}

TEST(kernels_see_sub_buffers_ranges_and_other_shapes) {
  sycl::queue queue;
  std::vector<int> source(2048, 1);
  sycl::buffer whole(source);
  sycl::buffer half(whole, sycl::id(1024), sycl::range(1024));
  CHECK(half.is_sub_buffer() && !whole.is_sub_buffer() && half.byte_size() == 4096);
  auto cube = half.reinterpret<int, 3>({4, 16, 16});
  const int factor = 5;
  sycl::buffer<const int> constant(&factor, 1);
  sycl::accessor box(cube, sycl::range(2, 2, 2), sycl::id(1, 2, 3));
  CHECK(box.is_placeholder());
  queue.submit([&](sycl::handler& group) {
    group.require(box);
    const sycl::accessor<const int, 0> scale(constant, group);
    group.parallel_for(box.get_range(), [=](sycl::id<3> i) { box[i] *= scale; });
  });
  const std::vector<int> result = contents(whole);
  CHECK(std::count(result.begin(), result.end(), 5) == 8 && result[1024 + 256 + 32 + 3] == 5);
  CHECK_THROWS(invalid, sycl::host_accessor(half, sycl::range(2000)).size());
}

TEST(accessors_are_copied_and_filled) {
  sycl::queue queue;
  std::vector<int> source = counting(4);
  sycl::buffer<int> first(4);
  sycl::buffer<int> second(4);
  const auto shared = std::make_shared<int>(9);
  queue.copy(source.data(), sycl::accessor(first, sycl::write_only));
  queue.copy(sycl::accessor(first, sycl::read_only), sycl::accessor(second, sycl::write_only));
  queue.fill(sycl::accessor(second, sycl::range(2), sycl::id(1)), 7);
  queue.copy(shared, sycl::accessor(second, sycl::range(1))).wait();
  queue.copy(sycl::accessor(first, sycl::range(1), sycl::id(3)), shared).wait();
  CHECK(contents(second) == std::vector{9, 7, 7, 3} && *shared == 3);

  std::vector<int> mirror(4);
  sycl::buffer mirrored(mirror, {sycl::property::buffer::use_host_ptr()});
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor from(second, group, sycl::read_only_host_task);
    const sycl::accessor to(mirrored, group, sycl::write_only_host_task, sycl::no_init);
    group.host_task([=] { std::reverse_copy(from.begin(), from.end(), to.begin()); });
  });
  queue.update_host(sycl::accessor(mirrored, sycl::read_only)).wait();
  CHECK(mirror == std::vector{3, 7, 7, 9});
}

TEST(images_are_written_read_and_sampled_on_the_host) {
  sycl::queue queue;
  std::vector<std::uint8_t> bytes(24, 7);
  {
    sycl::unsampled_image<2> picture(bytes.data(), sycl::image_format::b8g8r8a8_unorm, {2, 2}, 12);
    CHECK(picture.byte_size() == 24 && picture.get_range() == sycl::range(2, 2));
    queue.submit([&](sycl::handler& group) {
      const auto pixels =
          picture.get_access<sycl::float4, sycl::access_mode::write, sycl::image_target::host_task>(
              group);
      group.host_task([=] { pixels.write(sycl::int2(1, 1), {0.2F, -1, 2, 0.5F}); });
    });
    CHECK(picture.get_host_access<const sycl::float4>().read(sycl::int2(1, 1)).x() == 0.2F);
    CHECK_THROWS(feature_not_supported, queue.submit([&](sycl::handler& group) {
      picture.get_access<sycl::float4, sycl::access_mode::read>(group);
    }));
  }
  CHECK(std::vector<int>(&bytes[15], &bytes[21]) == std::vector{7, 255, 0, 51, 128, 7});

  const std::array<sycl::float4, 2> row{sycl::float4(10), sycl::float4(20)};
  sycl::sampled_image<1> ramp(row.data(), sycl::image_format::r32g32b32a32_sfloat,
                              {sycl::addressing_mode::clamp_to_edge,
                               sycl::coordinate_normalization_mode::normalized,
                               sycl::filtering_mode::linear},
                              2);
  CHECK(ramp.get_host_access<sycl::float4>().read(0.5F).w() == 15);
}
