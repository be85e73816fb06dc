// kiln inspect: finds the records in a file, and compiles them without running anything.
#include "commands.hpp"

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "program/builder.hpp"
#include "program/codelet.hpp"
#include "program/link_plan.hpp"
#include "program/registry.hpp"
#include "program/variant.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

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

/// A file's units, registered as if the file had been loaded.
class found_image {
public:
  explicit found_image(const std::string& path) : bytes_(contents_of(path)) {
    std::size_t most_constants = 0;
    std::uint32_t largest_constant = 0;
    const format::search_result found = format::find_records(bytes_);
    for (const auto& [at, record] : found.records) {
      units_.push_back({reinterpret_cast<const unsigned char*>(&bytes_[at]), &image_,
                        record.is_kernel ? this : nullptr});
      most_constants = std::max(most_constants, record.constant_sizes.size());
      for (const std::uint32_t size : record.constant_sizes) {
        largest_constant = std::max(largest_constant, size);
      }
    }
    if (units_.empty()) {
      throw std::runtime_error(concat("'", path, "' holds no device code that can be read",
                                      found.refusal.empty() ? "" : ": ", found.refusal));
    }
    // The defaults of specialization constants are in the host's data, which is not loaded.
    zeros_.resize(largest_constant);
    ids_.assign(most_constants, zeros_.data());
    for (abi::unit& unit : units_) {
      unit.specialization_ids = ids_.data();
    }
    image_ = {abi::image_version, static_cast<std::uint32_t>(units_.size()), units_.data(), this};
    program::register_image(image_);
  }
  found_image(const found_image&) = delete;
  found_image& operator=(const found_image&) = delete;
  ~found_image() { program::unregister_image(image_); }

  const std::vector<abi::unit>& units() const { return units_; }

private:
  std::string bytes_;
  std::string zeros_;
  std::vector<const void*> ids_;
  std::vector<abi::unit> units_;
  abi::image image_{};
};

void describe(std::size_t index, const format::record& unit) {
  constexpr const char* kinds[] = {"single_task", "range", "nd_range"};
  std::string text = concat(index, ": ", unit.is_kernel ? "kernel " : "code ", unit.name, "\n   ");
  if (unit.is_kernel) {
    text += concat(kinds[static_cast<std::size_t>(unit.kind) % std::size(kinds)], ", ",
                   unit.dimensions, "-D, ", unit.closure_size, " bytes captured, ");
  }
  text += concat(unit.bitcode.size(), " bytes of IR, from ", unit.producer, "\n");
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

std::string compile_for(const request& wanted, const abi::unit& kernel) {
  using program::code_format;
  program::target device{.sub_group_size = 8};
  if (wanted.form == "spirv") {
    device = {.format = code_format::spirv, .max_parameter_bytes = 1024};
  } else if (wanted.form == "ptx") {
    device = {.format = code_format::ptx,
              .processor = "sm_90",
              .is_cpu = false,
              .sub_group_size = 32,
              .max_parameter_bytes = 4096};
  }
  const program::codelet_set* codelets = program::codelet_set::create(wanted.codelets);
  const auto keep_alive = codelets->share();
  codelets->release();
  program::job work = program::start_job(program::record_of(kernel), device);
  program::plan_link({.kernel = &kernel, .codelets = codelets}, work);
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
  const found_image image(wanted.file);
  const bool by_index = wanted.kernel.find_first_not_of("0123456789") == std::string::npos;
  std::size_t shown = 0;
  int status = 0;
  for (std::size_t index = 0; index < image.units().size(); ++index) {
    const abi::unit& unit = image.units()[index];
    const format::record& record = program::record_of(unit);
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
