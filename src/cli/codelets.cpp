// kiln emit-codelet and kiln prelude
#include "commands.hpp"

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "jobs/source_job.hpp"

#include <sycl/ext/kiln/codelet.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace kiln::cli {

int emit_codelet(const arguments& words) {
  sycl::ext::kiln::codelet_options options;
  std::vector<std::string> flags;
  std::string input;
  std::string output;
  for (auto word = words.begin(); word != words.end(); ++word) {
    /// What follows a flag, in the same word or the next.
    const auto value_after = [&](std::size_t length) {
      if (word->size() == length && word + 1 == words.end()) {
        throw usage_error(concat("'", *word, "' needs a value"));
      }
      return word->size() > length ? word->substr(length) : *++word;
    };
    if (word->starts_with("-o")) {
      output = value_after(2);
    } else if (*word == "--cuda") {
      options.cuda();
    } else if (word->starts_with("-D")) {
      const std::string definition = value_after(2);
      const std::size_t equals = definition.find('=');
      options.define(definition.substr(0, equals),
                     equals == std::string::npos ? "1" : definition.substr(equals + 1));
    } else if (*word == "-I" || *word == "-U" || *word == "-isystem" || *word == "-include" ||
               *word == "-iquote") {
      flags.push_back(*word);
      flags.push_back(value_after(word->size()));
    } else if (word->starts_with('-')) {
      flags.push_back(*word);
    } else if (!std::exchange(input, *word).empty()) {
      throw usage_error("a codelet is compiled from one file");
    }
  }
  if (input.empty()) {
    throw usage_error("no file to compile");
  }
  if (input.ends_with(".cu")) {
    options.cuda();
  }
  const std::optional<std::string> text = read_file(input);
  if (!text) {
    throw std::runtime_error(concat("cannot read '", input, "': ", std::strerror(errno)));
  }
  if (output.empty()) {
    const std::string name = input.substr(input.rfind('/') + 1);
    output = name.substr(0, name.rfind('.')) + ".kcl";
  }
  // This text is a file, so the headers beside it come first, as with any compiler.
  const std::filesystem::path folder = std::filesystem::path(input).parent_path();
  options.flag("-iquote").flag(folder.empty() ? "." : folder.string());
  for (const std::string& flag : flags) {
    options.flag(flag);
  }
  const auto code = sycl::ext::kiln::codelet::from_source(*text, options.name(input));
  std::fputs(code.log().c_str(), stderr);
  code.save(output);
  return 0;
}

int write_prelude(const arguments& words) {
  expect_no_arguments(words);
  make_folders(install_prefix() + "/lib/kiln", 0777);
  const process_result run = run_process({program::front_end_path(), "prelude"});
  if (!run.succeeded) {
    throw std::runtime_error("the prelude cannot be precompiled:\n" + run.errors);
  }
  return 0;
}

} // namespace kiln::cli
