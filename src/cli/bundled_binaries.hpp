// Copies programs and libraries into a bundle, each with the libraries that it loads.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace kiln::cli {

/// Throws, with its messages, if the tool fails. Returns its output.
std::string run_tool(const std::vector<std::string>& command);

/// Throws unless the file is a dynamically linked program or library.
bool is_program(const std::filesystem::path& binary);

class bundled_binaries {
public:
  /// A library is loaded into a process that may have an older libstdc++ or TBB already. So with
  /// `has_own_names` the toolchain's libraries get names that nothing else has.
  bundled_binaries(std::filesystem::path root, bool has_own_names)
      : root_(std::move(root)), has_own_names_(has_own_names) {}

  /// `place` is in a folder of the root. Both make the copy find its libraries in the bundle.
  void add_users(const std::filesystem::path& source, const std::string& place);
  /// It is stripped, and gets the cut-down LLVM and Clang.
  void add_kilns(const std::filesystem::path& source, const std::string& place);

  /// The libraries that came from neither Kiln nor its toolchain, whose notices it does not have.
  const std::set<std::string>& foreign() const { return foreign_; }

private:
  void add(const std::filesystem::path& source, const std::string& place, bool is_kilns);
  /// Returns its name in the bundle.
  std::string add_library(const std::string& name, const std::filesystem::path& source,
                          bool is_for_kiln);

  const std::filesystem::path root_;
  const bool has_own_names_;
  std::map<std::string, std::filesystem::path> sources_; ///< By place.
  std::set<std::string> foreign_;
};

} // namespace kiln::cli
