// Gives a text the headers that it gets without asking, precompiled if that can be done.
//
// A precompiled header is read lazily, in a few milliseconds, and parsing takes seconds.
#include "text/prelude.hpp"

#include "base/cache/dependencies.hpp"
#include "base/cache/disk_cache.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "text/limits.hpp"

#include <clang/Driver/Options.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Option/ArgList.h>

#include <deque>

namespace kiln::rtc {
namespace {

constexpr const char* file_in_memory = "/kiln/prelude.pch";
/// An entry has about 15 MB, and must not crowd out the kernels.
constexpr std::uint64_t smallest_cache = std::uint64_t{128} << 20;
constexpr std::size_t most_kept_in_memory = 4;

const char* stem(bool is_cuda) { return is_cuda ? "cuda_prelude" : "codelet_prelude"; }
std::string header_path(bool is_cuda) {
  return concat(portable_prefix, "/include/kiln/", stem(is_cuda), ".hpp");
}
std::string installed_path(bool is_cuda) {
  return concat(install_prefix(), "/lib/kiln/", stem(is_cuda), ".pch");
}

/// These steer only diagnostics or the generation of code, as do those of `float_options`.
bool is_harmless(llvm::StringRef feature) {
  feature.consume_front("no-");
  return llvm::any_of(std::array{"approx-func", "associative-math", "caret-diagnostics",
                                 "color-diagnostics", "diagnostics-", "error-limit", "fast-math",
                                 "finite-math-only", "fp-contract=", "honor-infinities",
                                 "honor-nans", "reciprocal-math", "signed-zeros", "slp-vectorize",
                                 "strict-aliasing", "unroll-loops", "unsafe-math-optimizations",
                                 "vectorize"},
                      [&](const char* known) { return feature.starts_with(known); });
}

/// Whether the flag is about the text alone: its own macros, headers and warnings.
bool is_for_text(const llvm::opt::Arg& flag) {
  namespace options = clang::driver::options;
  const llvm::opt::Option& kind = flag.getOption();
  if (kind.matches(options::OPT_D) || kind.matches(options::OPT_U)) {
    const llvm::StringRef macro = flag.getValue();
    return !macro.starts_with("_") && !macro.starts_with("SYCL") && !macro.starts_with("NDEBUG");
  }
  return llvm::any_of(std::array{options::OPT_I_Group, options::OPT_clang_i_Group,
                                 options::OPT_W_Group, options::OPT_w, options::OPT_g_Group},
                      [&](options::ID group) { return kind.matches(group); });
}

/// Those that a prelude is made with, each with its values.
std::vector<std::string> prelude_flags(const program::source_job& job) {
  const llvm::opt::InputArgList parsed = parse_flags(job.flags);
  llvm::opt::ArgStringList words;
  for (const llvm::opt::Arg* flag : parsed) {
    if (!is_for_text(*flag)) {
      flag->render(parsed, words);
    }
  }
  return {words.begin(), words.end()};
}

/// Clang accepts a precompiled header under some of these, though they would have changed it.
bool changes_prelude(llvm::StringRef flag) {
  if (flag.consume_front("-f")) {
    // The prelude is made under -fno-math-errno, which these two undo.
    return !is_harmless(flag) || flag == "no-fast-math" || flag == "no-unsafe-math-optimizations";
  }
  return flag.starts_with("-m") || flag.starts_with("-D") || flag.starts_with("-U");
}

class write_action final : public clang::ASTFrontendAction {
public:
  explicit write_action(std::string& bytes) : bytes_(bytes) {}

private:
  clang::TranslationUnitKind getTranslationUnitKind() override { return clang::TU_Prefix; }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getLangOpts().CompilingPCH = true;
    // Copying an installation changes its timestamps.
    return std::make_unique<clang::PCHGenerator>(
        compiler.getPreprocessor(), compiler.getModuleCache(), /*OutputFile=*/"", /*isysroot=*/"",
        buffer_, compiler.getFrontendOpts().ModuleFileExtensions, /*AllowASTWithErrors=*/false,
        /*IncludeTimestamps=*/false);
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    compiler.createSema(getTranslationUnitKind(), nullptr);
    enforce_limits(compiler, nullptr);
    ASTFrontendAction::ExecuteAction();
    bytes_.assign(buffer_->Data.data(), buffer_->IsComplete ? buffer_->Data.size() : 0);
  }

