// Loads compilers and drivers as guests of a process that belongs to someone else.
#include "base/lifecycle/libraries.hpp"

#include "base/lifecycle/late_destructors.hpp"
#include "base/paths.hpp"

#include <atomic>
#include <dlfcn.h>
#include <link.h>

namespace kiln {
namespace {

constinit std::atomic<const link_map*> first_guest = nullptr;

bool is_llvm(std::string_view path) { return path.find("/libLLVM") != std::string_view::npos; }

/// A shared libLLVM has versioned symbols, which keep releases apart. A copy that was linked into
/// the program or into another library has none, and would capture every call to LLVM.
bool exports_embedded_llvm() {
  void* constructor = dlsym(RTLD_DEFAULT, "_ZN4llvm11LLVMContextC1Ev");
  return constructor != nullptr && !is_llvm(binary_holding(constructor));
}

/// One of the program's threads may install a handler while another is in a guest. Code that was
/// loaded before any guest is the program's.
bool is_guests(void (*handler)(int)) {
  const std::optional<loaded_binary> binary = binary_at(reinterpret_cast<void*>(handler));
  const link_map* guest = first_guest;
  return binary && (is_llvm(binary->name) ||
                    (guest != nullptr && binary->position >= binary_at(guest->l_ld)->position));
}

/// OpenCL C's integer division must not trap, and a CPU's driver sees to that with a handler.
bool may_stay(std::size_t number, void (*programs)(int), void (*guests)(int)) {
  return number == SIGFPE && programs == SIG_DFL &&
         !is_llvm(binary_holding(reinterpret_cast<void*>(guests)));
}

/// LLVM installs its handlers once, the first time that anything writes a file, which in a driver
/// can be at any time and on any thread. This makes it happen now.
void spend_llvms_signal_handlers(void* library) {
  if (void* function = dlsym(library, "_ZN4llvm3sys20SetInterruptFunctionEPFvvE")) {
    reinterpret_cast<void (*)(void (*)())>(function)(nullptr);
  }
}

} // namespace

guest_call::guest_call() {
  sigaltstack(nullptr, &stack_);
  for (std::size_t number = 1; number < handlers_.size(); ++number) {
    sigaction(static_cast<int>(number), nullptr, &handlers_[number]);
  }
}

guest_call::~guest_call() {
  sigaltstack(&stack_, nullptr);
  for (std::size_t number = 1; number < handlers_.size(); ++number) {
    struct sigaction now{};
    sigaction(static_cast<int>(number), nullptr, &now);
    const auto before = handlers_[number].sa_handler;
    if (now.sa_handler != before && is_guests(now.sa_handler) &&
        !may_stay(number, before, now.sa_handler)) {
      sigaction(static_cast<int>(number), &handlers_[number], nullptr);
    }
  }
}

void* open_library(const std::string& path) {
  // Deep binding also bypasses a program's own malloc, so sanitizers refuse it.
  const bool binds_deeply =
      exports_embedded_llvm() && dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") == nullptr;
  const guest_call call;
  // Lazy binding saves resolving tens of thousands of LLVM's symbols that are never called.
  void* library =
      open_with_late_destructors(path, RTLD_LAZY | RTLD_LOCAL | (binds_deeply ? RTLD_DEEPBIND : 0));
  if (library != nullptr) {
    link_map* binary = nullptr;
    dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&binary));
    const link_map* none = nullptr;
    first_guest.compare_exchange_strong(none, binary);
    spend_llvms_signal_handlers(library);
  }
  return library;
}

} // namespace kiln
