// Compiles a codelet's text to a record of generic IR, which holds those of its kernels.
#include "text/compile.hpp"

#include "base/text.hpp"
#include "outline/ptx_tokens.hpp"
#include "outline/signature.hpp"
#include "outline/unit_writer.hpp"
#include "text/code_limits.hpp"
#include "text/cuda.hpp"
#include "text/inline_ptx.hpp"
#include "text/kernels.hpp"
#include "text/limits.hpp"
#include "text/prelude.hpp"
#include "text/returns.hpp"
#include "text/sequence.hpp"
#include "text/shadowing.hpp"
#include "text/variables.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace kiln::rtc {
namespace {

constexpr const char* definitions_file = "/kiln/definitions";
constexpr const char* header_folder = "/kiln/headers";

/// What the runs of Clang on one text share.
struct attempts {
  const program::source_job& job;
  program::source_result result;
  shadowed_names shadowed;

  // Of the last run.
  float_options kept_back;
  bool has_prelude = false;
  bool can_hide_more = false;
};

class error_watcher final : public clang::DiagnosticConsumer {
public:
  explicit error_watcher(attempts& state) : state_(state) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& message) override {
    state_.shadowed.consider(level, message);
    if (level < clang::DiagnosticsEngine::Error) {
      return;
    }
    // Clang checks a system header against the precompiled prelude only when it comes to need it.
    if (message.getID() >= clang::diag::DIAG_START_SERIALIZATION &&
        message.getID() < clang::diag::DIAG_START_LEX) {
      state_.has_prelude = false;
    }
  }

private:
  attempts& state_;
};

/// In the text or a header of its own, and not in the prelude or in a system header.
bool is_texts_own(const clang::SourceManager& sources, clang::SourceLocation place) {
  if (sources.isInSystemHeader(place)) {
    return false;
  }
  clang::FileID file = sources.getFileID(sources.getExpansionLoc(place));
  while (file.isValid() && file != sources.getMainFileID()) {
    file = sources.getFileID(sources.getIncludeLoc(file));
  }
  return file.isValid();
}

/// The job, with the headers of its own that it has read from files.
program::source_job self_contained(program::source_job job, const clang::SourceManager& sources) {
  std::set<std::string> seen;
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index) {
    const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() || clang::SrcMgr::isSystem(entry.getFile().getFileCharacteristic()) ||
        entry.getFile().getIncludeLoc().isInvalid()) {
      continue;
    }
    const std::string path = entry.getFile().getName().str();
    const auto text = entry.getFile().getContentCache().getBufferDataIfLoaded();
    if (text && !path.starts_with("/kiln/") && seen.insert(path).second) {
      job.files.push_back({path, text->str()});
    }
  }
  return job;
}

