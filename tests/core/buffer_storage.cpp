// How a buffer's contents move between memories.
#include "core/buffer_storage.hpp"
#include "core/host_memory.hpp"

#include <boost/test/unit_test.hpp>

#include <cstring>

using namespace kiln::core;

namespace {

struct counting_device final : device {
  counting_device() : device({}) {}

  std::uint32_t clock_megahertz() const override { return 0; }
  std::unique_ptr<allocation> allocate(memory_kind, std::size_t bytes, std::size_t align) override {
    return is_full ? nullptr : allocate_host_memory(bytes, align);
  }
  void copy(void* destination, const void* source, std::size_t bytes) override {
    std::memcpy(destination, source, bytes);
    copied += bytes;
  }
  std::unique_ptr<stream> make_stream(bool) override { return nullptr; }
  kiln::program::loader& loader() override { throw std::logic_error("no kernels"); }

  std::size_t copied = 0;
  bool is_full = false;
};

struct two_devices {
  counting_device left;
  counting_device right;
  std::string host = "????????";
  int host_allocations = 0;

  ref<buffer_storage> make(const char* initial) {
    return ref(new buffer_storage(8, 1, initial, [this] {
      ++host_allocations;
      return host.data();
    }));
  }
  static std::string text_in(buffer_storage& buffer, device* place) {
    buffer.fetch(place, 0, 8);
    return {reinterpret_cast<char*>(buffer.address(place)), 8};
  }
  static void write(buffer_storage& buffer, device* place, std::size_t at, std::string_view text) {
    buffer.mark_written(place, at, at + text.size());
    std::memcpy(buffer.address(place) + at, text.data(), text.size());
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
