// Reads the start of a source file, to see whether SYCL's headers can be read ahead of it.
#include "precompiled/opening.hpp"

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

namespace kiln::plugin {
namespace {

namespace tok = clang::tok;

struct directive {
  llvm::StringRef name;
  /// A macro's name, or a header's with its quotes or brackets.
  llvm::StringRef operand;
};

/// The directives that `text` starts with. One without a name stands for the code after them.
std::vector<directive> leading_directives(llvm::StringRef text,
                                          const clang::LangOptions& language) {
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  clang::Token token{};
  const auto spelling = [&] {
    return token.is(tok::raw_identifier) ? token.getRawIdentifier()
           : token.is(tok::header_name) ? llvm::StringRef(token.getLiteralData(), token.getLength())
                                        : "";
  };
  std::vector<directive> found;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    directive& next = found.emplace_back();
    if (token.isNot(tok::hash)) {
      break;
    }
    lexer.setParsingPreprocessorDirective(true);
    lexer.LexFromRawLexer(token);
    next.name = spelling();
    if (token.isNot(tok::eod)) {
      lexer.LexIncludeFilename(token);
      next.operand = spelling();
    }
    while (!token.isOneOf(tok::eod, tok::eof)) {
      lexer.LexFromRawLexer(token);
    }
  }
  return found;
}

class opening_reader {
public:
  enum class outcome { only_directives, reaches_sycl, something_else };

  explicit opening_reader(clang::CompilerInstance& compiler)
      : language_(compiler.getLangOpts()),
        search_(compiler.getPreprocessor().getHeaderSearchInfo()),
        standard_folder_(llvm::sys::path::parent_path(find("<vector>", ""))) {}

  outcome read(llvm::StringRef text, llvm::StringRef path) {
    const std::vector<directive> lines = leading_directives(text, language_);
    const bool has_guard = lines.size() >= 2 && lines[0].name == "ifndef" &&
                           lines[1].name == "define" && lines[0].operand == lines[1].operand;
    for (const auto& [name, operand] : llvm::drop_begin(lines, has_guard ? 1 : 0)) {
      if (name == "define" && !operand.empty()) {
        macros.push_back(operand.str());
      } else if (name == "include") {
        if (const outcome result = include(operand, path); result != outcome::only_directives) {
          return result;
        }
      } else if (name != "endif" && (name != "pragma" || operand != "once")) {
        return outcome::something_else;
      }
    }
    return outcome::only_directives;
  }

  std::vector<std::string> macros;

private:
  outcome include(llvm::StringRef header, llvm::StringRef includer) {
    const std::string path = find(header, includer);
    if (path.empty()) {
      return outcome::something_else;
    }
    if (is_standard(header.drop_front().drop_back(), path) || !visited_.insert(path).second) {
      return outcome::only_directives;
    }
    if (llvm::sys::fs::equivalent(path, install_prefix() + "/include/sycl/sycl.hpp")) {
      return outcome::reaches_sycl;
    }
    const std::optional<std::string> text = read_file(path);
    constexpr std::size_t most_files = 64; // A cycle may spell its paths ever longer.
    return text && visited_.size() < most_files ? read(*text, path) : outcome::something_else;
  }

  /// C's `<name.h>` counts where C++ has `<cname>`.
  bool is_standard(llvm::StringRef name, const std::string& path) const {
    if (!name.consume_back(".h")) {
      return llvm::sys::path::parent_path(path) == standard_folder_;
    }
    const auto is_users = [&](const clang::DirectoryLookup& folder) {
      return !folder.isSystemHeaderDirectory() &&
             folder.getName() == llvm::sys::path::parent_path(path);
    };
    return path == find(concat("<", name, ".h>"), "") &&
           llvm::none_of(search_.search_dir_range(), is_users) &&
           path_exists(concat(standard_folder_, "/c", name));
  }

  /// Leaves Clang's own search, and what it remembers, alone.
  std::string find(llvm::StringRef header, llvm::StringRef includer) const {
    const bool is_quoted = header.starts_with("\"");
    if (!is_quoted && !header.starts_with("<")) {
      return {};
    }
    std::vector<llvm::StringRef> folders;
    if (is_quoted) {
      folders.push_back(llvm::sys::path::parent_path(includer));
    }
    for (auto folder = is_quoted ? search_.quoted_dir_begin() : search_.angled_dir_begin();
         folder != search_.system_dir_end(); ++folder) {
      folders.push_back(folder->getName());
    }
    const llvm::StringRef name = header.drop_front().drop_back();
    for (const llvm::StringRef folder : folders) {
      const bool is_whole = folder.empty() || llvm::sys::path::is_absolute(name);
      std::string path = is_whole ? name.str() : concat(folder, "/", name);
      if (llvm::sys::fs::is_regular_file(path)) {
        return path;
      }
    }
    return {};
  }

  const clang::LangOptions& language_;
  const clang::HeaderSearch& search_;
  std::string standard_folder_;
  std::set<std::string> visited_;
};

} // namespace

std::optional<std::vector<std::string>> macros_before_sycl(clang::CompilerInstance& compiler) {
  const clang::SourceManager& sources = compiler.getSourceManager();
  const auto main_file = sources.getBufferOrNone(sources.getMainFileID());
  opening_reader reader(compiler);
  if (!main_file || reader.read(main_file->getBuffer(), main_file->getBufferIdentifier()) !=
                        opening_reader::outcome::reaches_sycl) {
    return std::nullopt;
  }
  return std::move(reader.macros);
}

} // namespace kiln::plugin
