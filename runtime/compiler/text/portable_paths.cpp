// Shows Clang the installation at `portable_prefix`.
#include "text/portable_paths.hpp"

#include "base/paths.hpp"

namespace kiln::rtc {
namespace {

namespace vfs = llvm::vfs;

/// LLVM's own redirection would make every other path absolute, and the cache needs them as given.
class portable_file_system final : public vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    llvm::ErrorOr<vfs::Status> found = ProxyFileSystem::status(from_portable(path.str()));
    return found ? vfs::Status::copyWithNewName(*found, path) : found;
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    return vfs::File::getWithPath(ProxyFileSystem::openFileForRead(from_portable(path.str())),
                                  path);
  }
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem>
with_portable_paths(llvm::IntrusiveRefCntPtr<vfs::FileSystem> real) {
  return llvm::makeIntrusiveRefCnt<portable_file_system>(std::move(real));
}

void spell_out_portable_paths(std::string& messages, std::size_t first) {
  const std::string_view portable = portable_prefix;
  while ((first = messages.find(portable, first)) != std::string::npos) {
    messages.replace(first, portable.size(), install_prefix());
    first += install_prefix().size();
  }
}

} // namespace kiln::rtc
