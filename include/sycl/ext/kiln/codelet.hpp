// Codelets: device functions that are made, or chosen, while the program runs.
#pragma once

#include <sycl/detail/config.hpp>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

extern "C" __attribute__((visibility("hidden"))) void* __dso_handle;

namespace sycl::ext::kiln {
class codelet;
}

namespace sycl::detail {

/// A counted reference to some codelets. The runtime finds it in a kernel's closure.
class KILN_CAPTURE("codelets") KILN_API codelet_handle {
public:
  /// Takes over one count.
  explicit codelet_handle(const void* set) noexcept : set_(set) {}
  explicit codelet_handle(const ext::kiln::codelet& one) noexcept;
  explicit codelet_handle(const std::vector<ext::kiln::codelet>& several);
  codelet_handle(const codelet_handle& other) noexcept : set_(other.set_) {
    if (!__kiln_on_device())
      retain();
  }
  codelet_handle& operator=(codelet_handle other) noexcept {
    std::swap(set_, other.set_);
    return *this;
  }
  ~codelet_handle() {
    if (!__kiln_on_device())
      release();
  }

  const void* get() const noexcept { return set_; }

private:
  void retain() const noexcept;
  void release() const noexcept;

  const void* set_;
};

} // namespace sycl::detail

namespace sycl::ext::kiln {

class codelet_options {
public:
  /// Defines a macro for the codelet's text, after the headers that it gets without asking.
  codelet_options& define(std::string name, std::string value = "1") {
    definitions_.emplace_back(std::move(name), std::move(value));
    return *this;
  }
  codelet_options& include_directory(const std::string& path) { return flag("-I").flag(path); }
  /// One argument for Clang, such as "-g" or "-ffast-math".
  codelet_options& flag(std::string text) {
    flags_.push_back(std::move(text));
    return *this;
  }
  /// The file name in diagnostics.
  codelet_options& name(std::string text) {
    name_ = std::move(text);
    return *this;
  }

private:
  friend class codelet;

  std::vector<std::pair<std::string, std::string>> definitions_;
  std::vector<std::string> flags_;
  std::string name_ = "codelet.cpp";
};

/// Immutable, cheap to copy, safe to share between threads and usable on every device.
class KILN_API codelet {
public:
  /// Compiles C++ and exports each function with external linkage that is not inline.
  /// Throws sycl::exception with errc::build and Clang's diagnostics.
  static codelet from_source(std::string_view text, const codelet_options& options = {});

  /// Makes calls to `Declared` run `Definition`. Both must be SYCL_EXTERNAL.
  template <auto Declared, auto Definition>
  static codelet from_function() {
    static_assert(std::is_function_v<std::remove_pointer_t<decltype(Declared)>> &&
                      std::is_convertible_v<decltype(Definition), decltype(Declared)>,
                  "from_function takes two functions with the same signature");
    return from_symbols(__kiln_describe_function(reinterpret_cast<const void*>(Declared)),
                        __kiln_describe_function(reinterpret_cast<const void*>(Definition)),
                        &__dso_handle);
  }

  /// Reads a .kcl file. Throws sycl::exception if it is missing, damaged, foreign or too new.
  static codelet from_file(const std::string& path);
  void save(const std::string& path) const;

  /// Clang's warnings, also if the codelet came from the cache or from a file.
  std::string log() const;

private:
  friend class detail::codelet_handle;

  explicit codelet(const void* set) : handle_(set) {}
  static codelet from_symbols(const char* declared, const char* definition, const void* binary);

  detail::codelet_handle handle_;
};

} // namespace sycl::ext::kiln
