// kiln inspect: finds the records in a file, and compiles them without running anything.
#include "commands.hpp"

#include "base/files.hpp"
#include "base/format/parameters.hpp"
#include "base/paths.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "program/builder.hpp"
#include "program/codelet.hpp"
#include "program/link_plan.hpp"
#include "program/variant.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <deque>

namespace kiln::cli {
namespace {

struct request {
  std::string file;
  std::string kernel;
  std::string form;
  program::codelet_set::members codelets;
};

std::string contents_of(const std::string& path) {
  std::optional<std::string> bytes = read_file(path);
  if (!bytes) {
    throw std::runtime_error(concat("cannot read '", path, "': ", std::strerror(errno)));
  }
  return *std::move(bytes);
}

request parse(const arguments& words) {
  request wanted;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool has_value = word + 1 != words.end();
    if (*word == "--kernel" && has_value) {
      wanted.kernel = *++word;
    } else if (*word == "--codelet" && has_value) {
      ++word;
      wanted.codelets.push_back(program::codelet::from_kcl(contents_of(*word), *word));
    } else if (*word == "--ir" || *word == "--spirv" || *word == "--ptx" || *word == "--asm") {
      wanted.form = word->substr(2);
    } else if (word->starts_with('-') || !std::exchange(wanted.file, *word).empty()) {
      throw usage_error(concat("unexpected argument '", *word, "'"));
    }
  }
  if (wanted.file.empty()) {
    throw usage_error("kiln inspect needs a file");
  }
  return wanted;
}

/// A file's kernels and functions. The defaults of specialization constants are in the host's data,
/// which is not loaded, so they are zero.
class found_units final : public program::function_scope {
public:
  explicit found_units(const std::string& path) {
    const std::string bytes = contents_of(path);
    const format::search_result found = format::find_records(bytes);
    for (const auto& [at, record] : found.records) {
      const auto* start = reinterpret_cast<const unsigned char*>(&bytes[at]);
      units.emplace_back(bytes.substr(at, format::sealed_size(start)), *this);
    }
    if (units.empty()) {
      throw std::runtime_error(concat("'", path, "' holds no device code that can be read",
                                      found.refusal.empty() ? "" : ": ", found.refusal));
    }
  }

  const program::unit* find(std::string_view name, const program::unit_origin&) const override {
    const auto defines = [&](const program::unit& code) {
      return std::ranges::count(code.record().exports, name, &format::symbol::name) != 0;
    };
    const auto found = std::ranges::find_if(units, defines);
    return found != units.end() ? &*found : nullptr;
  }
  std::uint64_t version() const override { return 0; }

  std::deque<program::unit> units;
};

void describe(std::size_t index, const format::record& unit) {
  constexpr const char* kinds[] = {"single_task", "range", "nd_range"};
  std::string text = concat(index, ": ", unit.is_kernel ? "kernel " : "code ", unit.name, "\n   ");
  if (unit.is_kernel) {
    text +=
        concat(kinds[static_cast<std::size_t>(unit.kind) % std::size(kinds)], ", ",
               unit.parameters.empty() ? concat(unit.dimensions, "-D, ") : "", unit.closure_size,
               unit.parameters.empty() ? " bytes captured, " : " bytes of arguments, ");
  }
  text += concat(unit.bitcode.size(), " bytes of IR, from ", unit.producer, "\n");
  std::vector<format::kernel_parameter> parameters;
  std::ignore = format::deserialize(unit.parameters, parameters);
  for (const format::kernel_parameter& parameter : parameters) {
    text += concat("   takes ", parameter.type, parameter.type.ends_with('*') ? "" : " ",
                   parameter.name, "\n");
  }
  for (const std::string& pattern : unit.kernel_templates) {
    text += concat("   can make the kernels ", pattern, "<...>\n");
  }
  for (const format::symbol& function : unit.exports) {
    text += concat("   defines ", demangle(function.name), "\n");
  }
  for (const format::symbol& function : unit.imports) {
    text += function.signature.empty() ? "" : concat("   calls ", demangle(function.name), "\n");
  }
  std::fputs(text.c_str(), stdout);
}

std::string through_tool(const std::string& tool, arguments command, std::string_view input) {
  command.insert(command.begin(), concat(toolchain_prefix(), "/bin/", tool));
  process_result result = run_process(command, input);
  if (!result.succeeded) {
    throw std::runtime_error(result.errors);
  }
  return std::move(result.output);
}

std::string compile_for(const request& wanted, const program::unit& kernel) {
  using program::code_format;
  program::target device{.sub_group_size = 8};
  if (wanted.form == "spirv") {
    device = {.format = code_format::spirv, .is_cpu = false, .max_parameter_bytes = 1024};
  } else if (wanted.form == "ptx") {
    device = {.format = code_format::ptx,
              .processor = "sm_90",
              .is_cpu = false,
              .is_cuda = true,
              .sub_group_size = 32,
              .max_parameter_bytes = 4096};
  }
  const program::codelet_set* codelets = program::codelet_set::create(wanted.codelets);
  const auto keep_alive = codelets->share();
  codelets->release();
  program::job work = program::start_job(kernel.record(), device);
  // A kernel from text takes a range of any dimensions.
  work.dimensions = kernel.record().parameters.empty() ? work.dimensions : 3;
  program::plan_link(kernel, {.codelets = codelets}, work);
  std::string code = program::compile(work).artifact.code;
  switch (device.format) {
  case code_format::spirv:
    return through_tool("spirv-dis", {"-"}, code);
  case code_format::cpu:
    return through_tool("llvm-objdump", {"-dr", "--no-show-raw-insn", "-"}, code);
  default:
    return code;
  }
}

} // namespace

int inspect(const arguments& words) {
  const request wanted = parse(words);
  const found_units file(wanted.file);
  const bool by_index = wanted.kernel.find_first_not_of("0123456789") == std::string::npos;
  std::size_t shown = 0;
  int status = 0;
  for (std::size_t index = 0; index < file.units.size(); ++index) {
    const program::unit& unit = file.units[index];
    const format::record& record = unit.record();
    const bool matches = by_index ? wanted.kernel.empty() || wanted.kernel == std::to_string(index)
                                  : record.name.find(wanted.kernel) != std::string::npos;
    if (!matches || (!record.is_kernel && !wanted.form.empty() && wanted.form != "ir")) {
      continue;
    }
    ++shown;
    if (wanted.form.empty()) {
      describe(index, record);
      continue;
    }
    try {
      const std::string code = wanted.form == "ir" ? through_tool("llvm-dis", {"-"}, record.bitcode)
                                                   : compile_for(wanted, unit);
      std::printf("%s %zu: %s\n%s", wanted.form == "ptx" ? "//" : ";", index, record.name.c_str(),
                  code.c_str());
    } catch (const std::exception& error) {
      std::fprintf(stderr, "kiln: %s\n", error.what());
      status = 1;
    }
  }
  if (shown == 0) {
    throw std::runtime_error(concat("no kernel of '", wanted.file, "' matches"));
  }
  return status;
}

} // namespace kiln::cli
