// The second parse of a file whose code tests __SYCL_DEVICE_ONLY__, under kiln++ --dpcpp.
#include "frontend/device_pass.hpp"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/IR/Module.h>

namespace kiln::plugin {
namespace {

constexpr llvm::StringLiteral device_macro = "__SYCL_DEVICE_ONLY__";
/// A precompiled header forgets the names that it only tested, so one that met that defines this.
constexpr llvm::StringLiteral reminder_macro = "__KILN_NEEDS_DEVICE_PASS__";

/// Programs choose their portable device code by the target's macros. Generic IR has one address
/// space, so the attributes that name one expand to nothing.
constexpr const char* device_definitions[] = {
    "__SYCL_DEVICE_ONLY__=1", "__SPIR__=1",    "__SPIR64__=1",   "opencl_constant=",
    "opencl_global=",         "opencl_local=", "opencl_private="};

/// Clang gives its plugins' two halves no way to each other but this.
struct host_parse {
  clang::CompilerInstance* compiler = nullptr;
  std::shared_ptr<clang::CompilerInvocation> options;
};
host_parse host;

bool is_defined(clang::CompilerInstance& compiler, llvm::StringRef name) {
  return llvm::any_of(compiler.getPreprocessorOpts().Macros, [&](const auto& macro) {
    return !macro.second && llvm::StringRef(macro.first).split('=').first == name;
  });
}

/// A warning of Kiln's own, which -Werror does not reach: such programs have always compiled.
class test_watcher final : public clang::PPCallbacks {
public:
  explicit test_watcher(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

private:
  using location = clang::SourceLocation;
  using definition = clang::MacroDefinition;

  void Ifdef(location, const clang::Token& name, const definition&) override { check(name); }
  void Ifndef(location, const clang::Token& name, const definition&) override { check(name); }
  void Defined(const clang::Token& name, const definition&, clang::SourceRange) override {
    check(name);
  }
  void If(location, clang::SourceRange condition, ConditionValueKind) override { check(condition); }
  void Elif(location, clang::SourceRange condition, ConditionValueKind value, location) override {
    if (value != CVK_NotEvaluated) {
      check(condition);
    }
  }

  void check(const clang::Token& name) {
    if (name.getIdentifierInfo()->getName() == device_macro) {
      warn(name.getLocation());
    }
  }

  void check(clang::SourceRange condition) {
    if (!preprocessor_.getSourceManager().isInSystemHeader(condition.getBegin()) &&
        clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(condition),
                                    preprocessor_.getSourceManager(), preprocessor_.getLangOpts())
            .contains(device_macro)) {
      warn(condition.getBegin());
    }
  }

  void warn(location where) {
    clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    if (!diagnostics.getIgnoreAllWarnings() && !preprocessor_.isMacroDefined(device_macro) &&
        !preprocessor_.getSourceManager().isInSystemHeader(where) &&
        !std::exchange(has_warned_, true)) {
      diagnostics.Report(where, diagnostics.getCustomDiagID(
                                    clang::DiagnosticsEngine::Warning,
                                    "__SYCL_DEVICE_ONLY__ is never defined, so kernels get the "
                                    "host's side of this test; compile with --dpcpp"));
    }
  }

