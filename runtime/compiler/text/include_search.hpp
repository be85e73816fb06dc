// The order in which a text's headers are searched for: the folders that the user names come first.
#pragma once

#include "jobs/source_job.hpp"

#include <llvm/Support/VirtualFileSystem.h>

namespace kiln::rtc {

class include_search {
public:
  explicit include_search(const program::source_job& job);

  /// Stands for CPATH and CPLUS_INCLUDE_PATH. It goes after the job's own flags.
  const std::vector<std::string>& environment_flags() const { return environment_flags_; }

  /// Clang looks for a header in quotes beside the file first, but a text is no file, and lies in
  /// the working folder by chance. This hides each file there that a named folder has too.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
  hide_neighbours(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                  llvm::StringRef text_name) const;

private:
  std::vector<std::string> named_; ///< In the order of a search for a header in quotes.
  std::vector<std::string> environment_flags_;
};

} // namespace kiln::rtc