  std::string& bytes_;
  std::shared_ptr<clang::PCHBuffer> buffer_ = std::make_shared<clang::PCHBuffer>();
};

/// Empty if it fails.
std::string precompile(const program::source_job& job, program::source_result& result) {
  std::string bytes;
  const auto write_header = [&](clang::CompilerInvocation& invocation) {
    invocation.getFrontendOpts().Inputs = {clang::FrontendInputFile(
        header_path(job.is_cuda), clang::InputKind(clang::Language::CXX).getHeader())};
    invocation.getLangOpts().PCHInstantiateTemplates = true;
  };
  return run_clang(std::make_unique<write_action>(bytes), job, {}, write_header, result) ? bytes
                                                                                         : "";
}

std::string load(const format::digest& key) {
  const cache::disk_cache::lookup found = cache::disk_cache::standard().load(key);
  std::vector<cache::dependency> files;
  std::string bytes;
  return found.value && format::deserialize(*found.value, files, bytes) &&
                 cache::first_changed(files) == nullptr
             ? bytes
             : "";
}

std::string load_or_make(const format::digest& key, const program::source_job& job) {
  const cache::disk_cache& disk = cache::disk_cache::standard();
  const descriptor claim = disk.claim(key);
  if (std::string bytes = load(key); !bytes.empty()) {
    return bytes;
  }
  const cache::dependency_recorder recorder;
  program::source_result result;
  std::string bytes = precompile(job, result);
  if (const auto files = recorder.finish(result.paths);
      files && !bytes.empty() && disk.max_bytes() >= smallest_cache) {
    disk.store(key, format::serialize(*files, bytes));
  }
  return bytes;
}

} // namespace

std::optional<clang_setup> installed_prelude(const program::source_job& job) {
  if (llvm::any_of(prelude_flags(job), changes_prelude)) {
    return std::nullopt;
  }
  return clang_setup{.arguments = {"-include-pch", installed_path(job.is_cuda)}};
}

std::optional<clang_setup> cached_prelude(const program::source_job& job) {
  static auto& kept = *new std::deque<std::pair<format::digest, std::string>>;
  const program::source_job wanted{.flags = prelude_flags(job), .is_cuda = job.is_cuda};
  const format::digest key = format::hash_values(
      "prelude", cache::file_stamp(program::front_end_path()), wanted.flags, wanted.is_cuda);
  auto found = std::ranges::find(kept, key, [](const auto& entry) { return entry.first; });
  if (found == kept.end()) {
    kept.resize(std::min(kept.size(), most_kept_in_memory - 1));
    found = kept.emplace(kept.begin(), key, load_or_make(key, wanted));
  }
  if (found->second.empty()) {
    return std::nullopt;
  }
  return clang_setup{{"-include-pch", file_in_memory}, {{file_in_memory, found->second}}};
}

clang_setup parsed_prelude(const program::source_job& job) {
  return {.arguments = {"-include", header_path(job.is_cuda)}};
}

std::string float_options::keep_back(clang::LangOptions& language) {
  is_fast_ = language.FastMath;
  is_finite_ = language.FiniteMathOnly;
  is_unsafe_ = language.UnsafeFPMath;
  language.FastMath = language.FiniteMathOnly = language.UnsafeFPMath = false;
  complex_range_ = language.getComplexRange();
  language.setComplexRange(clang::LangOptions::CX_None);
  return concat(is_fast_ ? "#define __FAST_MATH__ 1\n" : "",
                is_finite_ ? "#undef __FINITE_MATH_ONLY__\n#define __FINITE_MATH_ONLY__ 1\n" : "");
}

void float_options::restore(clang::LangOptions& language) const {
  if (complex_range_) {
    language.FastMath = is_fast_;
    language.FiniteMathOnly = is_finite_;
    language.UnsafeFPMath = is_unsafe_;
    language.setComplexRange(*complex_range_);
  }
}

std::optional<std::string> write_preludes() {
  for (const bool is_cuda : {false, true}) {
    program::source_result result;
    const std::string bytes = precompile({.is_cuda = is_cuda}, result);
    if (bytes.empty()) {
      return result.diagnostics;
    }
    if (!replace_file(installed_path(is_cuda), bytes, 0666)) {
      return concat("cannot write '", installed_path(is_cuda), "': ", std::strerror(errno), "\n");
    }
  }
  return std::nullopt;
}

} // namespace kiln::rtc
