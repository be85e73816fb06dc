// Compiles a codelet's text to a record of generic IR.
//
// Every text starts from the prelude, all of SYCL and <cmath>. Its precompiled form is read
// lazily, in a few milliseconds; where a flag or a changed header rules that out, the headers are
// parsed.
#include "text/compile.hpp"

#include "base/paths.hpp"
#include "outline/signature.hpp"
#include "outline/unit_writer.hpp"
#include "text/code_limits.hpp"
#include "text/limits.hpp"
#include "text/returns.hpp"
#include "text/session.hpp"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace kiln::rtc {
namespace {

constexpr const char* definitions_file = "/kiln/definitions";

std::string prelude_header() { return install_prefix() + "/include/kiln/codelet_prelude.hpp"; }
std::string precompiled_prelude() { return install_prefix() + "/lib/kiln/codelet_prelude.pch"; }

/// Clang checks a system header against the precompiled prelude only when it comes to need it.
class stale_prelude_watcher final : public clang::DiagnosticConsumer {
public:
  explicit stale_prelude_watcher(bool& is_usable) : is_usable_(is_usable) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& message) override {
    if (level >= clang::DiagnosticsEngine::Error &&
        message.getID() >= clang::diag::DIAG_START_SERIALIZATION &&
        message.getID() < clang::diag::DIAG_START_LEX) {
      is_usable_ = false;
    }
  }

private:
  bool& is_usable_;
};

class codelet_action final : public clang::ASTFrontendAction {
public:
  codelet_action(const std::string& name, program::source_result& result, bool& has_prelude)
      : name_(name), result_(result), has_prelude_(has_prelude) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    context_.setDiscardValueNames(true);
    generator_ = clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), "codelet", &compiler.getVirtualFileSystem(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(),
        context_);
    return std::unique_ptr<clang::ASTConsumer>(generator_);
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
    has_prelude_ = !diagnostics.hasErrorOccurred();
    diagnostics.setClient(new clang::ChainedDiagnosticConsumer(
        diagnostics.takeClient(), std::make_unique<stale_prelude_watcher>(has_prelude_)));
    compiler.createSema(getTranslationUnitKind(), nullptr);
    enforce_limits(compiler);
    ASTFrontendAction::ExecuteAction();
    if (!diagnostics.hasErrorOccurred()) {
      outline(*generator_->GetModule());
    }
  }

  void outline(llvm::Module& module) {
    trap_at_marked_ends(module);
    plugin::external_functions externals;
    std::vector<llvm::Function*> exports;
    for (llvm::Function& function : module) {
      const auto* source = llvm::dyn_cast_or_null<clang::FunctionDecl>(
          generator_->GetDeclForMangledName(function.getName()));
      // A C library function is nobody's to replace, and its type depends on the headers used.
      if (source == nullptr || source->getBuiltinID() != 0 ||
          !(function.hasExternalLinkage() || function.hasWeakLinkage())) {
        continue;
      }
      externals.insert(
          {&function,
           {.signature = plugin::signature_of(*source), .layouts = plugin::layouts_of(*source)}});
      if (!function.isDeclaration()) {
        exports.push_back(&function);
      }
    }
    plugin::device_code code(module, externals);
    result_.record =
        plugin::write_functions(code, exports, {.name = name_, .log = result_.diagnostics}).record;
    enforce_code_limits(code.module());
  }

  const std::string& name_;
  program::source_result& result_;
  bool& has_prelude_;
  llvm::LLVMContext context_;
  clang::CodeGenerator* generator_ = nullptr;
};

/// Returns false if the prelude could not be read.
bool compile_with(const std::vector<std::string>& prelude, const program::source_job& job,
                  program::source_result& result) {
  bool has_prelude = false;
  const auto adjust = [&](clang::CompilerInvocation& invocation) {
    mark_open_ends(invocation);
    clang::PreprocessorOptions& preprocessor = invocation.getPreprocessorOpts();
    preprocessor.addRemappedFile(definitions_file,
                                 llvm::MemoryBuffer::getMemBufferCopy(job.definitions).release());
    preprocessor.Includes.emplace_back(definitions_file);
  };
  if (!run_clang(std::make_unique<codelet_action>(job.name, result, has_prelude), job, prelude,
                 adjust, result)) {
    result.record.clear();
  }
  return has_prelude;
}

/// Clang accepts a precompiled header under some flags that would have changed its inline
/// functions.
bool keeps_prelude(const std::vector<std::string>& flags) {
  return llvm::none_of(flags, [](llvm::StringRef flag) {
    return flag.starts_with("-f") || flag.starts_with("-m") || flag.starts_with("-D_") ||
           flag.starts_with("-DSYCL") || flag == "-DNDEBUG";
  });
}

} // namespace

program::source_result compile(const program::source_job& job) {
  program::source_result result;
  if (!keeps_prelude(job.flags) ||
      !compile_with({"-include-pch", precompiled_prelude()}, job, result)) {
    compile_with({"-include", prelude_header()}, job, result);
  }
  return result;
}

std::optional<std::string> write_prelude() {
  program::source_result result;
  const auto write_header = [](clang::CompilerInvocation& invocation) {
    clang::FrontendOptions& front_end = invocation.getFrontendOpts();
    front_end.Inputs = {clang::FrontendInputFile(
        prelude_header(), clang::InputKind(clang::Language::CXX).getHeader())};
    front_end.OutputFile = precompiled_prelude();
    front_end.IncludeTimestamps = false; // Copying an installation changes them.
    invocation.getLangOpts().PCHInstantiateTemplates = true;
  };
  if (run_clang(std::make_unique<clang::GeneratePCHAction>(), {}, {}, write_header, result)) {
    return std::nullopt;
  }
  return result.diagnostics;
}

} // namespace kiln::rtc
