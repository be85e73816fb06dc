// Has text compiled in another process, where nothing that it asks of Clang can harm this one.
//
// Loading Clang takes longer than compiling a short text, so a process is kept for the next.
#include "program/front_end.hpp"

#include "base/channel.hpp"
#include "base/error.hpp"
#include "base/process.hpp"
#include "program/modules.hpp"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>
#include <sys/socket.h>
#include <sys/stat.h>

namespace kiln::program {
namespace {

[[noreturn]] void cannot_start(const std::string& cause) {
  fail(errc::build, "Kiln's compiler cannot be started: ", cause,
       "; 'kiln doctor' checks the installation");
}

ino_t inode_of(const descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/// One front end. It ends when its socket closes, so it is never waited for or signalled.
class connection {
public:
  connection() {
    if (is_bundle() && !path_exists(front_end_path())) {
      fail(errc::build, "this program cannot compile text, because it was bundled with --no-text");
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      cannot_start(std::strerror(errno));
    }
    socket_ = above_standard_streams(descriptor(ends[0]));
    inode_ = inode_of(socket_);
    const process_result start =
        run_process({front_end_path(), "serve"}, above_standard_streams(descriptor(ends[1])));
    if (!start.succeeded) {
      cannot_start(start.errors.empty() ? "it crashed" : start.errors);
    }
  }
  connection(const connection&) = delete;
  connection& operator=(const connection&) = delete;
  ~connection() {
    if (inode_of(socket_) != inode_) {
      socket_.release();
    }
  }

  /// Not after a fork or a change of user, nor if the program has closed files that it did not
  /// open.
  bool is_ours() const {
    return process_ == getpid() && user_ == geteuid() && inode_of(socket_) == inode_;
  }

  /// Nothing if the process has ended.
  std::optional<source_result> ask(const std::string& request) const {
    if (!send_message(socket_, request)) {
      return std::nullopt;
    }
    // The launch will need the JIT, and this thread would only wait.
    if (static constinit std::atomic_flag is_loaded; !is_loaded.test_and_set()) {
      preload_module("kiln-jit");
    }
    const std::optional<std::string> answer = receive_message(socket_);
    source_result result;
    return answer && format::deserialize(*answer, result) ? std::optional(std::move(result))
                                                          : std::nullopt;
  }

private:
  descriptor socket_;
  ino_t inode_ = 0;
  pid_t process_ = getpid();
  uid_t user_ = geteuid();
};

/// With no lock and no destructor, so that it works after a fork and while the program exits.
std::array<std::atomic<connection*>, 16> idle;

std::unique_ptr<connection> take_idle() {
  for (std::atomic<connection*>& slot : idle) {
    if (std::unique_ptr<connection> found(slot.exchange(nullptr)); found && found->is_ours()) {
      return found;
    }
  }
  return nullptr;
}

void keep_idle(std::unique_ptr<connection> used) {
  for (std::atomic<connection*>& slot : idle) {
    if (connection* none = nullptr; slot.compare_exchange_strong(none, used.get())) {
      std::ignore = used.release();
      return;
    }
  }
}

} // namespace

void start_front_end() { keep_idle(std::make_unique<connection>()); }

source_result run_front_end(const source_job& job) {
  std::error_code deleted;
  const std::string request =
      format::serialize(job, std::filesystem::current_path(deleted).string());
  // One that was kept may have ended since, as it does when idle or after a refusal.
  std::unique_ptr<connection> front_end = take_idle();
  std::optional<source_result> result = front_end ? front_end->ask(request) : std::nullopt;
  if (!result) {
    front_end = std::make_unique<connection>();
    result = front_end->ask(request);
  }
  if (!result) {
    return {.diagnostics = job.name + ": error: Clang crashed on it, or was killed; code that is "
                                      "nested very deeply can cause that\n"};
  }
  keep_idle(std::move(front_end));
  return *std::move(result);
}

} // namespace kiln::program
