// What the programs' sources share.
//
// They are compiled twice: by the release with SIDE=released and OTHER=current, and by today's
// Kiln with the two names swapped. A program holds one side or both.
#pragma once

#include <sycl/ext/kiln.hpp>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace kiln = sycl::ext::kiln;

struct services;

struct side {
  /// `other` is null for a test that uses its own side alone.
  struct test {
    const char* name;
    void (*alone)();
    void (*exchange)(const services& other);
  };

  std::vector<test> tests;
  const services* offered = nullptr;
};

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define THIS_SIDE JOIN(SIDE, _side)

/// `released_side` or `current_side`.
extern "C" [[gnu::visibility("default")]] side* THIS_SIDE();

#define TEST(name)                                                                                 \
  static void name();                                                                              \
  static const bool name##_added = (THIS_SIDE()->tests.push_back({#name, name, nullptr}), true);   \
  static void name()

/// A test that trades objects with the other side.
#define EXCHANGE(name)                                                                             \
  static void name(const services&);                                                               \
  static const bool name##_added = (THIS_SIDE()->tests.push_back({#name, nullptr, name}), true);   \
  static void name([[maybe_unused]] const services& other)

inline void check(bool holds, const char* text, int line) {
  if (!holds) {
    throw std::runtime_error("line " + std::to_string(line) + ": " + text);
  }
}

template <typename Action>
std::error_code code_thrown_by(const Action& action) {
  try {
    action();
  } catch (const sycl::exception& error) {
    return error.code();
  }
  return {};
}

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define CHECK_THROWS(code, ...) CHECK(code_thrown_by([&] { __VA_ARGS__; }) == sycl::errc::code)

inline bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

template <typename Values, typename T>
bool holds(const Values& values, const T& value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline void rethrow_first(const sycl::exception_list& errors) {
  std::rethrow_exception(*errors.begin());
}

template <typename T>
using shared_vector = std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>>;

/// Constructs `Base` as a base class, which is another symbol than the usual constructor.
template <typename Base>
struct derived : Base {
  template <typename... Arguments>
  explicit derived(const Arguments&... arguments) : Base(arguments...) {}
};
