// A kernel from text, which takes arguments where a lambda has captures.
#pragma once

#include "base/format/parameters.hpp"
#include "program/codelet.hpp"
#include "program/jit_kernel.hpp"

namespace kiln::program {

/// How a launch passes one argument.
enum class passing : char { plain, specialized, local_pointer };

/// Thread-safe.
class text_kernel {
public:
  /// `stored` is one of `home`'s kernels.
  text_kernel(std::shared_ptr<const codelet> home, const format::record& stored);

  /// The kernel `name` of `code`, which is compiled again if that is the instance of a template.
  /// Throws errc::invalid if it has none such, and errc::build if the template refuses.
  static std::shared_ptr<const text_kernel> find(const std::shared_ptr<const codelet>& code,
                                                 std::string_view name);

  const format::record& record() const { return record_; }
  std::span<const format::kernel_parameter> parameters() const { return parameters_; }

  /// What the rest of the runtime launches. `ways` has a `passing` for each parameter.
  jit_kernel& form(int dimensions, std::string_view ways) const;

  /// The form for arguments of just these types, if `note_as_copied` has been told of them.
  jit_kernel* form_if_copied(int dimensions, std::span<const abi::argument> given) const;
  /// Arguments of these types suit the parameters, and need only to be copied to their places.
  void note_as_copied(int dimensions, std::span<const abi::argument> given, jit_kernel& form) const;

  /// The last type of argument that was found to suit a parameter.
  std::atomic<const abi::argument_type*>& accepted(std::size_t index) const {
    return accepted_[index];
  }

private:
  struct known_form {
    int dimensions;
    std::string ways;
    std::shared_ptr<jit_kernel> kernel;
  };

  /// More than its address, at which a library that is loaded later may describe another type.
  struct known_type {
    static known_type of(const abi::argument& given) {
      return {given.type, given.size, given.type->kind, given.type->scalar,
              given.type->is_specialized};
    }
    bool operator==(const known_type&) const = default;

    const abi::argument_type* address;
    std::size_t size;
    abi::argument_kind kind;
    abi::scalar_kind scalar;
    bool is_specialized;
  };
  struct copied_call {
    bool is(int other_dimensions, std::span<const abi::argument> given) const;

    int dimensions;
    std::vector<known_type> types;
    jit_kernel* form;
  };

  std::shared_ptr<const codelet> home_;
  format::record record_; ///< Its bitcode lies in `home_`.
  std::vector<format::kernel_parameter> parameters_;
  mutable std::vector<std::atomic<const abi::argument_type*>> accepted_;
  mutable growing_list<known_form> forms_;
  mutable growing_list<copied_call> copied_calls_;
};

/// Those that are compiled, then those of the templates, which end in "<...>".
std::vector<std::string> kernel_names(const codelet& code);

} // namespace kiln::program
