// Checks the arguments of a kernel from text against its parameters, and converts numbers.
//
// The program and the text each define their own structures, so names mean nothing. Two are alike
// if they have one size, and no place where they hold different kinds of number.
#include "program/arguments.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::program {
namespace {

using abi::argument_kind;
using abi::argument_type;
using abi::scalar_kind;
using abi::scalar_run;
using format::kernel_parameter;

[[noreturn]] void refuse(const text_kernel& kernel, std::size_t index, const argument_type& given,
                         const std::string& why) {
  const kernel_parameter& parameter = kernel.parameters()[index];
  std::string_view type = given.name();
  type = type.substr(0, type.size() - 1).substr(type.find("T = ") + 4);
  fail(errc::kernel_argument, "parameter ", index + 1, " of kernel '", kernel.record().name, "', ",
       parameter.name.empty() ? "which has no name" : concat("'", parameter.name, "'"),
       ", has the type '", parameter.type, "' and cannot take ",
       given.kind == argument_kind::bytes ? "these bytes" : concat("this '", type, "'"),
       why.empty() ? "" : ": ", why);
}

bool is_number(scalar_kind kind) {
  return kind != scalar_kind::none && kind != scalar_kind::address;
}

std::vector<scalar_run> scalars_of(const argument_type& type) {
  struct list : abi::scalar_sink {
    std::vector<scalar_run> runs;
  } found{{[](abi::scalar_sink& self, const scalar_run& run) {
    static_cast<list&>(self).runs.push_back(run);
  }}};
  type.list_scalars(type, found);
  return std::move(found.runs);
}

std::string describe(const scalar_run& run) {
  constexpr const char* kinds[] = {
      "",         "a bool", "a signed integer", "an unsigned integer", "a floating-point number",
      "a pointer"};
  return concat(kinds[static_cast<std::size_t>(run.kind) % std::size(kinds)], " of ", run.size * 8,
                " bits");
}

/// Where the two disagree, or an empty string. A union lists several scalars for one place.
std::string scalar_difference(std::span<const scalar_run> wanted,
                              std::span<const scalar_run> given) {
  const auto end = [](const scalar_run& run) { return run.offset + run.count * run.size; };
  // Bytes are often only storage for something else.
  const auto is_storage = [](const scalar_run& run) { return run.size == 1 && run.count > 1; };
  for (const scalar_run& own : wanted) {
    const auto agrees = [&](const scalar_run& other) {
      return is_storage(own) || is_storage(other) ||
             (other.kind == own.kind && other.size == own.size);
    };
    for (const scalar_run& other : given) {
      const std::uint64_t place = std::max(own.offset, other.offset);
      const auto excuses = [&](const scalar_run& any) {
        return any.offset <= place && place < end(any) && agrees(any);
      };
      if (place < std::min(end(own), end(other)) && std::ranges::none_of(given, excuses)) {
        return concat("at byte ", place, " the kernel has ", describe(own), ", and the program ",
                      describe(other));
      }
    }
  }
  return {};
}

/// Why the elements differ, or nothing if they are alike.
std::optional<std::string> element_difference(const kernel_parameter& wanted,
                                              const argument_type& given) {
  if (wanted.element_size == 0 || given.element_size == 0) {
    return std::nullopt;
  }
  if (wanted.is_vector && wanted.kind == argument_kind::pointer && !wanted.scalars.empty() &&
      given.scalar == wanted.scalars[0].kind && given.element_size == wanted.scalars[0].size) {
    return std::nullopt;
  }
  if (given.scalar != wanted.scalar) {
    return "";
  }
  if (given.element_size != wanted.element_size) {
    return given.scalar != scalar_kind::none
               ? ""
               : concat("the kernel's structure has ", wanted.element_size,
                        " bytes, and the program's ", given.element_size);
  }
  const std::string why = scalar_difference(wanted.scalars, scalars_of(given));
  return why.empty() ? std::nullopt : std::optional(why);
}

std::optional<std::string> difference(const kernel_parameter& wanted, const argument_type& given) {
  if (given.kind == argument_kind::value && wanted.kind == argument_kind::value) {
    return is_number(given.scalar) && is_number(wanted.scalar) ? std::nullopt
                                                               : element_difference(wanted, given);
  }
  const bool is_pointer = wanted.kind == argument_kind::pointer;
  if (given.kind == argument_kind::value ||
      (!is_pointer && (given.kind != wanted.kind || given.dimensions != wanted.dimensions))) {
    return "";
  }
  if (given.is_read_only && !wanted.is_read_only) {
    return "its elements are const";
  }
  return element_difference(wanted, given);
}

template <typename T>
T read(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Holds every number of either side exactly.
using any_number = long double;

any_number read_number(scalar_kind kind, std::size_t size, const void* bytes) {
  if (kind == scalar_kind::floating) {
    return size == 2   ? static_cast<float>(read<_Float16>(bytes))
           : size == 4 ? read<float>(bytes)
           : size == 8 ? read<double>(bytes)
                       : read<long double>(bytes);
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, size);
  const std::size_t spare = 64 - 8 * size;
  return kind == scalar_kind::signed_integer
             ? static_cast<any_number>(static_cast<std::int64_t>(bits << spare) >> spare)
             : static_cast<any_number>(bits);
}

bool needs_conversion(const kernel_parameter& wanted, const abi::argument& given) {
  return given.type->kind == argument_kind::value && is_number(given.type->scalar) &&
         (given.type->scalar != wanted.scalar || given.size != wanted.size);
}

/// False if C++ leaves the conversion undefined.
bool convert(const argument_type& given, const void* bytes, const kernel_parameter& wanted,
             std::byte* place) {
  const auto put = [&](auto value) {
    std::memcpy(place, &value, std::min<std::size_t>(wanted.size, sizeof value));
    return wanted.size <= sizeof value;
  };
  if (given.scalar != scalar_kind::floating && given.element_size > sizeof(std::uint64_t)) {
    return false;
  }
  const any_number value = read_number(given.scalar, given.element_size, bytes);
  if (wanted.scalar == scalar_kind::boolean) {
    return put(value != 0);
  }
  if (wanted.scalar == scalar_kind::floating) {
    return wanted.size == 2   ? put(static_cast<_Float16>(static_cast<double>(value)))
           : wanted.size == 4 ? put(static_cast<float>(value))
                              : put(static_cast<double>(value));
  }
  if (given.scalar == scalar_kind::floating) {
    const bool is_signed = wanted.scalar == scalar_kind::signed_integer;
    const any_number end = std::ldexp(any_number{1}, 8 * wanted.size - (is_signed ? 1 : 0));
    if (!(std::trunc(value) < end && std::trunc(value) >= (is_signed ? -end : 0))) {
      return false;
    }
  }
  return value < 0 ? put(static_cast<std::int64_t>(value)) : put(static_cast<std::uint64_t>(value));
}

} // namespace

void refuse_argument_count(const text_kernel& kernel, std::size_t given) {
  const auto parameters = kernel.parameters();
  std::string list;
  for (const kernel_parameter& each : parameters) {
    list += concat(list.empty() ? "" : ", ", each.type,
                   each.name.empty() || each.type.ends_with('*') ? "" : " ", each.name);
  }
  fail(errc::kernel_argument, "kernel '", kernel.record().name, "' takes ", parameters.size(),
       parameters.size() == 1 ? " argument (" : " arguments (", list, "), but was given ", given,
       given < parameters.size() && !parameters[given].name.empty()
           ? concat("; there is none for '", parameters[given].name, "'")
           : "");
}

void check_argument(const text_kernel& kernel, std::size_t index, const abi::argument& given) {
  const kernel_parameter& wanted = kernel.parameters()[index];
  const argument_type& type = *given.type;
  if (type.kind == argument_kind::bytes) {
    const bool holds_accessor = wanted.kind == argument_kind::local_accessor ||
                                std::ranges::count(wanted.plain, format::capture_role::accessor,
                                                   &format::capture::role) != 0;
    if (given.size != wanted.size || holds_accessor) {
      refuse(kernel, index, type,
             holds_accessor ? "" : concat("they are ", given.size, ", and it has ", wanted.size));
    }
  } else if (kernel.accepted(index).load(std::memory_order_relaxed) != &type) {
    if (const std::optional<std::string> why = difference(wanted, type)) {
      refuse(kernel, index, type, *why);
    }
    kernel.accepted(index).store(&type, std::memory_order_relaxed);
  }
}

bool is_copied(const kernel_parameter& wanted, const abi::argument& given) {
  return given.type->kind == argument_kind::pointer ||
         (given.type->kind == argument_kind::value && !needs_conversion(wanted, given));
}

void store_argument(const text_kernel& kernel, std::size_t index, const abi::argument& given,
                    std::byte* closure) {
  const kernel_parameter& wanted = kernel.parameters()[index];
  const argument_type& type = *given.type;
  std::byte* place = closure + wanted.offset;
  if (needs_conversion(wanted, given)) {
    if (!convert(type, given.bytes, wanted, place)) {
      refuse(kernel, index, type, "its value is out of range");
    }
  } else if (given.size == wanted.size) {
    std::memcpy(place, given.bytes, wanted.size);
  } else {
    refuse(kernel, index, type, "");
  }
}

} // namespace kiln::program
