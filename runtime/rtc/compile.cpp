// Compiles a codelet's text to a record of generic IR.
//
// Every text starts from the prelude, all of SYCL and <cmath>. Its precompiled form is read
// lazily, in a few milliseconds; where a flag rules that out, the headers are parsed.
#include "outline/unit_writer.hpp"
#include "rtc/limits.hpp"
#include "rtc/session.hpp"
#include "signature.hpp"
#include "support/large_stack.hpp"
#include "support/paths.hpp"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace kiln::rtc {
namespace {

constexpr const char* definitions_file = "/kiln/definitions";

std::string prelude_header() { return install_prefix() + "/include/kiln/codelet_prelude.hpp"; }
std::string precompiled_prelude() { return install_prefix() + "/lib/kiln/codelet_prelude.pch"; }

class codelet_action final : public clang::ASTFrontendAction {
public:
  codelet_action(const std::string& name, std::string& record, bool& has_started)
      : name_(name), record_(record), has_started_(has_started) {}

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
    has_started_ = !compiler.getDiagnostics().hasErrorOccurred();
    compiler.createSema(getTranslationUnitKind(), nullptr);
    enforce_limits(compiler);
    ASTFrontendAction::ExecuteAction();
    if (!compiler.getDiagnostics().hasErrorOccurred()) {
      outline(*generator_->GetModule());
    }
  }

  void outline(llvm::Module& module) {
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
      externals.insert({&function, plugin::signature_of(*source)});
      if (!function.isDeclaration()) {
        exports.push_back(&function);
      }
    }
    plugin::device_code code(module, externals);
    record_ = plugin::write_functions(code, exports, name_).record;
  }

  const std::string& name_;
  std::string& record_;
  bool& has_started_;
  llvm::LLVMContext context_;
  clang::CodeGenerator* generator_ = nullptr;
};

/// Returns false if it stopped before it came to the text.
bool compile_with(const std::vector<std::string>& prelude, const program::source_job& job,
                  program::source_result& result) {
  bool has_started = false;
  const auto add_definitions = [&](clang::CompilerInvocation& invocation) {
    clang::PreprocessorOptions& preprocessor = invocation.getPreprocessorOpts();
    preprocessor.addRemappedFile(definitions_file,
                                 llvm::MemoryBuffer::getMemBufferCopy(job.definitions).release());
    preprocessor.Includes.emplace_back(definitions_file);
  };
  if (!run_clang(std::make_unique<codelet_action>(job.name, result.record, has_started), job,
                 prelude, add_definitions, result)) {
    result.record.clear();
  }
  return has_started;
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
} // namespace kiln::rtc

void kiln_rtc_compile(const kiln::program::source_job& job, kiln::program::source_result& result) {
  using namespace kiln::rtc;
  kiln::run_on_large_stack([&] {
    if (!keeps_prelude(job.flags) ||
        !compile_with({"-include-pch", precompiled_prelude()}, job, result)) {
      compile_with({"-include", prelude_header()}, job, result);
    }
  });
}

void kiln_rtc_write_prelude(std::string& diagnostics) {
  using namespace kiln::rtc;
  kiln::program::source_result result;
  const auto write_header = [](clang::CompilerInvocation& invocation) {
    clang::FrontendOptions& front_end = invocation.getFrontendOpts();
    front_end.Inputs = {clang::FrontendInputFile(
        prelude_header(), clang::InputKind(clang::Language::CXX).getHeader())};
    front_end.OutputFile = precompiled_prelude();
    front_end.IncludeTimestamps = false; // Copying an installation changes them.
    invocation.getLangOpts().PCHInstantiateTemplates = true;
  };
  kiln::run_on_large_stack([&] {
    if (!run_clang(std::make_unique<clang::GeneratePCHAction>(), {}, {}, write_header, result)) {
      diagnostics = result.diagnostics;
    }
  });
}
