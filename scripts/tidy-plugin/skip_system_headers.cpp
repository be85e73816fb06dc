// A clang-tidy plugin that keeps every check out of system headers.
//
// clang-tidy 19 runs each check over all of LLVM's and the standard library's headers and then
// discards what it found there. That is most of its time.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

namespace matchers = clang::ast_matchers;
namespace tidy = clang::tidy;

class skip_system_headers final : public tidy::ClangTidyCheck {
public:
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(matchers::MatchFinder* finder) override {
    finder->addMatcher(matchers::translationUnitDecl(), this);
  }

  /// The translation unit is matched before anything in it is visited.
  void check(const matchers::MatchFinder::MatchResult& match) override {
    std::vector<clang::Decl*> own;
    for (clang::Decl* declaration : match.Context->getTranslationUnitDecl()->decls()) {
      const clang::SourceLocation where =
          match.SourceManager->getExpansionLoc(declaration->getLocation());
      if (where.isValid() && !match.SourceManager->isInSystemHeader(where)) {
        own.push_back(declaration);
      }
    }
    match.Context->setTraversalScope(own);
  }
};

class kiln_module final : public tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
    factories.registerCheck<skip_system_headers>("kiln-skip-system-headers");
  }
};

const tidy::ClangTidyModuleRegistry::Add<kiln_module> registration("kiln", "");

} // namespace
