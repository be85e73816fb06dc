// Objects that one side makes and the other uses, copies or destroys.
#include "side.hpp"

#include <memory>

SYCL_EXTERNAL int slot(int x);

/// Device functions that each side defines, and that the other side's kernels call.
namespace OTHER {
SYCL_EXTERNAL sycl::int2 swapped(sycl::int2 pair);
SYCL_EXTERNAL int neighbour(sycl::nd_item<1> item, const sycl::local_accessor<int>& ring,
                            sycl::accessor<int> values);
} // namespace OTHER

namespace SIDE {
SYCL_EXTERNAL sycl::int2 swapped(sycl::int2 pair) { return {pair.y(), pair.x()}; }
SYCL_EXTERNAL int neighbour(sycl::nd_item<1> item, const sycl::local_accessor<int>& ring,
                            sycl::accessor<int> values) {
  const std::size_t me = item.get_local_id(0);
  ring[me] = values[item.get_global_id()];
  sycl::group_barrier(item.get_group());
  return ring[(me + 1) % ring.size()];
}
SYCL_EXTERNAL int square(int x) { return x * x; }
} // namespace SIDE

namespace {
struct add_one;
}

/// Objects of every class with reference semantics, so that each has a neighbour to overrun.
struct holdings {
  sycl::platform platform;
  sycl::device device;
  sycl::context context;
  sycl::queue queue;
  sycl::event event;
  sycl::buffer<int, 2> buffer;
  sycl::property_list properties;
  sycl::kernel_id id;
  sycl::kernel_bundle<sycl::bundle_state::executable> bundle;
  sycl::kernel kernel;
  sycl::unsampled_image<1> image;
  shared_vector<int> values;
};

using command_group = std::function<void(sycl::handler&)>;

struct services {
  std::unique_ptr<holdings> (*make_holdings)();
  sycl::event (*submit)(sycl::queue queue, const command_group& group, sycl::event before);
  sycl::accessor<int> (*access)(sycl::buffer<int>& values, sycl::handler& group);
  sycl::local_accessor<int> (*reserve)(std::size_t count, sycl::handler& group);
  sycl::host_accessor<int> (*access_on_host)(sycl::buffer<int> values);
  sycl::nd_range<2> (*space)();
  sycl::host_accessor<int, 2> (*box)(sycl::buffer<int, 2>& grid, sycl::nd_range<2> space);
  void (*increment)(sycl::handler& group, sycl::accessor<int> elements);
  void (*sum)(sycl::handler& group, sycl::buffer<int>& values, int* total);
  void (*fail_later)(sycl::handler& group, sycl::context owner);
  kiln::codelet_options (*extend)(kiln::codelet_options options);
  kiln::codelet (*compile)(const char* text, const kiln::codelet_options& options);
  kiln::codelet (*squaring)();
  kiln::jit_statistics (*statistics)();
};

namespace {

std::unique_ptr<holdings> make_holdings() {
  sycl::queue queue{sycl::property::queue::in_order()};
  const sycl::context owner = queue.get_context();
  const auto bundle = sycl::get_kernel_bundle<add_one, sycl::bundle_state::executable>(owner);
  const sycl::property_list bound{sycl::property::buffer::context_bound(owner)};
  sycl::buffer<int, 2> grid({2, 3}, bound);
  return std::make_unique<holdings>(holdings{
      owner.get_platform(), queue.get_device(), owner, queue, queue.fill(sycl::accessor(grid), 6),
      grid, bound, sycl::get_kernel_id<add_one>(), bundle, bundle.get_kernel<add_one>(),
      sycl::unsampled_image<1>(sycl::image_format::r8g8b8a8_uint, 5),
      shared_vector<int>(3, 8, queue)});
}

const services offered{
    make_holdings,
    [](sycl::queue queue, const command_group& fill, sycl::event before) {
      return queue.submit([&](sycl::handler& group) {
        group.depends_on(before);
        fill(group);
      });
    },
    [](sycl::buffer<int>& values, sycl::handler& group) { return values.get_access(group); },
    [](std::size_t count, sycl::handler& group) { return sycl::local_accessor<int>(count, group); },
    [](sycl::buffer<int> values) { return values.get_host_access(); },
    [] { return sycl::nd_range<2>({4, 6}, {2, 3}, {1, 2}); },
    [](sycl::buffer<int, 2>& grid, sycl::nd_range<2> space) {
      return sycl::host_accessor(grid, space.get_local_range(), space.get_offset());
    },
    [](sycl::handler& group, sycl::accessor<int> elements) {
      group.parallel_for<add_one>(elements.get_range(), [=](sycl::id<1> i) { ++elements[i]; });
    },
    [](sycl::handler& group, sycl::buffer<int>& values, int* total) {
      const sycl::accessor elements(values, group, sycl::read_only);
      group.parallel_for(values.get_range(), sycl::reduction(total, sycl::plus<>()),
                         [=](sycl::id<1> i, auto& sum) { sum += elements[i]; });
    },
    [](sycl::handler& group, sycl::context owner) {
      group.host_task([owner] { throw sycl::exception(owner, sycl::errc::event, "later"); });
    },
    [](kiln::codelet_options options) { return options.define("SECOND", "20").flag("-DTHIRD=3"); },
    [](const char* text, const kiln::codelet_options& options) {
      return kiln::codelet::from_source(text, options);
    },
    [] { return kiln::codelet::from_function<slot, SIDE::square>(); },
    [] { return kiln::statistics(); }};

const bool is_offered = (THIS_SIDE()->offered = &offered) != nullptr;

} // namespace

