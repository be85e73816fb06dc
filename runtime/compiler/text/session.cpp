// One run of Clang, with its diagnostics and the files that it looks at collected.
#include "text/session.hpp"

#include "base/compiler_flags.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "outline/recording_file_system.hpp"
#include "text/include_search.hpp"
#include "text/portable_paths.hpp"
#include "text/returns.hpp"

#include <clang/Driver/Options.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace kiln::rtc {
namespace {

/// Once the messages are this long only errors are added, and no one message is longer.
constexpr std::size_t max_message_bytes = std::size_t{64} << 10;

class bounded_printer final : public clang::TextDiagnosticPrinter {
public:
  bounded_printer(llvm::raw_string_ostream& messages, clang::DiagnosticOptions& options)
      : TextDiagnosticPrinter(messages, &options), text_(messages.str()) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& message) override {
    const std::size_t before = text_.size();
    if (before >= max_message_bytes && level < clang::DiagnosticsEngine::Error) {
      text_ +=
          std::exchange(is_full_, true) ? "" : "note: further warnings and notes are left out\n";
      return;
    }
    TextDiagnosticPrinter::HandleDiagnostic(level, message);
    spell_out_portable_paths(text_, before);
    if (text_.size() - before > max_message_bytes) {
      text_.replace(before + max_message_bytes, std::string::npos, "...\n");
    }
  }

private:
  std::string& text_;
  bool is_full_ = false;
};

std::unique_ptr<clang::CompilerInvocation>
make_invocation(const program::source_job& job, const std::vector<std::string>& arguments,
                const include_search& search, llvm::raw_ostream& messages) {
  // -O2 gives the IR the information that the JIT's optimiser needs; no pass runs here.
  std::vector<std::string> command{clang_path(), "-std=c++20", "-O2", "-fno-math-errno",
                                   "-ferror-limit=10"};
  // With modules, Clang reads the prelude's declarations of every built-in function at its start.
  llvm::append_range(command, std::array{"-Xclang", "-fno-cxx-modules"});
  for (const auto& flags : {standard_library_flags(), sycl_flags(portable_prefix), arguments,
                            job.flags, search.environment_flags()}) {
    llvm::append_range(command, flags);
  }
  llvm::append_range(command, std::array{"-x", "c++", "-"});
  const std::vector<char*> words = argument_vector(command);

  llvm::IntrusiveRefCntPtr options(new clang::DiagnosticOptions);
  clang::CreateInvocationOptions settings;
  settings.Diags = clang::CompilerInstance::createDiagnostics(
      options.get(), new clang::TextDiagnosticPrinter(messages, options.get()));
  auto invocation =
      clang::createInvocation(std::vector<const char*>(words.begin(), words.end() - 1), settings);
  return settings.Diags->hasErrorOccurred() ? nullptr : std::move(invocation);
}

void read_from_memory(clang::CompilerInvocation& invocation, const program::source_job& job) {
  const std::string name = job.name.empty() || job.name == "-" ? "codelet.cpp" : job.name;
  clang::FrontendOptions& front_end = invocation.getFrontendOpts();
  front_end.Inputs = {clang::FrontendInputFile(name, clang::Language::CXX)};
  front_end.DisableFree = false;
  invocation.getCodeGenOpts().MainFileName = name;
  clang::PreprocessorOptions& preprocessor = invocation.getPreprocessorOpts();
  preprocessor.addRemappedFile(name,
                               llvm::MemoryBuffer::getMemBufferCopy(job.text, name).release());
  preprocessor.DisablePragmaDebugCrash = true;
  invocation.getDiagnosticOpts().ShowColors = false;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
with_files(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> real, const clang_setup& setup) {
  if (setup.files.empty()) {
    return real;
  }
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(real));
  both->pushOverlay(memory); // First, since it gives relative paths their working folder.
  for (const auto& [path, contents] : setup.files) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(contents, path));
  }
  return both;
}

} // namespace

llvm::opt::InputArgList parse_flags(const std::vector<std::string>& flags) {
  const std::vector<char*> words = argument_vector(flags);
  unsigned missing_at = 0;
  unsigned missing_count = 0;
  return clang::driver::getDriverOptTable().ParseArgs(
      llvm::ArrayRef<const char*>(words.data(), flags.size()), missing_at, missing_count,
      llvm::opt::Visibility(clang::driver::options::ClangOption));
}

bool run_clang(std::unique_ptr<clang::FrontendAction> action, const program::source_job& job,
               const clang_setup& setup,
               llvm::function_ref<void(clang::CompilerInvocation&)> adjust,
               program::source_result& result) {
  result.diagnostics.clear();
  llvm::raw_string_ostream messages(result.diagnostics);
  const include_search search(job);
  std::shared_ptr<clang::CompilerInvocation> invocation =
      make_invocation(job, setup.arguments, search, messages);
  if (invocation == nullptr) {
    return false;
  }
  read_from_memory(*invocation, job);
  const std::string name = invocation->getCodeGenOpts().MainFileName;
  adjust(*invocation);

  clang::CompilerInstance compiler;
  compiler.setInvocation(invocation);
  compiler.createDiagnostics(new bounded_printer(messages, compiler.getDiagnosticOpts()));
  require_returns(compiler.getDiagnostics());
  compiler.setVerboseOutputStream(llvm::nulls());
  const llvm::IntrusiveRefCntPtr files(new plugin::recording_file_system);
  compiler.createFileManager(
      search.hide_neighbours(with_files(with_portable_paths(files), setup), name));
  const bool succeeded = compiler.ExecuteAction(*action);
  files->paths.erase(name);
  result.paths.assign(files->paths.begin(), files->paths.end());
  action.reset();
  return succeeded;
}

} // namespace kiln::rtc
