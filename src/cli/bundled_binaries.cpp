// Copies programs and libraries into a bundle, each with the libraries that it loads.
#include "bundled_binaries.hpp"

#include "base/paths.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <elf.h>
#include <fstream>

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

std::string tool(const char* name) { return concat(toolchain_prefix(), "/bin/", name); }

/// The C library must match its loader, and a driver its kernel module.
bool belongs_to_the_machine(const std::string& name) {
  return std::ranges::any_of(std::array{"ld-linux", "libc.so", "libm.so", "libmvec.so", "libdl.so",
                                        "libpthread.so", "librt.so", "libutil.so", "libresolv.so",
                                        "libcuda.so", "libnvidia-"},
                             [&](const char* start) { return name.starts_with(start); });
}

/// Where the loader finds each library, from ldd's lines "NAME => PATH (ADDRESS)".
std::map<std::string, fs::path> libraries_of(const fs::path& binary) {
  std::map<std::string, fs::path> found;
  for (const std::string& line : split(run_tool({"/usr/bin/env", "ldd", binary}), '\n')) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t address = line.rfind(" (0x");
    if (arrow != std::string::npos && address != std::string::npos) {
      found[line.substr(1, arrow - 1)] = line.substr(arrow + 4, address - arrow - 4);
    }
  }
  return found;
}

/// The cut-down libraries give their symbols another version than the whole ones do.
void forget_llvms_version(const fs::path& binary) {
  std::vector<std::string> command{tool("patchelf"), binary};
  for (const std::string& symbol : split(run_tool({tool("llvm-nm"), "--dynamic", "--undefined-only",
                                                   "--just-symbol-name", binary}),
                                         '\n')) {
    if (const std::size_t at = symbol.find("@LLVM_"); at != std::string::npos) {
      command.insert(command.end(), {"--clear-symbol-version", symbol.substr(0, at)});
    }
  }
  if (command.size() > 2) {
    run_tool(command);
  }
}

/// The loader merges GNU's unique symbols across libraries, whatever their names. Two copies of
/// libstdc++ would then share the numbers of their locales' facets, and not the tables.
void unshare_unique_symbols(const fs::path& library) {
  std::fstream file(library, std::ios::in | std::ios::out | std::ios::binary);
  file.exceptions(std::ios::failbit);
  const auto read = [&]<typename T>(std::uint64_t offset, T value) {
    file.seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  };
  const Elf64_Ehdr header = read(0, Elf64_Ehdr{});
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr section = read(header.e_shoff + index * sizeof section, Elf64_Shdr{});
    for (std::uint64_t at = 0; section.sh_type == SHT_DYNSYM && at < section.sh_size;
         at += sizeof(Elf64_Sym)) {
      const std::uint64_t place = section.sh_offset + at + offsetof(Elf64_Sym, st_info);
      if (const std::uint8_t info = read(place, std::uint8_t{});
          ELF64_ST_BIND(info) == STB_GNU_UNIQUE) {
        file.seekp(static_cast<std::streamoff>(place))
            .put(ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(info)));
      }
    }
  }
}

} // namespace

std::string run_tool(const std::vector<std::string>& command) {
  process_result run = run_process(command);
  if (!run.succeeded) {
    std::string words;
    for (const std::string& word : command) {
      words += word + ' ';
    }
    throw std::runtime_error(concat(words, "failed:\n", run.errors));
  }
  return std::move(run.output);
}

bool is_program(const fs::path& binary) {
  if (!fs::is_regular_file(binary)) {
    throw std::runtime_error(concat("there is no file '", binary.string(), "'"));
  }
  run_tool({tool("patchelf"), "--version"});
  if (run_process({tool("patchelf"), "--print-needed", binary}).output.empty()) {
    throw std::runtime_error(
        concat("'", binary.string(), "' is not a dynamically linked program or library"));
  }
  return run_process({tool("patchelf"), "--print-interpreter", binary}).succeeded;
}

void bundled_binaries::add_users(const fs::path& source, const std::string& place) {
  add(source, place, false);
}

void bundled_binaries::add_kilns(const fs::path& source, const std::string& place) {
  add(source, place, true);
}

void bundled_binaries::add(const fs::path& source, const std::string& place, bool is_kilns) {
  if (const auto [known, is_new] = sources_.emplace(place, source); !is_new) {
    if (!is_kilns && !fs::equivalent(known->second, source)) {
      throw std::runtime_error(concat("both '", known->second.string(), "' and '", source.string(),
                                      "' would be ", place, "; rename one"));
    }
    return;
  }
  const fs::path copy = root_ / place;
  fs::create_directories(copy.parent_path());
  fs::copy_file(source, copy);
  fs::permissions(copy, static_cast<fs::perms>(0755));
  if (is_kilns) {
    run_tool({tool("llvm-strip"), "--strip-unneeded", copy});
    forget_llvms_version(copy);
  }

  std::vector<std::string> renames;
  const auto libraries = libraries_of(source);
  for (const std::string& name :
       split(run_tool({tool("patchelf"), "--print-needed", source}), '\n')) {
    if (name.empty() || belongs_to_the_machine(name)) {
      continue;
    }
    const auto found = libraries.find(name);
    // A library may rely on the program's path to find what is in the bundle already.
    if (found == libraries.end() && !sources_.contains("lib/" + name)) {
      throw std::runtime_error(
          concat("'", source.string(), "' needs ", name,
                 ", which is not found; set LD_LIBRARY_PATH, or name it first"));
    }
    const std::string here =
        found != libraries.end() ? add_library(name, found->second, is_kilns) : name;
    if (here != name) {
      renames.insert(renames.end(), {"--replace-needed", name, here});
    }
  }
  if (has_own_names_ && is_kilns && place.starts_with("lib/")) {
    renames.insert(renames.end(), {"--set-soname", copy.filename()});
    unshare_unique_symbols(copy);
  }
  if (!renames.empty()) {
    renames.insert(renames.begin(), {tool("patchelf"), copy});
    run_tool(renames);
  }
  // Unlike a RUNPATH, this comes before LD_LIBRARY_PATH.
  run_tool({tool("patchelf"), "--force-rpath", "--set-rpath", "$ORIGIN/../lib", copy});
}

std::string bundled_binaries::add_library(const std::string& name, const fs::path& source,
                                          bool is_for_kiln) {
  const bool is_llvm = name.starts_with("libLLVM.") || name.starts_with("libLLVM-kiln.");
  if (is_for_kiln && (is_llvm || name.starts_with("libclang-cpp."))) {
    std::string cut = is_llvm ? "libLLVM-kiln.so" : "libclang-kiln.so";
    add_kilns(concat(install_prefix(), "/lib/kiln/shipping/", cut), "lib/" + cut);
    return cut;
  }
  // Whatever a program was linked against, it gets this Kiln and the C++ library that goes with it.
  if (name == "libkiln.so") {
    add_kilns(concat(install_prefix(), "/lib/", name), "lib/" + name);
    return name;
  }
  const bool is_runtime = name.starts_with("libstdc++.") || name.starts_with("libgcc_s.");
  if (is_runtime || is_for_kiln) {
    std::string here = has_own_names_ ? "libkiln-" + name.substr(3) : name;
    add_kilns(is_runtime ? fs::path(toolchain_prefix()) / "lib" / name : source, "lib/" + here);
    return here;
  }
  if (!sources_.contains("lib/" + name)) {
    foreign_.insert(name);
    add_users(source, "lib/" + name);
  }
  return name;
}

} // namespace kiln::cli
