// The order in which a text's headers are searched for: the folders that the user names come first.
#include "text/include_search.hpp"

#include "text/session.hpp"

#include <clang/Driver/Options.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kiln::rtc {
namespace {

namespace options = clang::driver::options;
namespace vfs = llvm::vfs;

std::string with_slash(llvm::StringRef folder) { return folder.rtrim('/').str() + "/"; }

class hiding_file_system final : public vfs::ProxyFileSystem {
public:
  hiding_file_system(llvm::IntrusiveRefCntPtr<vfs::FileSystem> files, llvm::StringRef text_folder,
                     std::vector<std::string> named)
      : ProxyFileSystem(std::move(files)), beside_text_(with_slash(text_folder)),
        named_(std::move(named)) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    if (is_hidden(path.str())) {
      return std::make_error_code(std::errc::no_such_file_or_directory);
    }
    return ProxyFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (is_hidden(path.str())) {
      return std::make_error_code(std::errc::no_such_file_or_directory);
    }
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  /// The file system below sees each probe, so the cache notices when an answer would change.
  bool is_file(const llvm::Twine& path) {
    const llvm::ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
    return found && found->isRegularFile();
  }

  bool is_hidden(llvm::StringRef path) {
    llvm::StringRef header = path;
    const auto is_being_searched = [&](llvm::StringRef folder) {
      const std::string inside = with_slash(folder);
      return inside.size() > beside_text_.size() && path.starts_with(inside);
    };
    if (!header.consume_front(beside_text_) || llvm::any_of(named_, is_being_searched)) {
      return false;
    }
    const auto holder = llvm::find_if(
        named_, [&](const std::string& folder) { return is_file(folder + "/" + header); });
    return holder != named_.end() && with_slash(*holder) != beside_text_;
  }

  std::string beside_text_;
  std::vector<std::string> named_;
};

} // namespace

include_search::include_search(const program::source_job& job) {
  const llvm::opt::InputArgList flags = parse_flags(job.flags);
  std::vector<std::string> general = flags.getAllArgValues(options::OPT_I);
  llvm::append_range(general, flags.getAllArgValues(options::OPT_isystem));
  named_ = flags.getAllArgValues(options::OPT_iquote);
  llvm::append_range(named_, general);

  const auto add = [&](llvm::StringRef variable, const char* flag) {
    for (const llvm::StringRef part : llvm::split(variable, ':')) {
      const std::string folder = part.empty() ? "." : part.str();
      // Clang would move a named folder that is here too to its place among the system's.
      const auto is_same = [&](const std::string& named) {
        return llvm::sys::fs::equivalent(named, folder);
      };
      if (!variable.empty() && llvm::none_of(general, is_same)) {
        environment_flags_.insert(environment_flags_.end(), {flag, folder});
      }
    }
  };
  add(job.cpath, flags.hasArg(options::OPT_isystem) ? "-isystem" : "-I");
  add(job.cplus_include_path, "-cxx-isystem");
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem>
include_search::hide_neighbours(llvm::IntrusiveRefCntPtr<vfs::FileSystem> files,
                                llvm::StringRef text_name) const {
  const llvm::StringRef folder = llvm::sys::path::parent_path(text_name);
  return llvm::makeIntrusiveRefCnt<hiding_file_system>(std::move(files),
                                                       folder.empty() ? "." : folder, named_);
}

} // namespace kiln::rtc