  clang::Preprocessor& preprocessor_;
  bool has_warned_ = false;
};

void set_device_options(clang::CompilerInvocation& options) {
  clang::PreprocessorOptions& preprocessor = options.getPreprocessorOpts();
  for (const char* definition : device_definitions) {
    preprocessor.addMacroDef(definition);
  }
  // The project's own precompiled header holds the host's side, so its source is read instead.
  if (!preprocessor.ImplicitPCHInclude.empty()) {
    preprocessor.Includes.insert(preprocessor.Includes.begin(),
                                 host.compiler->getASTReader()->getOriginalSourceFile().str());
    preprocessor.ImplicitPCHInclude.clear();
  }
  options.getHeaderSearchOpts().Verbose = false;
  options.getDependencyOutputOpts() = {};
  options.getFrontendOpts().ProgramAction = clang::frontend::EmitLLVM;
  options.getCodeGenOpts().DisableLLVMPasses = true;
  options.getCodeGenOpts().PassPlugins.clear();
  options.getCodeGenOpts().OptRecordFile.clear();
  clang::DiagnosticOptions& diagnostics = options.getDiagnosticOpts();
  diagnostics.IgnoreWarnings = true; // The host's parse has given most of them.
  diagnostics.DiagnosticSerializationFile.clear();
}

/// Lists the headers that only the device reads in the host's dependency file.
void add_dependencies(const clang::SourceManager& device) {
  clang::PPCallbacks* listeners = host.compiler->getPreprocessor().getPPCallbacks();
  for (unsigned index = 0; listeners != nullptr && index < device.local_sloc_entry_size();
       ++index) {
    const clang::SrcMgr::SLocEntry& entry = device.getLocalSLocEntry(index);
    if (entry.isFile() && entry.getFile().getContentCache().OrigEntry) {
      const clang::FileEntryRef file = *entry.getFile().getContentCache().OrigEntry;
      listeners->HasInclude({}, file.getName(), false, file,
                            entry.getFile().getFileCharacteristic());
    }
  }
}

} // namespace

parse_kind plan_parses(clang::CompilerInstance& compiler) {
  if (compiler.getFrontendOpts().Inputs[0].isBuffer()) {
    return parse_kind::only; // The plugin is precompiling SYCL's headers.
  }
  if (is_defined(compiler, device_macro)) {
    return parse_kind::device;
  }
  if (!is_defined(compiler, "__KILN_DPCPP__")) {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<test_watcher>(compiler.getPreprocessor()));
    return parse_kind::only;
  }
  host = {&compiler, std::make_shared<clang::CompilerInvocation>(compiler.getInvocation())};
  return parse_kind::host;
}

bool needs_device_pass() {
  if (host.options == nullptr) {
    return false;
  }
  // Text that a condition skips adds no identifier to the table.
  clang::Preprocessor& preprocessor = host.compiler->getPreprocessor();
  const clang::IdentifierTable& table = preprocessor.getIdentifierTable();
  return table.find(device_macro) != table.end() || preprocessor.isMacroDefined(reminder_macro);
}

void end_host_parse() {
  if (needs_device_pass() && host.compiler->getLangOpts().CompilingPCH) {
    clang::Preprocessor& preprocessor = host.compiler->getPreprocessor();
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    const clang::SourceLocation end = sources.getLocForEndOfFile(sources.getMainFileID());
    clang::MacroInfo* empty = preprocessor.AllocateMacroInfo(end);
    empty->setDefinitionEndLoc(end);
    preprocessor.appendDefMacroDirective(preprocessor.getIdentifierInfo(reminder_macro), empty);
  }
}

std::unique_ptr<llvm::Module> run_device_pass(llvm::LLVMContext& context) {
  clang::CompilerInstance compiler;
  compiler.setInvocation(std::exchange(host.options, nullptr));
  set_device_options(compiler.getInvocation());
  compiler.createDiagnostics();
  // Standard input cannot be read twice.
  const clang::SourceManager& sources = host.compiler->getSourceManager();
  if (clang::FrontendInputFile& input = compiler.getFrontendOpts().Inputs[0];
      input.getFile() == "-") {
    const llvm::MemoryBufferRef text = sources.getBufferOrFake(sources.getMainFileID());
    input = {text.getBufferIdentifier(), input.getKind()};
    compiler.getPreprocessorOpts().addRemappedFile(
        text.getBufferIdentifier(), llvm::MemoryBuffer::getMemBuffer(text).release());
  }
  clang::EmitLLVMOnlyAction action(&context);
  if (!compiler.ExecuteAction(action)) {
    context.emitError("the file does not compile with __SYCL_DEVICE_ONLY__ defined");
    return nullptr;
  }
  add_dependencies(compiler.getSourceManager());
  return action.takeModule();
}

} // namespace kiln::plugin
