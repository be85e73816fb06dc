// A queue, some device memory, and the errors that they raise.
#pragma once

#include <sycl/ext/kiln.hpp>

#include <boost/test/unit_test.hpp>

#include <random>

namespace kiln = sycl::ext::kiln;

inline void check_contains(const std::string& text, const char* part, int line = __builtin_LINE()) {
  BOOST_TEST(text.find(part) != std::string::npos, "line " << line << ":\n"
                                                           << text << "\nlacks: " << part);
}

/// The message of the sycl::exception with `code` that `action` throws.
template <typename Action>
std::string message_of(sycl::errc code, const Action& action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    BOOST_TEST((error.code() == code), error.what());
    return error.what();
  }
  return "(nothing was thrown)";
}

/// A number that no earlier run has left in the cache.
inline int fresh_number() { return static_cast<int>(std::random_device()() >> 2); }

struct device_fixture {
  static constexpr std::size_t size = 64;

  device_fixture() { queue.fill(cells, 0, size); }
  device_fixture(const device_fixture&) = delete;
  device_fixture& operator=(const device_fixture&) = delete;
  ~device_fixture() {
    queue.wait();
    sycl::free(cells, queue);
  }

  int cell(std::size_t index = 0) {
    int value = 0;
    queue.copy(cells + index, &value, 1).wait_and_throw();
    return value;
  }

  /// The one failure that the work submitted so far has reported.
  std::string failure() {
    queue.wait_and_throw();
    const std::vector<std::string> reported = std::exchange(failures, {});
    BOOST_TEST(reported.size() == 1U);
    return reported.empty() ? "" : reported.front();
  }

  std::vector<std::string> failures;
  sycl::queue queue{[this](const sycl::exception_list& errors) {
                      for (const std::exception_ptr& error : errors) {
                        failures.push_back(
                            message_of(sycl::errc::kernel, [&] { std::rethrow_exception(error); }));
                      }
                    },
                    sycl::property::queue::in_order()};
  int* cells = sycl::malloc_device<int>(size, queue);
};
