// Readers of the formats that earlier releases wrote. Nothing writes them now.
//
// Each lists its own fields down to the integers, so that a change to today's format cannot reach
// it.
#include "base/format/released.hpp"

#include "base/format/serial.hpp"

namespace kiln::format {
namespace {

struct symbol_1 {
  std::string name;
  std::string signature;
};

struct capture_1 {
  std::uint8_t role;
  std::uint32_t offset;
  std::uint32_t size;
};

std::vector<symbol> upgraded(const std::vector<symbol_1>& old) {
  std::vector<symbol> symbols;
  symbols.reserve(old.size());
  for (const auto& [name, signature] : old) {
    symbols.push_back({name, signature});
  }
  return symbols;
}

} // namespace

template <>
struct layout<symbol_1> {
  static void visit(auto& archive, auto& value) { archive(value.name, value.signature); }
};

template <>
struct layout<capture_1> {
  static void visit(auto& archive, auto& value) { archive(value.role, value.offset, value.size); }
};

bool released::read_record_1(std::string_view payload, record& unit) {
  std::vector<capture_1> captures;
  std::vector<symbol_1> exports;
  std::vector<symbol_1> imports;
  kernel_attributes& attributes = unit.attributes;
  reader in(payload);
  in(unit.name, unit.is_kernel, unit.kind, unit.dimensions, unit.closure_size,
     unit.closure_alignment, captures);
  in(attributes.required_work_group_size, attributes.work_group_size_hint,
     attributes.required_sub_group_size, attributes.required_aspects);
  in(unit.features.fp16, unit.features.fp64, unit.features.atomic64);
  in(exports, imports, unit.constant_sizes, unit.bitcode);

  for (const auto& [role, offset, size] : captures) {
    unit.captures.push_back({static_cast<capture_role>(role), offset, size});
  }
  unit.features.has_plain_reducers = true;
  unit.exports = upgraded(exports);
  unit.imports = upgraded(imports);
  unit.producer = "Kiln 0.1.0, LLVM 19"; // No other release wrote this version.
  return in.finished();
}

} // namespace kiln::format
