// Reads the start of a source file, to see whether SYCL's headers can be read ahead of it.
#include "precompiled/opening.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/FileSystem.h>

namespace kiln::plugin {
namespace {

namespace tok = clang::tok;
using clang::MacroDefinition;
using clang::SourceLocation;
using clang::Token;

/// A file that never comes to SYCL's headers loses a few hundredths of a second to the search.
constexpr std::size_t most_files = 128;
constexpr std::size_t most_tokens = 200'000;

/// Those of C and POSIX that C++ has no `<cname>` for, and OpenMP's.
constexpr llvm::StringLiteral system_headers[] = {"dirent.h",  "dlfcn.h",   "fcntl.h",  "getopt.h",
                                                  "libgen.h",  "malloc.h",  "memory.h", "omp.h",
                                                  "pthread.h", "strings.h", "unistd.h"};

/// Pragmas that end with the next statement, or that do not change what code means.
constexpr llvm::StringLiteral harmless_pragmas[] = {
    "once",       "unroll",         "nounroll",        "omp", "warning", "message",
    "clang loop", "GCC diagnostic", "clang diagnostic"};

/// Whether a header, found in the system folder `folder`, means the same before and after SYCL's.
bool is_standard(llvm::StringRef folder, llvm::StringRef name) {
  if (folder.contains("/c++") && path_exists(concat(folder, "/vector"))) {
    return true;
  }
  if (name.starts_with("sys/") || name.starts_with("sycl/khr/") ||
      name.starts_with("sycl/ext/oneapi/") || llvm::is_contained(system_headers, name)) {
    return true;
  }
  return llvm::is_contained({"assert.h", "ctype.h", "errno.h", "float.h", "inttypes.h", "limits.h",
                             "signal.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h",
                             "string.h", "time.h"},
                            name);
}

class opening_reader final : public clang::PPCallbacks {
public:
  explicit opening_reader(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  std::optional<opening> read() {
    preprocessor_.setPreprocessToken(true);
    preprocessor_.setTokenWatcher([this](const Token& token) {
      if (preprocessor_.isParsingIfOrElifDirective()) {
        note_plain(token);
      }
    });
    preprocessor_.EnterMainSourceFile();
    Token token{};
    for (std::size_t count = 0; count < most_tokens; ++count) {
      preprocessor_.Lex(token);
      if (state_ != state::reading || token.is(tok::eof)) {
        break;
      }
      read_code(token);
    }
    return state_ == state::at_sycl ? std::optional(std::move(found_)) : std::nullopt;
  }

private:
  enum class state { reading, at_sycl, given_up };

  void finish(state outcome) { state_ = state_ == state::reading ? outcome : state_; }

  void read_code(const Token& token) {
    // What follows a using-directive would see more names, and might find them ambiguous.
    if (has_using_directive_ && previous_.is(tok::semi)) {
      finish(state::given_up);
    }
    has_using_directive_ |= token.is(tok::kw_namespace) && previous_.is(tok::kw_using);
    is_in_enum_ = token.is(tok::kw_enum) || (is_in_enum_ && token.isNot(tok::semi));
    depth_ += static_cast<int>(token.is(tok::l_brace)) - token.is(tok::r_brace);
    const bool follows_type = previous_.getIdentifierInfo() != nullptr &&
                              !previous_.isOneOf(tok::kw_return, tok::kw_case, tok::kw_else);
    if (is_in_enum_ || follows_type) {
      note_plain(token);
    } else if (token.is(tok::equal)) {
      note_plain(previous_);
    }
    if (token.is(tok::identifier) && !is_qualified_) {
      found_.code_names.insert(token.getIdentifierInfo()->getName().str());
    }
    is_qualified_ = token.isOneOf(tok::period, tok::arrow) ||
                    (token.is(tok::coloncolon) && previous_.is(tok::identifier));
    previous_ = token;
  }

  void note_plain(const Token& token) {
    if (state_ == state::reading && token.is(tok::identifier) &&
        !token.getIdentifierInfo()->hasMacroDefinition()) {
      found_.plain_names.insert(token.getIdentifierInfo()->getName().str());
    }
  }

  void note_macro(const Token& name) {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    if (state_ == state::reading &&
        sources.getFileID(name.getLocation()) != preprocessor_.getPredefinesFileID()) {
      found_.macros.insert(name.getIdentifierInfo()->getName().str());
    }
  }

  void InclusionDirective(SourceLocation, const Token&, llvm::StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file,
                          llvm::StringRef folder, llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind kind) override {
    if (!file) {
      finish(state::given_up);
      return;
    }
    if (llvm::sys::fs::equivalent(file->getName(), install_prefix() + "/include/sycl/sycl.hpp")) {
      const bool is_between_declarations =
          depth_ == 0 && previous_.isOneOf(tok::unknown, tok::semi, tok::r_brace) &&
          !preprocessor_.getDiagnostics().hasErrorOccurred();
      finish(is_between_declarations ? state::at_sycl : state::given_up);
    }
    const bool is_skipped = clang::SrcMgr::isSystem(kind) && is_standard(folder, name);
    if (!is_skipped && ++files_ > most_files) {
      finish(state::given_up);
    }
    // A file that is being read keeps its text.
    if (clang::SourceManager& sources = preprocessor_.getSourceManager();
        (is_skipped || state_ != state::reading) && !sources.hasFileInfo(*file)) {
      sources.overrideFileContents(*file, llvm::MemoryBuffer::getMemBuffer(""));
    }
  }

  void PragmaDirective(SourceLocation where, clang::PragmaIntroducerKind) override {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    if (sources.getFileID(where) == preprocessor_.getPredefinesFileID()) {
      return;
    }
    const llvm::StringRef line =
        sources.getBufferData(sources.getFileID(sources.getSpellingLoc(where)))
            .drop_front(sources.getFileOffset(sources.getSpellingLoc(where)))
            .split('\n')
            .first;
    const llvm::StringRef text = line.split("ragma").second.ltrim(" \t(\"");
    if (llvm::none_of(harmless_pragmas,
                      [&](llvm::StringRef name) { return text.starts_with(name); })) {
      finish(state::given_up);
    }
  }

  void MacroDefined(const Token& name, const clang::MacroDirective*) override { note_macro(name); }
  void MacroUndefined(const Token& name, const MacroDefinition&,
                      const clang::MacroDirective*) override {
    note_macro(name);
  }
  void Ifdef(SourceLocation, const Token& name, const MacroDefinition&) override {
    note_plain(name);
  }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition&) override {
    note_plain(name);
  }
  using PPCallbacks::Elifdef, PPCallbacks::Elifndef;
  void Elifdef(SourceLocation, const Token& name, const MacroDefinition&) override {
    note_plain(name);
  }
  void Elifndef(SourceLocation, const Token& name, const MacroDefinition&) override {
    note_plain(name);
  }

