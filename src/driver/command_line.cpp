// Turns kiln++'s arguments into Clang's.
#include "command_line.hpp"

#include "base/compiler_flags.hpp"
#include "base/paths.hpp"
#include "dpcpp.hpp"
#include "export_markers.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace kiln::driver {
namespace {

using namespace std::string_view_literals;

/// Flags of DPC++ and AdaptiveCpp that choose what Kiln always does, or decides at run time.
constexpr std::array foreign_prefixes{"-fsycl"sv,  "-fno-sycl"sv,  "-sycl-std="sv,
                                      "--acpp-"sv, "--hipsycl-"sv, "--opensycl-"sv};
/// These also take the next argument.
constexpr std::array foreign_pair_prefixes{"-Xsycl-target-"sv};
constexpr std::array refused{"-fsycl-device-only"sv, "-fsycl-link"sv, "-fsycl-host-compiler"sv};
constexpr std::array stop_before_linking{
    "-c"sv, "-S"sv, "-E"sv, "-M"sv, "-MM"sv, "-fsyntax-only"sv, "--precompile"sv, "-r"sv};
constexpr std::array level_prefixes{"-O"sv, "-g1"sv, "-g2"sv, "-g3"sv, "-ggdb"sv, "-gdwarf"sv};
/// Flags whose next argument is not an input file.
constexpr std::array take_a_value{"-o"sv,       "-x"sv,       "-I"sv,      "-isystem"sv, "-D"sv,
                                  "-include"sv, "-MF"sv,      "-MT"sv,     "-MQ"sv,      "-L"sv,
                                  "-Xclang"sv,  "-Xlinker"sv, "-target"sv, "-mllvm"sv};

bool is_any(std::string_view argument, const auto& flags) {
  return std::ranges::find(flags, argument) != flags.end();
}

bool starts_with_any(std::string_view argument, const auto& prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return argument.starts_with(prefix); });
}

/// Splits a response file as GCC does: at white space, with quotes and backslashes.
std::vector<std::string> split_response_file(std::istream& file) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (char next = 0; file.get(next);) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(next)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) {
      words.emplace_back();
    }
    const bool is_escaped = next == '\\' && file.get(next);
    if (!is_escaped && (quote == 0 ? next == '"' || next == '\'' : next == quote)) {
      quote = quote == 0 ? next : '\0';
    } else {
      words.back() += next;
    }
  }
  return words;
}

void read_arguments(const std::vector<std::string>& arguments, command_line& user, int depth) {
  constexpr int max_nesting = 16;
  for (auto next = arguments.begin(); next != arguments.end(); ++next) {
    const std::string& argument = *next;
    const bool has_value = next + 1 != arguments.end();
    if (std::ifstream file;
        argument.starts_with('@') && depth < max_nesting && (file.open(argument.substr(1)), file)) {
      // A response file may be too long for a command line, so it stays one if it can.
      const std::vector<std::string> words = split_response_file(file);
      const std::size_t before = user.arguments.size();
      read_arguments(words, user, depth + 1);
      if (std::equal(words.begin(), words.end(), user.arguments.begin() + before,
                     user.arguments.end())) {
        user.arguments.resize(before);
        user.arguments.push_back(argument);
      }
    } else if (starts_with_any(argument, refused) && !argument.starts_with("-fsycl-link-")) {
      throw std::runtime_error("'" + argument +
                               "' has no counterpart: Kiln compiles host and device code together");
    } else if (starts_with_any(argument, foreign_pair_prefixes)) {
      next += has_value ? 1 : 0;
    } else if (argument == "--dpcpp") {
      user.is_dpcpp = true;
    } else if (const auto translated =
                   user.is_dpcpp ? translate_dpcpp_flag(argument, has_value ? next[1] : "")
                                 : std::nullopt) {
      std::ranges::copy(translated->replacement, std::back_inserter(user.arguments));
      user.chooses_level = user.chooses_level || is_any("-g", translated->replacement);
      next += translated->takes_next && has_value ? 1 : 0;
    } else if (argument == "--emit-codelet") {
      user.emit_codelet = true;
    } else if (!starts_with_any(argument, foreign_prefixes)) {
      user.arguments.push_back(argument);
      user.links = user.links && !is_any(argument, stop_before_linking);
      user.prints_version = user.prints_version || argument == "--version";
      user.chooses_level =
          user.chooses_level || argument == "-g" || starts_with_any(argument, level_prefixes);
      user.makes_library = user.makes_library || argument == "-shared";
      if (argument == "-" || !argument.starts_with('-')) {
        user.inputs.push_back(argument);
      }
      user.chooses_linker = user.chooses_linker || argument.starts_with("-fuse-ld=") ||
                            argument.starts_with("--ld-path=");
      if (is_any(argument, take_a_value) && has_value) {
        user.arguments.push_back(*++next);
        user.links = user.links && !(argument == "-x" && next->ends_with("-header"));
      }
    }
  }
}

} // namespace

command_line parse(const std::vector<std::string>& arguments, bool is_dpcpp) {
  command_line user{.is_dpcpp = is_dpcpp};
  read_arguments(arguments, user, 0);
  if (user.is_dpcpp != is_dpcpp) {
    return parse(arguments, true); // The flag also applies to those before it.
  }
  return user;
}

std::vector<std::string> clang_command(const command_line& user) {
  std::vector<std::string> command{clang_path(), "--start-no-unused-arguments"};
  const auto append = [&](const std::vector<std::string>& more) {
    command.insert(command.end(), more.begin(), more.end());
  };
  const std::string libraries = install_prefix() + "/lib";
  const std::string plugin = libraries + "/libkiln-plugin.so";
  append(standard_library_flags());
  append(sycl_flags(install_prefix()));
  if (user.is_dpcpp) {
    append(dpcpp_macros());
  }
  // Last in the search, so that the system's own headers come first.
  append({"-idirafter", libraries + "/kiln/opencl/include"});
  append({"-fplugin=" + plugin, "-fpass-plugin=" + plugin});
  // lld is the faster linker, and the one that understands this Clang's objects under LTO.
  if (!user.chooses_linker && path_exists(toolchain_prefix() + "/bin/ld.lld")) {
    append({"-fuse-ld=lld"});
  }
  append({"--end-no-unused-arguments"});
  append(user.arguments);
  if (user.links && user.makes_library) {
    if (const std::string script = script_for_markers(user.inputs); !script.empty()) {
      append({"-Wl," + script});
    }
  }
  if (user.links && !user.inputs.empty()) {
    const std::string toolchain_libraries = toolchain_prefix() + "/lib";
    append({"--start-no-unused-arguments", "-L" + libraries, "-L" + libraries + "/kiln/opencl/lib",
            "-Wl,--push-state,--as-needed,-Bdynamic", "-lkiln", "-Wl,--pop-state",
            "-Wl,-rpath," + libraries, "-Wl,-rpath," + toolchain_libraries,
            "-Wl,-rpath-link," + toolchain_libraries, "--end-no-unused-arguments"});
  }
  return command;
}

} // namespace kiln::driver
