// Precompiles <sycl/sycl.hpp> in memory, and notes everything that could have made it different.
#include "precompiled/header_writer.hpp"

#include "outline/recording_file_system.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTWriter.h>

namespace kiln::plugin {
namespace {

class header_name_collector final : public clang::PPCallbacks {
public:
  explicit header_name_collector(std::vector<std::string>& names) : names_(names) {}

  void InclusionDirective(clang::SourceLocation, const clang::Token&, llvm::StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    add(name);
  }

  void HasInclude(clang::SourceLocation, llvm::StringRef name, bool, clang::OptionalFileEntryRef,
                  clang::SrcMgr::CharacteristicKind) override {
    add(name);
  }

private:
  void add(llvm::StringRef name) {
    if (!llvm::is_contained(names_, name)) {
      names_.push_back(name.str());
    }
  }

  std::vector<std::string>& names_;
};

void add_globals(const clang::DeclContext& scope, std::string& names) {
  for (const clang::Decl* declaration : scope.decls()) {
    if (const auto* linkage = llvm::dyn_cast<clang::LinkageSpecDecl>(declaration)) {
      add_globals(*linkage, names);
    } else if (const auto* named = llvm::dyn_cast<clang::NamedDecl>(declaration);
               named != nullptr && named->getIdentifier() != nullptr &&
               llvm::isa<clang::FunctionDecl, clang::FunctionTemplateDecl, clang::VarDecl>(
                   named->getUnderlyingDecl())) {
      names.append(named->getName()).push_back(' ');
    }
  }
}

class write_action final : public clang::ASTFrontendAction {
public:
  precompiled_header result;
  std::shared_ptr<clang::PCHBuffer> buffer = std::make_shared<clang::PCHBuffer>();

private:
  clang::TranslationUnitKind getTranslationUnitKind() override { return clang::TU_Prefix; }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getLangOpts().CompilingPCH = true;
    // The end of the headers is a point of instantiation as good as the end of each file.
    compiler.getLangOpts().PCHInstantiateTemplates = true;
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<header_name_collector>(result.header_names));
    return std::make_unique<clang::PCHGenerator>(
        preprocessor, compiler.getModuleCache(), /*OutputFile=*/"", /*isysroot=*/"", buffer,
        compiler.getFrontendOpts().ModuleFileExtensions, /*AllowASTWithErrors=*/false,
        /*IncludeTimestamps=*/false);
  }

  void EndSourceFileAction() override {
    result.identifiers = result.macros = result.globals = " ";
    add_globals(*getCompilerInstance().getASTContext().getTranslationUnitDecl(), result.globals);
    for (const auto& identifier : getCompilerInstance().getPreprocessor().getIdentifierTable()) {
      result.identifiers.append(identifier.getKey()).push_back(' ');
      if (identifier.getValue()->hasMacroDefinition()) {
        result.macros.append(identifier.getKey()).push_back(' ');
      }
    }
  }
};

} // namespace

std::optional<precompiled_header> precompile_sycl(const clang::CompilerInvocation& options,
                                                  std::vector<std::string>& paths) {
  clang::CompilerInstance compiler;
  compiler.setInvocation(std::make_shared<clang::CompilerInvocation>(options));
  clang::FrontendOptions& front_end = compiler.getFrontendOpts();
  front_end.ProgramAction = clang::frontend::GeneratePCH;
  front_end.DisableFree = true;
  front_end.Inputs = {{llvm::MemoryBufferRef("#include <sycl/sycl.hpp>\n", "<precompiled SYCL>"),
                       clang::InputKind(clang::Language::CXX).getHeader(), /*IsSystem=*/true}};
  compiler.createDiagnostics(new clang::IgnoringDiagConsumer);
  compiler.setVerboseOutputStream(llvm::nulls());
  const llvm::IntrusiveRefCntPtr files(new recording_file_system);
  compiler.createFileManager(files);

  write_action action;
  compiler.ExecuteAction(action);
  if (compiler.getDiagnostics().hasErrorOccurred() || !action.buffer->IsComplete) {
    return std::nullopt;
  }
  paths.assign(files->paths.begin(), files->paths.end());
  action.result.bytes = {action.buffer->Data.data(), action.buffer->Data.size()};
  action.result.storage = action.buffer;
  return std::move(action.result);
}

} // namespace kiln::plugin