  clang::Preprocessor& preprocessor_;
  state state_ = state::reading;
  opening found_;
  std::size_t files_ = 0;
  Token previous_{};
  int depth_ = 0;
  bool is_in_enum_ = false;
  bool is_qualified_ = false;
  bool has_using_directive_ = false;
};

} // namespace

std::optional<opening> read_opening(clang::CompilerInstance& compiler) {
  const clang::SourceManager& sources = compiler.getSourceManager();
  const auto text = sources.getBufferOrNone(sources.getMainFileID());
  if (!text) {
    return std::nullopt;
  }
  // An instance of its own leaves the real search for headers, and what that remembers, alone.
  clang::CompilerInstance scout;
  scout.setInvocation(std::make_shared<clang::CompilerInvocation>(compiler.getInvocation()));
  scout.getDependencyOutputOpts() = {};
  scout.getHeaderSearchOpts().Verbose = false;
  scout.setDiagnostics(clang::CompilerInstance::createDiagnostics(new clang::DiagnosticOptions,
                                                                  new clang::IgnoringDiagConsumer)
                           .get());
  scout.setTarget(&compiler.getTarget());
  scout.createSourceManager(*scout.createFileManager());
  const clang::FileEntryRef file = scout.getFileManager().getVirtualFileRef(
      text->getBufferIdentifier(), static_cast<off_t>(text->getBufferSize()), 0);
  clang::SourceManager& own_sources = scout.getSourceManager();
  own_sources.overrideFileContents(file, *text);
  own_sources.setMainFileID(own_sources.createFileID(file, {}, clang::SrcMgr::C_User));
  scout.createPreprocessor(clang::TU_Complete);

  clang::Preprocessor& preprocessor = scout.getPreprocessor();
  preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(),
                                                   scout.getLangOpts());
  auto owned = std::make_unique<opening_reader>(preprocessor);
  opening_reader& reader = *owned;
  preprocessor.addPPCallbacks(std::move(owned));
  return reader.read();
}

} // namespace kiln::plugin
