// Makes a kernel's record from a function of a text.
#pragma once

#include "outline/device_code.hpp"
#include "text/declarations.hpp"

namespace clang {
class CodeGenerator;
class Sema;
} // namespace clang

namespace kiln::rtc {

/// A kernel, and the function that calls it with the arguments in a closure.
struct kernel_entry {
  llvm::Function* kernel;
  llvm::Function* entry;
  format::record record;
};

/// Appended to a text, it instantiates the kernel `name`.
std::string request_for(const std::string& name);

/// The entry of the kernel that was requested, or else of each. Reports errors through Clang.
std::vector<kernel_entry> make_entries(clang::Sema& sema, clang::CodeGenerator& generator,
                                       const declarations& found);

/// Returns the record's bytes.
std::string write_kernel(plugin::device_code& code, const kernel_entry& kernel);

} // namespace kiln::rtc
