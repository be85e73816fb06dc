// Checks the arguments of a kernel from text against its parameters, and converts numbers.
#pragma once

#include "program/text_kernel.hpp"

namespace kiln::program {

/// Throws errc::kernel_argument.
[[noreturn]] void refuse_argument_count(const text_kernel& kernel, std::size_t given);

/// Throws errc::kernel_argument, and names the parameter, unless it can take `given`.
void check_argument(const text_kernel& kernel, std::size_t index, const abi::argument& given);

/// Whether every checked argument of this type goes to its place unchanged.
bool is_copied(const format::kernel_parameter& wanted, const abi::argument& given);

/// Writes a checked argument to its place. An accessor for a pointer is left to the caller.
void store_argument(const text_kernel& kernel, std::size_t index, const abi::argument& given,
                    std::byte* closure);

} // namespace kiln::program
