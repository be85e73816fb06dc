// Contexts that hold every device of a platform. PoCL and the test back end can have several.
#include "runtime/fixture.hpp"

namespace {

struct whole_platform {
  sycl::platform owner;
  std::vector<sycl::device> members = owner.get_devices();
  sycl::context all{owner};
};

class add_index;

} // namespace

BOOST_FIXTURE_TEST_SUITE(contexts, whole_platform)

BOOST_AUTO_TEST_CASE(the_devices_of_one_driver_share_a_platform) {
  if (const char* expected = std::getenv("DEVICES_IN_PLATFORM")) {
    BOOST_TEST(std::to_string(members.size()) == expected);
  }
  BOOST_TEST(std::ranges::count(sycl::platform::get_platforms(), owner) == 1);
  BOOST_CHECK(all.get_devices() == members);
  for (const sycl::device& member : members) {
    BOOST_CHECK(member.get_platform() == owner);
    BOOST_CHECK(sycl::queue(all, member).get_device() == member);
  }
  if (members.size() > 1) {
    CHECK_FAILS(invalid, sycl::queue(sycl::context(members[0]), members[1]));
  }
}

BOOST_AUTO_TEST_CASE(host_memory_and_copies_pass_from_device_to_device) {
  int* total = sycl::malloc_host<int>(1, all);
  int* previous = sycl::malloc_host<int>(1, all);
  *total = *previous = 0;
  sycl::event done;
  std::vector<int*> owned{total, previous};
  for (const sycl::device& member : members) {
    sycl::queue queue(all, member);
    int* own = owned.emplace_back(sycl::malloc_device<int>(1, queue));
    BOOST_CHECK(sycl::get_pointer_device(own, all) == member);
    done = queue.single_task(queue.copy(previous, own, 1, done), [=] { *total += ++*own; });
    previous = own;
  }
  done.wait_and_throw();
  BOOST_TEST(*total == int(members.size() * (members.size() + 1) / 2));
  for (int* memory : owned) {
    sycl::free(memory, all);
  }
}

BOOST_AUTO_TEST_CASE(one_bundle_and_one_buffer_serve_every_device) {
  const auto bundle = sycl::get_kernel_bundle<add_index, sycl::bundle_state::executable>(all);
  BOOST_CHECK(bundle.get_devices() == members);
  sycl::buffer<int> values(sycl::range(4));
  std::ranges::fill(sycl::host_accessor(values), 0);
  for (const sycl::device& member : members) {
    sycl::queue(all, member).submit([&](sycl::handler& group) {
      group.use_kernel_bundle(bundle);
      const sycl::accessor out(values, group);
      group.parallel_for<add_index>(4, [=](std::size_t i) { out[i] += i; });
    });
  }
  BOOST_TEST(sycl::host_accessor(values)[3] == int(3 * members.size()));

  const auto first_only = sycl::get_kernel_bundle<sycl::bundle_state::input>(all, {members[0]});
  BOOST_TEST(sycl::build(first_only).get_devices().size() == 1U);
  if (members.size() > 1) {
    CHECK_FAILS(invalid, sycl::build(first_only, {members[1]}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
