// Refuses the usual ways for a text to grow without bound, sooner than its budget would and by
// name.
#include "text/limits.hpp"

#include "base/text.hpp"
#include "text/budget.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace kiln::rtc {
namespace {

namespace tok = clang::tok;

/// Clang recurses once for each operator of an expression and each link of an else-if chain.
constexpr std::uint64_t max_expression_tokens = 50'000;
constexpr std::uint64_t max_parser_stack_bytes = std::uint64_t{4} << 20;
/// These leave room for <sycl/sycl.hpp> and many standard headers.
constexpr std::uint64_t max_tokens = 8'000'000;
constexpr std::uint64_t max_expanded_bytes = std::uint64_t{64} << 20;
constexpr std::uint64_t max_instantiations = 1'000'000;
/// `pair<T, T>` doubles a type at no cost, until something has to go through all of it.
constexpr std::uint64_t max_type_parts = 1'000'000;

constexpr std::uint64_t tokens_between_measurements = 4096;

class token_counter {
public:
  explicit token_counter(const clang::SourceManager& sources) : sources_(sources) {}

  void operator()(const clang::Token& token) {
    limit(++tokens_, max_tokens, "tokens, with those of macros and headers");
    limit(sources_.getNextLocalOffset(), max_expanded_bytes, "bytes of expanded text");
    if (tokens_ % tokens_between_measurements == 0) {
      budget::note_files(bytes_of_files());
    }
    // A comma in braces separates the elements of a table, which is flat however long it is.
    const bool ends_statement = token.isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::eod);
    parentheses_ += static_cast<int>(token.is(tok::l_paren)) - token.is(tok::r_paren);
    parentheses_ = ends_statement ? 0 : parentheses_;
    const bool ends_expression = ends_statement || (token.is(tok::comma) && parentheses_ <= 0);
    expression_tokens_ = ends_expression ? 0 : expression_tokens_ + 1;
    limit(expression_tokens_, max_expression_tokens, "tokens in one expression");

    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    stack_top_ = std::max(stack_top_, here);
    limit(stack_top_ - here, max_parser_stack_bytes, "bytes of the parser's stack, by its nesting");
  }

private:
  std::uint64_t bytes_of_files() const {
    std::uint64_t bytes = 0;
    for (const auto& file : llvm::make_range(sources_.fileinfo_begin(), sources_.fileinfo_end())) {
      bytes += file.second->getSizeBytesMapped();
    }
    return bytes;
  }

  const clang::SourceManager& sources_;
  std::uint64_t tokens_ = 0;
  std::uint64_t expression_tokens_ = 0;
  int parentheses_ = 0;
  std::uintptr_t stack_top_ = 0;
};

class instantiation_counter final : public clang::TemplateInstantiationCallback {
  void initialize(const clang::Sema&) override {}
  void finalize(const clang::Sema&) override {}
  void atTemplateBegin(const clang::Sema&, const clang::Sema::CodeSynthesisContext& step) override {
    limit(++count_, max_instantiations, "steps of template instantiation");
    if (const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(step.Entity);
        function != nullptr && function->getTemplateSpecializationArgs() != nullptr) {
      parts_of(function->getTemplateSpecializationArgs()->asArray());
    } else {
      parts_of(step.Entity);
    }
  }
  void atTemplateEnd(const clang::Sema&, const clang::Sema::CodeSynthesisContext&) override {}

  std::uint64_t parts_of(const clang::Decl* entity) {
    const auto* instance = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(entity);
    if (instance == nullptr) {
      return 1;
    }
    if (!parts_.contains(instance)) {
      const std::uint64_t parts = parts_of(instance->getTemplateArgs().asArray());
      parts_[instance] = parts;
    }
    return parts_[instance];
  }

  std::uint64_t parts_of(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    std::uint64_t parts = 1;
    for (const clang::TemplateArgument& argument : arguments) {
      if (argument.getKind() == clang::TemplateArgument::Pack) {
        parts += parts_of(argument.pack_elements());
      } else if (argument.getKind() == clang::TemplateArgument::Type) {
        parts += parts_of(argument.getAsType()->getAsCXXRecordDecl());
      }
    }
    limit(parts, max_type_parts, "parts in a type, with its template arguments written out");
    return parts;
  }

  std::uint64_t count_ = 0;
  llvm::DenseMap<const clang::Decl*, std::uint64_t> parts_;
};

} // namespace

void limit(std::uint64_t count, std::uint64_t most, const char* what) {
  if (count > most) {
    budget::refuse(concat("it exceeds the limit of ", most, " ", what));
  }
}

void enforce_limits(clang::CompilerInstance& compiler, plugin::token_watcher watch) {
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  // Macros can grow inside arguments and #if lines, where no token reaches the parser.
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&preprocessor, watch = std::move(watch),
                                count = token_counter(compiler.getSourceManager()),
                                parsed = 0U](const clang::Token& token) mutable {
    count(token);
    if (watch && parsed != preprocessor.getTokenCount()) {
      parsed = preprocessor.getTokenCount();
      watch(token);
    }
  });
  compiler.getSema().TemplateInstCallbacks.push_back(std::make_unique<instantiation_counter>());
}

} // namespace kiln::rtc