EXCHANGE(handles_are_copied_compared_and_destroyed) {
  holdings copy = *other.make_holdings();
  CHECK(copy.platform == sycl::platform() && copy.device == sycl::device());
  CHECK(copy.queue.get_context() == copy.context && copy.queue.is_in_order());
  CHECK(std::hash<sycl::device>()(copy.device) == std::hash<sycl::device>()(sycl::device()));
  copy.event.wait();
  CHECK(copy.buffer.get_range() == sycl::range(2, 3) && copy.buffer.get_host_access()[1][2] == 6);
  using sycl::property::buffer::context_bound;
  CHECK(copy.properties.get_property<context_bound>().get_context() == copy.context);
  CHECK(copy.buffer.get_property<context_bound>().get_context() == copy.context);
  CHECK(copy.id != sycl::get_kernel_id<add_one>() && copy.bundle.begin()->has_kernel(copy.id));
  CHECK(copy.kernel.get_kernel_bundle() == copy.bundle);
  CHECK(copy.image.byte_size() == 20 && copy.values.back() == 8);
}

EXCHANGE(each_side_fills_the_others_handler) {
  sycl::queue queue;
  std::vector<int> data = counting(1000);
  shared_vector<int> total(1, queue);
  sycl::buffer values(data);
  const sycl::event first = queue.submit(
      [&](sycl::handler& group) { other.increment(group, sycl::accessor(values, group)); });
  const sycl::event second = other.submit(
      queue, [&](sycl::handler& group) { offered.increment(group, other.access(values, group)); },
      first);
  other
      .submit(
          queue, [&](sycl::handler& group) { offered.sum(group, values, total.data()); }, second)
      .wait();
  CHECK(total[0] == 501'500 && other.access_on_host(values)[999] == 1001);
}

EXCHANGE(a_kernel_calls_the_others_device_functions) {
  sycl::queue queue;
  std::vector<int> data = counting(8);
  sycl::buffer values(data);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor elements(values, group);
    const sycl::local_accessor<int> ring(4, group);
    const sycl::local_accessor theirs = other.reserve(5, group);
    CHECK(theirs.size() == 5);
    group.parallel_for(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> item) {
      int& mine = theirs[item.get_local_id()];
      mine = 10;
      mine += OTHER::swapped({0, OTHER::neighbour(item, ring, elements)}).x();
      elements[item.get_global_id()] = mine;
    });
  });
  const sycl::host_accessor result(values);
  CHECK(std::vector(result.begin(), result.end()) == std::vector{11, 12, 13, 10, 15, 16, 17, 14});
}

EXCHANGE(ranges_keep_their_parts) {
  std::vector<int> data = counting(20);
  const sycl::nd_range<2> space = other.space();
  CHECK(space.get_global_range() == sycl::range(4, 6) && space.get_offset() == sycl::id(1, 2));
  CHECK(space.get_local_range() == sycl::range(2, 3));
  sycl::buffer<int, 2> grid(data.data(), {4, 5});
  const sycl::host_accessor box = other.box(grid, space);
  CHECK(box.get_range() == sycl::range(2, 3) && box.get_offset() == sycl::id(1, 2));
  CHECK(std::vector(box.begin(), box.end()) == std::vector{7, 8, 9, 12, 13, 14});
}

EXCHANGE(codelets_and_their_options_cross) {
  sycl::queue queue;
  shared_vector<int> cell(1, queue);
  const auto run = [&](const kiln::codelet& code) {
    queue.single_task(kiln::link([cell = cell.data()] { *cell = slot(4); }, code)).wait();
    return cell[0];
  };
  const char* text = "int slot(int x) { return x * FIRST + SECOND + THIRD; }";
  const kiln::codelet_options options =
      other.extend(kiln::codelet_options().define("FIRST", "100"));
  CHECK(run(other.compile(text, options)) == 423);
  const kiln::jit_statistics before = other.statistics();
  CHECK(run(kiln::codelet::from_source(text, options)) == 423);
  CHECK(other.statistics().memory_hits > before.memory_hits);
  CHECK(run(other.squaring()) == 16);
}

EXCHANGE(an_exception_is_caught_by_the_other) {
  sycl::queue queue(rethrow_first);
  queue.submit([&](sycl::handler& group) { other.fail_later(group, queue.get_context()); });
  std::string message;
  try {
    queue.wait_and_throw();
  } catch (const sycl::exception& error) {
    CHECK(error.code() == sycl::errc::event && error.get_context() == queue.get_context());
    message = error.what();
  }
  CHECK(contains(message, "later"));
}
