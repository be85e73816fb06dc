// The stored form of a unit of generic IR, in binaries and in .kcl files.
#include "base/format/record.hpp"

#include "base/format/serial.hpp"

#include <algorithm>

namespace kiln::format {

template <>
struct layout<symbol> {
  static void visit(auto& archive, auto& value) { archive(value.name, value.signature); }
};

template <>
struct layout<capture> {
  static void visit(auto& archive, auto& value) { archive(value.role, value.offset, value.size); }
};

template <>
struct layout<record> {
  static void visit(auto& archive, auto& unit) {
    archive(unit.name, unit.is_kernel, unit.kind, unit.dimensions, unit.closure_size,
            unit.closure_alignment, unit.captures);
    auto& attributes = unit.attributes;
    archive(attributes.required_work_group_size, attributes.work_group_size_hint,
            attributes.required_sub_group_size, attributes.required_aspects);
    archive(unit.features.fp16, unit.features.fp64, unit.features.atomic64);
    archive(unit.exports, unit.imports, unit.constant_sizes, unit.bitcode);
  }
};

std::string write_record(const record& unit) { return seal(record_kind, serialize(unit)); }

std::string read_record(std::string_view& bytes, record& unit) {
  envelope opened;
  if (std::string why = unseal(record_kind, bytes, opened); !why.empty()) {
    return why;
  }
  const auto fits = [&](const capture& part) {
    return std::uint64_t{part.offset} + part.size <= unit.closure_size;
  };
  if (!deserialize(opened.payload, unit) || !std::ranges::all_of(unit.captures, fits) ||
      unit.dimensions < 1 || unit.dimensions > 3) {
    return "it is damaged: its fields are inconsistent";
  }
  unit.hash = opened.hash;
  return {};
}

search_result find_records(std::string_view file) {
  search_result found;
  for (std::size_t at = 0; (at = file.find(record_kind.magic, at)) != std::string::npos; ++at) {
    std::string_view rest = file.substr(at);
    record unit;
    if (std::string why = read_record(rest, unit); why.empty()) {
      found.records.push_back({at, std::move(unit)});
    } else {
      found.refusal = std::move(why);
    }
  }
  return found;
}

} // namespace kiln::format
