// The real file system, with a list of every file that Clang looks for in it.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <set>

namespace kiln::plugin {

/// Also refuses devices and pipes, which could be read for ever.
class recording_file_system final : public llvm::vfs::ProxyFileSystem {
public:
  recording_file_system() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    llvm::ErrorOr<llvm::vfs::Status> found = ProxyFileSystem::status(path);
    if (found && found->isDirectory()) {
      return found;
    }
    paths.insert(path.str());
    if (found && !found->isRegularFile()) {
      return std::make_error_code(std::errc::invalid_argument);
    }
    return found;
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine& path) override {
    if (const auto found = status(path); !found) {
      return found.getError();
    }
    return ProxyFileSystem::openFileForRead(path);
  }

  std::set<std::string> paths;
};

} // namespace kiln::plugin
