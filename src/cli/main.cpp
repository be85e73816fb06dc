// kiln: lists devices, looks after the cache, inspects binaries and checks an installation.
#include "commands.hpp"

#include <cstdio>
#include <string_view>

namespace {

using namespace kiln::cli;

struct command {
  std::string_view name;
  int (*run)(const arguments&);
  const char* usage;
  const char* summary;
};

constexpr command commands[] = {
    {"devices", list_devices, "", "list the devices"},
    {"cache", manage_cache, " [show|clear]", "show or clear the cache"},
    {"inspect", inspect,
     " FILE [--kernel INDEX|NAME] [--ir|--spirv|--ptx|--asm] [--codelet FILE.kcl]...",
     "list the kernels of a binary, object or codelet, or print their code"},
    {"doctor", doctor, "", "check the installation, and run a kernel on each device"},
    {"bundle", bundle, " PROGRAM... --output DIR [--no-text] [--no-libdevice] [--warm [ARG]...]",
     "make a folder in which the programs run on another machine"},
    {"emit-codelet", emit_codelet, " FILE.cpp [-o FILE.kcl] [FLAGS]", "as kiln++ --emit-codelet"},
    {"prelude", write_prelude, "",
     "precompile the codelets' headers, after the system's have changed"}};

void print_usage(std::FILE* out) {
  std::fputs("usage:\n", out);
  for (const command& each : commands) {
    std::fprintf(out, "  kiln %s%s\n      %s\n", std::string(each.name).c_str(), each.usage,
                 each.summary);
  }
  std::fputs("\nenvironment:\n", out);
#define KILN_SETTING(member, variable, meaning)                                                    \
  std::fprintf(out, "  %-18s %s\n", variable, meaning);
#include "base/settings.def"
#undef KILN_SETTING
}

int dispatch(const arguments& words) {
  if (words.empty()) {
    throw usage_error("no command given");
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print_usage(stdout);
    return 0;
  }
  if (words[0] == "--version") {
    std::puts("kiln " KILN_VERSION);
    return 0;
  }
  for (const command& each : commands) {
    if (each.name == words[0]) {
      return each.run({words.begin() + 1, words.end()});
    }
  }
  throw usage_error("unknown command '" + words[0] + "'");
}

} // namespace

int main(int argc, char** argv) {
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const usage_error& error) {
    std::fprintf(stderr, "kiln: %s\n", error.what());
    print_usage(stderr);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln: %s\n", error.what());
    return 1;
  }
}
