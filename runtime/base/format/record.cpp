// The stored form of a unit of generic IR, in binaries and in .kcl files.
#include "base/format/record.hpp"

#include "base/format/parameters.hpp"
#include "base/format/released.hpp"
#include "base/format/serial.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace kiln::format {

template <>
struct layout<symbol> {
  static void visit(auto& archive, auto& value) { archive(value.name, value.signature); }
};

namespace {

/// Calls `visit(tag, is_required, fields)` for each section, in the order of writing. `fields`
/// takes a writer or a reader.
void for_each_section(auto& unit, auto& producer, const auto& visit) {
  visit("producer", false, [&](auto& archive) { archive(producer); });
  visit("unit", true, [&](auto& archive) { archive(unit.name, unit.is_kernel); });
  visit("launch", true, [&](auto& archive) {
    archive(unit.kind, unit.dimensions, unit.closure_size, unit.closure_alignment, unit.captures);
  });
  visit("needs", true, [&](auto& archive) {
    auto& attributes = unit.attributes;
    archive(attributes.required_work_group_size, attributes.work_group_size_hint,
            attributes.required_sub_group_size, attributes.required_aspects);
    archive(unit.features.fp16, unit.features.fp64, unit.features.atomic64);
  });
  visit("symbols", true,
        [&](auto& archive) { archive(unit.exports, unit.imports, unit.constant_sizes); });
  visit("layouts", false, [&](auto& archive) {
    for (auto* symbols : {&unit.exports, &unit.imports}) {
      for (auto& function : *symbols) {
        archive(function.layouts);
      }
    }
  });
  visit("warps", false, [&](auto& archive) { archive(unit.features.prefers_warps); });
  visit("reducers", false, [&](auto& archive) { archive(unit.features.has_plain_reducers); });
  visit("log", false, [&](auto& archive) { archive(unit.log); });
  visit("parameters", false, [&](auto& archive) { archive(unit.parameters); });
  visit("kernels", false,
        [&](auto& archive) { archive(unit.kernels, unit.kernel_templates, unit.source); });
  visit("bitcode", true, [&](auto& archive) { archive(unit.bitcode); });
}

constexpr const char* inconsistent = "it is damaged: its fields are inconsistent";

std::string read_sections(std::string_view payload, record& unit) {
  std::vector<section> sections;
  if (!deserialize(payload, sections)) {
    return inconsistent;
  }
  std::string why;
  for_each_section(unit, unit.producer, [&](std::string_view tag, bool is_required, auto fields) {
    const auto found = std::ranges::find(sections, tag, &section::tag);
    if (found == sections.end()) {
      why = is_required ? concat("it is damaged: it lacks the section '", tag, "'") : why;
      return;
    }
    reader in(found->bytes);
    fields(in);
    if (std::erase_if(sections, [&](const section& part) { return part.tag == tag; }) != 1 ||
        !in.finished()) {
      why = inconsistent;
    }
  });
  if (const auto unknown = std::ranges::find(sections, true, &section::is_required);
      unknown != sections.end()) {
    return concat("it is too new: ", unit.producer.empty() ? "its producer" : unit.producer,
                  " wrote the section '", unknown->tag,
                  "', which this Kiln (" KILN_VERSION ") cannot read; upgrade Kiln");
  }
  return why;
}

bool is_consistent(const record& unit) {
  const auto fits = [&](const capture& part) {
    return std::uint64_t{part.offset} + part.size <= unit.closure_size;
  };
  return std::ranges::all_of(unit.captures, fits) && unit.dimensions >= 1 && unit.dimensions <= 3;
}

} // namespace

std::string write_record(const record& unit) {
  constexpr std::string_view producer = "Kiln " KILN_VERSION ", LLVM " KILN_LLVM_VERSION;
  std::uint32_t count = 0;
  writer sections;
  for_each_section(unit, producer, [&](std::string_view tag, bool is_required, auto fields) {
    writer out;
    fields(out);
    sections(section{tag, is_required, out.bytes});
    ++count;
  });
  return seal(record_kind, serialize(count) + sections.bytes);
}

std::string read_record(std::string_view& bytes, record& unit) {
  envelope opened;
  std::string why = unseal(record_kind, bytes, opened);
  if (!why.empty()) {
    return why;
  }
  unit = {.hash = opened.hash};
  if (opened.version == 1) {
    why = released::read_record_1(opened.payload, unit) ? "" : inconsistent;
  } else {
    why = read_sections(opened.payload, unit);
  }
  return why.empty() && !is_consistent(unit) ? inconsistent : why;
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
