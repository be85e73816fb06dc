// The out-of-line part of kiln::codelet.
#include <sycl/ext/kiln/codelet.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "ext/kernel_state.hpp"
#include "program/registry.hpp"
#include "program/sequence.hpp"
#include "program/source_cache.hpp"

#include <cerrno>
#include <cstring>

namespace {

namespace program = kiln::program;
using kiln::concat;
using kiln::fail;

/// Reads what `__kiln_describe_function` gave.
kiln::format::symbol external_symbol(const char* description) {
  kiln::format::symbol function{description, description + std::strlen(description) + 1};
  if (function.signature.empty()) {
    fail(sycl::errc::invalid, "a codelet needs '", kiln::demangle(function.name),
         "' to be declared SYCL_EXTERNAL, with external linkage");
  }
  return function;
}

std::string definition_line(const std::string& name, const std::string& value) {
  std::string line = concat("#define ", name, " ");
  for (const char character : value) {
    line += character == '\n' || character == '\r' ? ' ' : character;
  }
  return line + "\n";
}

/// A later entry takes the place of an earlier one of its name.
template <typename Entry>
void put(std::vector<Entry>& entries, Entry added) {
  std::erase_if(entries, [&](const Entry& each) { return each.name == added.name; });
  entries.push_back(std::move(added));
}

/// Reads what `codelet_options::constant` wrote.
program::source_constant constant_from(std::string name, std::string_view value) {
  std::uint64_t type[2] = {};
  value.remove_prefix(value.copy(reinterpret_cast<char*>(type), sizeof type));
  return {std::move(name), static_cast<kiln::abi::scalar_kind>(type[0]), type[1],
          std::string(value)};
}

} // namespace

namespace sycl::detail {

ext::kiln::codelet make_sequence(const char* slot, const char* empty, const void* binary,
                                 const std::vector<ext::kiln::codelet>& parts) {
  if (parts.empty()) {
    return ext::kiln::codelet::from_symbols(slot, empty, binary);
  }
  program::codelet_set::members all;
  for (const ext::kiln::codelet& part : parts) {
    all.push_back(set_of(part.handle_).codelets().front());
  }
  return ext::kiln::codelet(
      program::codelet_set::create({program::make_sequence(external_symbol(slot), all)}));
}

codelet_handle::codelet_handle(const ext::kiln::codelet& one) noexcept : set_(one.handle_.set_) {
  retain();
}

codelet_handle::codelet_handle(const std::vector<ext::kiln::codelet>& several) {
  program::codelet_set::members all;
  for (const ext::kiln::codelet& one : several) {
    all.push_back(set_of(one.handle_).codelets().front());
  }
  set_ = program::codelet_set::create(std::move(all));
}

void codelet_handle::retain() const noexcept { set_of(*this).retain(); }
void codelet_handle::release() const noexcept { set_of(*this).release(); }

} // namespace sycl::detail

namespace sycl::ext::kiln {

codelet codelet::from_source(std::string_view text, const codelet_options& options) {
  program::source_job job{
      .text = std::string(text), .name = options.name_, .flags = options.flags_};
  for (const auto& [name, value] : options.definitions_) {
    if (name.starts_with(codelet_options::cuda_entry)) {
      job.is_cuda = true;
    } else if (name.starts_with(codelet_options::header_entry)) {
      put(job.headers, {name.substr(1), value});
    } else if (name.starts_with(codelet_options::constant_entry)) {
      put(job.constants, constant_from(name.substr(1), value));
    } else {
      job.definitions += definition_line(name, value);
    }
  }
  return codelet(program::codelet_set::create({program::compile_source(std::move(job))}));
}

codelet codelet::from_symbols(const char* declared, const char* definition, const void* binary) {
  const std::string name = external_symbol(definition).name;
  const program::unit* unit = program::loaded_functions().find(name, {.binary = binary});
  if (unit == nullptr) {
    fail(errc::invalid, "codelet::from_function found no definition of '", ::kiln::demangle(name),
         "' for the device; compile the file that defines it with kiln++");
  }
  return codelet(program::codelet_set::create(
      {std::make_shared<program::codelet>(unit->bytes(), external_symbol(declared))}));
}

codelet codelet::from_file(const std::string& path) {
  const std::optional<std::string> bytes = ::kiln::read_file(path);
  if (!bytes) {
    fail(errc::invalid, "cannot read the codelet '", path, "': ", std::strerror(errno));
  }
  return codelet(program::codelet_set::create({program::codelet::from_kcl(*bytes, path)}));
}

void codelet::save(const std::string& path) const {
  if (!::kiln::replace_file(path, set_of(handle_).codelets().front()->to_kcl(), 0666)) {
    fail(errc::invalid, "cannot write the codelet '", path, "': ", std::strerror(errno));
  }
}

std::string codelet::log() const { return set_of(handle_).codelets().front()->record().log; }

} // namespace sycl::ext::kiln
