// kiln bundle: what a program needs of Kiln and its toolchain, in one folder that can be moved.
#include "bundled_binaries.hpp"
#include "commands.hpp"

#include "base/compiler_flags.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "jobs/source_job.hpp"
#include "program/modules.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <optional>

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

struct request {
  std::vector<fs::path> inputs;
  fs::path output;
  bool has_text = true;
  bool has_libdevice = true;
  std::optional<arguments> warming_arguments;
};

request parse(const arguments& words) {
  request wanted;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--output" || *word == "-o") {
      wanted.output = word + 1 != words.end() ? *++word : "";
    } else if (word->starts_with("--output=")) {
      wanted.output = word->substr(word->find('=') + 1);
    } else if (*word == "--no-text") {
      wanted.has_text = false;
    } else if (*word == "--no-libdevice") {
      wanted.has_libdevice = false;
    } else if (*word == "--warm") {
      wanted.warming_arguments.emplace(word + 1, words.end());
      break;
    } else if (word->starts_with('-')) {
      throw usage_error("unknown option '" + *word + "'");
    } else {
      wanted.inputs.push_back(fs::absolute(*word));
    }
  }
  if (wanted.inputs.empty() || wanted.output.empty()) {
    throw usage_error("bundle needs a program, and a folder after --output");
  }
  wanted.output = fs::absolute(wanted.output);
  return wanted;
}

void require(const std::string& path, const char* advice) {
  if (!path_exists(path)) {
    throw std::runtime_error(concat("this installation has no ", path, "; ", advice));
  }
}

/// Clang's headers for other processors and languages are most of that folder.
bool is_for_another_target(const std::string& name) {
  return std::ranges::any_of(std::array{"__clang_", "altivec", "arm", "hexagon", "hvx", "lasx",
                                        "lsx", "msa", "opencl", "ppc", "riscv", "sifive",
                                        "vecintrin", "velintrin", "wasm"},
                             [&](const char* start) { return name.starts_with(start); });
}

/// Links are followed, since an archive or a wheel may not keep them.
void copy_folder(const fs::path& from, const fs::path& to,
                 bool (*is_left_out)(const std::string&) = nullptr) {
  fs::create_directories(to);
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    if (const fs::path name = entry.path().filename();
        is_left_out == nullptr || !is_left_out(name)) {
      fs::copy(entry, to / name, fs::copy_options::recursive | fs::copy_options::skip_existing);
    }
  }
}

void add_compiler_of_text(const std::string& root, bundled_binaries& binaries) {
  binaries.add_kilns(program::front_end_path(), "libexec/kiln-rtc");
  for (const char* folder : {"/include/sycl", "/include/kiln"}) {
    copy_folder(install_prefix() + folder, root + folder);
  }
  fs::create_directories(root + "/include/CL");
  fs::copy(install_prefix() + "/include/CL/sycl.hpp", root + "/include/CL");
  for (const auto& [in_toolchain, name] : standard_header_folders()) {
    copy_folder(in_toolchain, concat(root, bundled::standard_headers, '/', name),
                name == "clang" ? is_for_another_target : nullptr);
  }
  run_tool({root + "/libexec/kiln-rtc", "prelude"});
}

void add_notices(const request& wanted) {
  const fs::path notices = wanted.output / "share/doc/kiln";
  copy_folder(install_prefix() + "/share/doc/kiln", notices);
  if (!wanted.has_libdevice) {
    fs::remove_all(notices / "notices/libdevice");
  }
}

void warm_cache(const fs::path& program, const request& wanted) {
  const std::string cache = wanted.output.string() + bundled::cache;
  fs::create_directories(cache);
  fs::permissions(cache, static_cast<fs::perms>(0755));
  arguments command{
      "/usr/bin/env", "-u", "KILN_CACHE_MAX_MB", "KILN_CACHE_DIR=" + cache,
      "sh",           "-c", R"(exec "$0" "$@")", program}; // env would split a path at '='.
  std::ranges::copy(wanted.warming_arguments.value_or(arguments{}), std::back_inserter(command));
  run_tool(command);
  for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
    fs::permissions(entry, static_cast<fs::perms>(0644));
  }
}

void fill(const request& wanted) {
  const std::string root = wanted.output;
  fs::create_directories(root + "/lib/kiln");
  std::ofstream(root + bundled::marker) << "Kiln " KILN_VERSION "\n";
  bundled_binaries binaries(root, !std::ranges::any_of(wanted.inputs, is_program));
  binaries.add_kilns(install_prefix() + "/lib/libkiln.so", "lib/libkiln.so");
  binaries.add_kilns(install_prefix() + "/lib/kiln/shipping/libkiln-jit.so", "lib/libkiln-jit.so");
  binaries.add_kilns(toolchain_prefix() + "/lib/libsleef.so.3", "lib/libsleef.so.3");
  binaries.add_kilns(spirv_translator_path(), bundled::spirv_translator + 1);
  if (wanted.has_text) {
    add_compiler_of_text(root, binaries);
  }
  if (wanted.has_libdevice) {
    fs::create_directories(root + "/nvvm/libdevice");
    fs::copy(program::libdevice_path(), root + "/nvvm/libdevice/libdevice.10.bc");
  }
  add_notices(wanted);
  for (const fs::path& input : wanted.inputs) {
    binaries.add_users(input, (is_program(input) ? "bin/" : "lib/") + input.filename().string());
  }
  for (const fs::path& input : wanted.inputs) {
    if (wanted.warming_arguments && is_program(input)) {
      warm_cache(wanted.output / "bin" / input.filename(), wanted);
    }
  }
  for (const std::string& name : binaries.foreign()) {
    std::fprintf(stderr, "kiln: the bundle has %s, and no licence notice for it\n", name.c_str());
  }
}

} // namespace

int bundle(const arguments& words) {
  const request wanted = parse(words);
  std::ranges::for_each(wanted.inputs, is_program);
  if (fs::exists(wanted.output) &&
      !(fs::is_directory(wanted.output) && fs::is_empty(wanted.output))) {
    throw std::runtime_error(
        concat("'", wanted.output.string(), "' exists, and is not an empty folder"));
  }
  require(install_prefix() + "/lib/kiln/shipping",
          "in a build folder, run './dev build kiln_shipping'");
  require(install_prefix() + "/share/doc/kiln/notices", "it needs a toolchain that ./dev has made");
  if (wanted.has_libdevice && !path_exists(program::libdevice_path())) {
    throw std::runtime_error("libdevice is not found; set KILN_LIBDEVICE, or pass --no-libdevice");
  }
  try {
    fill(wanted);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(wanted.output, ignored);
    throw;
  }
  return 0;
}

} // namespace kiln::cli