class codelet_action final : public clang::ASTFrontendAction {
public:
  explicit codelet_action(attempts& state) : state_(state), job_(state.job) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    context_.setDiscardValueNames(true);
    generator_ = clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), "codelet", &compiler.getVirtualFileSystem(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(),
        context_);
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(make_declaration_finder(found_));
    consumers.push_back(make_instruction_supplier(*generator_, has_asm_));
    consumers.emplace_back(generator_);
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
    state_.has_prelude = !diagnostics.hasErrorOccurred();
    state_.kept_back.restore(compiler.getLangOpts());
    diagnostics.setClient(new clang::ChainedDiagnosticConsumer(
        diagnostics.takeClient(), std::make_unique<error_watcher>(state_)));
    compiler.createSema(getTranslationUnitKind(), nullptr);
    enforce_limits(compiler, watch_parser(compiler.getSema()));
    ASTFrontendAction::ExecuteAction();
    state_.can_hide_more = state_.shadowed.confirm(compiler.getSema());
    if (diagnostics.hasErrorOccurred()) {
      return;
    }
    lower(compiler.getASTContext());
    std::vector<kernel_entry> entries = make_entries(compiler.getSema(), *generator_, found_);
    if (!diagnostics.hasErrorOccurred()) {
      outline(entries);
    }
  }

  plugin::token_watcher watch_parser(clang::Sema& sema) {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    return [this, &sema, &sources = preprocessor.getSourceManager(), has_started = false,
            attributes = plugin::watch_kernel_attributes(preprocessor),
            ptx = plugin::watch_inline_ptx(preprocessor, job_.is_cuda)](
               const clang::Token& token) mutable {
      if (!has_started && is_texts_own(sources, token.getLocation())) {
        has_started = true;
        state_.shadowed.hide(sema);
      }
      has_asm_ |= token.is(clang::tok::kw_asm);
      attributes(token);
      ptx(token);
    };
  }

  void lower(clang::ASTContext& context) {
    llvm::Module& module = *generator_->GetModule();
    trap_at_marked_ends(module);
    lower_local_variables(context, module);
    if (job_.is_cuda) {
      lower_cuda_variables(module);
      lower_cuda_arithmetic(module);
      lower_inline_ptx(module);
    }
    define_constants(context, *generator_, found_, job_);
  }

  plugin::external_functions find_externals() const {
    plugin::external_functions externals;
    for (llvm::Function& function : *generator_->GetModule()) {
      const auto* source = llvm::dyn_cast_or_null<clang::FunctionDecl>(
          generator_->GetDeclForMangledName(function.getName()));
      // A C library function is nobody's to replace, and its type depends on the headers used.
      if (source != nullptr && source->getBuiltinID() == 0 &&
          (function.hasExternalLinkage() || function.hasWeakLinkage()) &&
          (function.isDeclaration() || !is_kernel(*source))) {
        externals.insert(
            {&function,
             {.signature = plugin::signature_of(*source), .layouts = plugin::layouts_of(*source)}});
      }
    }
    return externals;
  }

  void require_warps(const llvm::Function& function, format::record& unit) const {
    if (job_.is_cuda && uses_warps(function)) {
      unit.attributes.required_sub_group_size = abi::warp_size;
    }
  }

  void outline(llvm::MutableArrayRef<kernel_entry> entries) {
    const plugin::external_functions externals = find_externals();
    plugin::device_code code(*generator_->GetModule(), externals);
    format::record unit{.name = job_.name,
                        .log = state_.result.diagnostics,
                        .kernel_templates = found_.kernel_templates};
    std::vector<llvm::Function*> exports;
    for (const auto& [function, symbol] : externals) {
      if (!function->isDeclaration()) {
        exports.push_back(function);
        require_warps(*function, unit);
      }
    }
    std::vector<std::string> kernels;
    for (kernel_entry& each : entries) {
      require_warps(*each.kernel, each.record);
      unit.kernels.push_back(write_kernel(code, each));
      kernels.emplace_back(each.kernel->getName());
    }
    if (!unit.kernel_templates.empty() && job_.kernel.empty()) {
      unit.source =
          format::serialize(self_contained(job_, getCompilerInstance().getSourceManager()));
    }
    state_.result.record = plugin::write_functions(code, exports, std::move(unit)).record;
    enforce_code_limits(code.module(), kernels);
  }

  attempts& state_;
  const program::source_job& job_;
  llvm::LLVMContext context_;
  clang::CodeGenerator* generator_ = nullptr;
  declarations found_;
  bool has_asm_ = false;
};

/// The job as Clang is to see it.
program::source_job spelt_out(program::source_job job) {
  if (job.is_cuda) {
    job.flags = cuda_flags(job.flags);
  }
  if (!job.headers.empty()) {
    job.flags.insert(job.flags.begin(), {"-I", header_folder});
  }
  if (job.definitions.find("#define NDEBUG ") != std::string::npos) {
    job.definitions += "#include <assert.h>\n";
  }
  if (!job.kernel.empty()) {
    job.text += request_for(job.kernel);
  }
  return job;
}

/// Returns false if the prelude could not be read. Flags that Clang refuses are not its fault.
bool compile_with(std::optional<clang_setup> setup, bool is_installed,
                  const program::source_job& job, attempts& state) {
  if (!setup) {
    return false;
  }
  for (const auto& [name, text] : job.headers) {
    setup->files.emplace_back(name.starts_with('/') ? name : concat(header_folder, "/", name),
                              text);
  }
  for (const auto& [path, text] : job.files) {
    setup->files.emplace_back(path, text);
  }
  const auto adjust = [&](clang::CompilerInvocation& invocation) {
    state.has_prelude = false;
    mark_open_ends(invocation);
    state.kept_back = {};
    const std::string macros =
        is_installed ? state.kept_back.keep_back(invocation.getLangOpts()) : "";
    clang::PreprocessorOptions& preprocessor = invocation.getPreprocessorOpts();
    preprocessor.addRemappedFile(
        definitions_file, llvm::MemoryBuffer::getMemBufferCopy(macros + job.definitions).release());
    preprocessor.Includes.emplace_back(definitions_file);
  };
  do {
    state.has_prelude = true;
    state.can_hide_more = false;
    if (!run_clang(std::make_unique<codelet_action>(state), job, *setup, adjust, state.result)) {
      state.result.record.clear();
    }
  } while (state.has_prelude && state.can_hide_more);
  return state.has_prelude;
}

} // namespace

program::source_result compile(const program::source_job& given) {
  if (!given.sequence.function.empty()) {
    return join(given.sequence);
  }
  const program::source_job job = spelt_out(given);
  attempts state{given};
  if (!compile_with(installed_prelude(job), true, job, state) &&
      !compile_with(cached_prelude(job), false, job, state)) {
    compile_with(parsed_prelude(job), false, job, state);
  }
  return state.result;
}

} // namespace kiln::rtc
