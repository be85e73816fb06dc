// Compiles a file without the standard headers of <sycl/sycl.hpp> if only they make it fail.
#include "frontend/name_clashes.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace kiln::plugin {
namespace {

constexpr const char* lean_macro = "KILN_NO_STANDARD_HEADERS";

/// Parses as far as the first error.
class trial_parse final : public clang::ASTFrontendAction {
  struct until_error final : clang::ASTConsumer {
    explicit until_error(const clang::DiagnosticsEngine& engine) : diagnostics(engine) {}
    bool HandleTopLevelDecl(clang::DeclGroupRef) override {
      return !diagnostics.hasErrorOccurred();
    }
    const clang::DiagnosticsEngine& diagnostics;
  };

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    return std::make_unique<until_error>(compiler.getDiagnostics());
  }
};

bool parses(const clang::CompilerInvocation& options) {
  clang::CompilerInstance compiler;
  compiler.setInvocation(std::make_shared<clang::CompilerInvocation>(options));
  compiler.getFrontendOpts().ProgramAction = clang::frontend::ParseSyntaxOnly;
  compiler.getHeaderSearchOpts().Verbose = false;
  compiler.getDependencyOutputOpts() = {};
  compiler.getDiagnosticOpts().DiagnosticSerializationFile.clear();
  compiler.createDiagnostics(new clang::IgnoringDiagConsumer);
  trial_parse action;
  compiler.ExecuteAction(action);
  return !compiler.getDiagnostics().hasErrorOccurred();
}

/// Stands between a compilation and what prints its diagnostics.
class error_watcher final : public clang::DiagnosticConsumer {
public:
  explicit error_watcher(clang::CompilerInstance& compiler)
      : compiler_(compiler),
        options_(std::make_shared<clang::CompilerInvocation>(compiler.getInvocation())),
        printer_(*compiler.getDiagnostics().getClient()),
        owned_printer_(compiler.getDiagnostics().takeClient()) {
    options_->getPreprocessorOpts().addMacroDef(lean_macro);
  }

private:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level == clang::DiagnosticsEngine::Error && NumErrors == 0 && is_parsing() &&
        compiler_.getPreprocessor().isMacroDefined("KILN_DETAIL_STANDARD_HEADERS") &&
        parses(*options_)) {
      start_again();
    }
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    printer_.HandleDiagnostic(level, diagnostic);
  }

  bool is_parsing() const { return compiler_.hasSema() && !has_ended_; }

  [[noreturn]] void start_again() {
    compiler_.clearOutputFiles(/*EraseFiles=*/true);
    clang::CompilerInstance compiler;
    compiler.setInvocation(options_);
    compiler.getFrontendOpts().LLVMArgs.clear(); // They have taken effect.
    compiler.createDiagnostics();
    const bool succeeded = clang::ExecuteCompilerInvocation(&compiler);
    compiler.getDiagnosticClient().finish();
    llvm::sys::Process::Exit(succeeded ? 0 : 1);
  }

  void BeginSourceFile(const clang::LangOptions& language,
                       const clang::Preprocessor* preprocessor) override {
    printer_.BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override {
    has_ended_ = true;
    printer_.EndSourceFile();
  }
  void finish() override { printer_.finish(); }

  clang::CompilerInstance& compiler_;
  std::shared_ptr<clang::CompilerInvocation> options_;
  clang::DiagnosticConsumer& printer_;
  std::unique_ptr<clang::DiagnosticConsumer> owned_printer_;
  bool has_ended_ = false;
};

} // namespace

void watch_for_name_clashes(clang::CompilerInstance& compiler) {
  // A pipe cannot be read twice, and -verify expects errors. A header that the user precompiled can
  // bring the standard ones even to the second compilation, which must not start a third.
  const clang::FrontendInputFile& input = compiler.getFrontendOpts().Inputs[0];
  if (input.isFile() && input.getFile() != "-" && llvm::sys::fs::is_regular_file(input.getFile()) &&
      !compiler.getDiagnosticOpts().VerifyDiagnostics &&
      !llvm::is_contained(llvm::make_first_range(compiler.getPreprocessorOpts().Macros),
                          lean_macro)) {
    compiler.getDiagnostics().setClient(new error_watcher(compiler));
  }
}

} // namespace kiln::plugin
