// Codelets: device functions that are made, or chosen, while the program runs.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/ext/kiln/kernel.hpp>

#include <iterator>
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

/// The definition of a slot that a sequence of no codelets fills.
template <typename... Parameters>
SYCL_EXTERNAL void do_nothing(Parameters...) {}

template <typename Function>
struct slot_traits {
  static_assert(sizeof(Function) == 0, "a sequence's slot is a function that returns void");
};
template <typename... Parameters, bool IsNoexcept>
struct slot_traits<void (*)(Parameters...) noexcept(IsNoexcept)> {
  static constexpr auto empty = &do_nothing<Parameters...>;
};

/// The first two are what `__kiln_describe_function` gives.
KILN_API ext::kiln::codelet make_sequence(const char* slot, const char* empty, const void* binary,
                                          const std::vector<ext::kiln::codelet>& parts);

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
  /// The text is CUDA C++, as NVRTC takes it.
  codelet_options& cuda() { return define(std::string(1, cuda_entry)); }
  /// Lets the compiler reorder arithmetic and use less accurate functions.
  codelet_options& fast_math() { return flag("-ffast-math"); }
  /// A file that `#include` finds before any other of that name.
  codelet_options& header(const std::string& name, std::string text) {
    return define(header_entry + name, std::move(text));
  }
  /// The data of the text's `extern const T name[]`. `values` is a span, a vector or an array.
  template <typename Range>
  codelet_options& constant(const std::string& name, const Range& values) {
    using element = std::remove_cv_t<std::remove_pointer_t<decltype(std::data(values))>>;
    static_assert(std::is_trivially_copyable_v<element>, "a constant must be trivially copyable");
    using innermost = std::remove_cv_t<std::remove_all_extents_t<element>>;
    const std::uint64_t type[] = {static_cast<std::uint64_t>(detail::scalar_kind_of<innermost>()),
                                  sizeof(innermost)};
    std::string bytes(reinterpret_cast<const char*>(type), sizeof type);
    bytes.append(reinterpret_cast<const char*>(std::data(values)),
                 std::size(values) * sizeof(element));
    return define(constant_entry + name, std::move(bytes));
  }

private:
  friend class codelet;

  // What a name in `definitions_` starts with if it is not a macro's.
  static constexpr char cuda_entry = '\1';
  static constexpr char header_entry = '\2';
  static constexpr char constant_entry = '\3';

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

  /// The function that KILN_KERNEL marks, such as "md::reverse<float>". Throws errc::invalid if
  /// there is none, and errc::build if its template does not instantiate.
  kiln::kernel kernel(std::string_view name) const;
  /// Those of templates end in "<...>".
  std::vector<std::string> kernel_names() const;

private:
  friend class detail::codelet_handle;
  friend codelet detail::make_sequence(const char*, const char*, const void*,
                                       const std::vector<codelet>&);

  explicit codelet(const void* set) : handle_(set) {}
  static codelet from_symbols(const char* declared, const char* definition, const void* binary);

  detail::codelet_handle handle_;
};

/// A codelet whose `Slot`, a SYCL_EXTERNAL function that returns void, calls that of each of
/// `codelets` in turn. Throws errc::build if one does not define it.
template <auto Slot>
codelet sequence(const std::vector<codelet>& codelets) {
  return detail::make_sequence(__kiln_describe_function(reinterpret_cast<const void*>(Slot)),
                               __kiln_describe_function(reinterpret_cast<const void*>(
                                   detail::slot_traits<decltype(Slot)>::empty)),
                               &__dso_handle, codelets);
}

} // namespace sycl::ext::kiln
