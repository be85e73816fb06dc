// The members of sycl::exception that need no context, and SYCL's error category.
#include <sycl/exception.hpp>

#include <array>

namespace sycl {
namespace {

class error_category final : public std::error_category {
public:
  const char* name() const noexcept override { return "sycl"; }

  std::string message(int code) const override {
    static constexpr std::array messages{"success",
                                         "runtime error",
                                         "kernel failed",
                                         "accessor error",
                                         "invalid nd_range",
                                         "event error",
                                         "invalid kernel argument",
                                         "build failed",
                                         "invalid argument",
                                         "memory allocation failed",
                                         "platform error",
                                         "profiling error",
                                         "feature not supported",
                                         "kernel not supported",
                                         "back ends do not match"};
    const auto index = static_cast<std::size_t>(code);
    return index < messages.size() ? messages[index] : "unknown error";
  }
};

} // namespace

const std::error_category& sycl_category() noexcept {
  // Never destroyed: errors are also raised from static destructors.
  static const auto* const category = new error_category; // NOLINT(*-unhandled-exception-at-new)
  return *category;
}

// NOLINTBEGIN(bugprone-throw-keyword-missing): `message_` only holds the text.
exception::exception(std::error_code code, const std::string& what) : code_(code), message_(what) {}
exception::exception(std::error_code code, const char* what) : code_(code), message_(what) {}
// NOLINTEND(bugprone-throw-keyword-missing)
exception::exception(std::error_code code) : exception(code, code.message()) {}
exception::exception(int value, const std::error_category& category, const std::string& what)
    : exception({value, category}, what) {}
exception::exception(int value, const std::error_category& category, const char* what)
    : exception({value, category}, what) {}
exception::exception(int value, const std::error_category& category)
    : exception(std::error_code{value, category}) {}

const char* exception::what() const noexcept { return message_.what(); }

} // namespace sycl
