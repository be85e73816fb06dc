// How a buffer's contents move between memories.
#include "memory/buffer_storage.hpp"
#include "core/device_without_kernels.hpp"

#include <sycl/exception.hpp>

#include <boost/test/unit_test.hpp>

#include <cstring>

using namespace kiln::runtime;
using sycl::detail::ref;

namespace {

struct two_devices {
  kiln_test::device_without_kernels left;
  kiln_test::device_without_kernels right;
  std::string host = "????????";
  int host_allocations = 0;

  ref<buffer_storage> make(const char* initial) {
    return ref(new buffer_storage(8, 1, initial, [this] {
      ++host_allocations;
      return host.data();
    }));
  }
  static std::string text_in(buffer_storage& buffer, device* owner) {
    buffer.fetch(owner, 0, 8);
    return {reinterpret_cast<char*>(buffer.address(owner)), 8};
  }
  static void write(buffer_storage& buffer, device* owner, std::size_t at, std::string_view text) {
    buffer.mark_written(owner, at, at + text.size());
    std::memcpy(buffer.address(owner) + at, text.data(), text.size());
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(buffer_movement, two_devices)

BOOST_AUTO_TEST_CASE(contents_move_once_and_without_a_needless_host_copy) {
  const auto buffer = make("abcdefgh");
  BOOST_TEST(text_in(*buffer, &left) == "abcdefgh");
  BOOST_TEST(text_in(*buffer, &left) == "abcdefgh");
  BOOST_TEST(left.copied == 8U);
  BOOST_TEST(host_allocations == 0);
}

BOOST_AUTO_TEST_CASE(parts_written_on_different_devices_come_together) {
  const auto buffer = make("abcdefgh");
  write(*buffer, &left, 0, "LL");
  write(*buffer, &right, 5, "RRR");
  BOOST_TEST(text_in(*buffer, &right) == "LLcdeRRR");
  BOOST_TEST(left.copied == 2U);
  BOOST_TEST(right.copied == 5U);
  write(*buffer, nullptr, 1, "H");
  BOOST_TEST(text_in(*buffer, &left) == "LHcdeRRR");
  BOOST_TEST(text_in(*buffer, nullptr) == "LHcdeRRR");
}

BOOST_AUTO_TEST_CASE(contents_that_were_never_set_do_not_move) {
  make(nullptr)->fetch(&left, 0, 8);
  BOOST_TEST(left.copied == 0U);
}

BOOST_AUTO_TEST_CASE(a_full_device_leaves_the_buffer_usable_elsewhere) {
  const auto buffer = make("abcdefgh");
  left.is_full = true;
  BOOST_CHECK_EXCEPTION(buffer->address(&left), sycl::exception, [](const auto& error) {
    return error.code() == sycl::errc::memory_allocation;
  });
  BOOST_TEST(text_in(*buffer, &right) == "abcdefgh");
}

BOOST_AUTO_TEST_SUITE_END()
