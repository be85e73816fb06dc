// Follows the parts of each `asm` statement, and rewrites their strings.
#include "outline/ptx_tokens.hpp"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace kiln::plugin {
namespace {

namespace tok = clang::tok;

bool names_a_ptx_type(llvm::StringRef text) {
  static const llvm::Regex suffix(R"([a-z]\.[bfsu](8|16|32|64)(x2)?[ .\\])");
  return suffix.match(text);
}

std::string with_special_registers_escaped(llvm::StringRef text) {
  std::string escaped;
  while (!text.empty()) {
    if (text.consume_front("%%")) {
      escaped += "%%";
      continue;
    }
    // One letter before an operand's number is a modifier.
    const bool is_special =
        text.size() > 2 && text[0] == '%' && llvm::isAlpha(text[1]) && llvm::isAlpha(text[2]);
    escaped.append(is_special ? 2 : 1, text.front());
    text = text.drop_front();
  }
  return escaped;
}

class ptx_watcher {
public:
  ptx_watcher(clang::Preprocessor& preprocessor, bool is_all_ptx)
      : preprocessor_(preprocessor), is_all_ptx_(is_all_ptx) {}

  void operator()(const clang::Token& token) {
    if (token.is(tok::kw_asm)) {
      open_ = statement{.is_ptx = is_all_ptx_};
    }
    if (!open_) {
      return;
    }
    open_->depth += static_cast<int>(token.is(tok::l_paren)) - token.is(tok::r_paren);
    if (open_->depth == 1) {
      visit(*open_, token);
    } else if (open_->depth <= 0 && token.is(tok::r_paren)) {
      open_.reset();
    }
  }

private:
  struct statement {
    bool is_ptx;
    int depth = 0;
    int colons = 0;
  };

  void visit(statement& current, const clang::Token& token) {
    current.colons += static_cast<int>(token.is(tok::colon)) + 2 * token.is(tok::coloncolon);
    if (token.isNot(tok::string_literal) || current.colons > 2) {
      return;
    }
    std::string text = preprocessor_.getSpelling(token);
    current.is_ptx = current.is_ptx || (current.colons == 0 && names_a_ptx_type(text));
    if (!current.is_ptx) {
      return;
    }
    if (current.colons == 0) {
      text = with_special_registers_escaped(text);
    } else {
      std::ranges::replace_if(
          text, [](char letter) { return llvm::StringRef("hlqfd").contains(letter); }, 'r');
    }
    // It is the parser's own token, which it has yet to look at.
    preprocessor_.CreateString(text, const_cast<clang::Token&>(token), token.getLocation(),
                               token.getLocation());
  }

  clang::Preprocessor& preprocessor_;
  bool is_all_ptx_;
  std::optional<statement> open_;
};

} // namespace

token_watcher watch_inline_ptx(clang::Preprocessor& preprocessor, bool is_all_ptx) {
  return ptx_watcher(preprocessor, is_all_ptx);
}

} // namespace kiln::plugin
