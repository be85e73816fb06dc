// Starts a compilation from a precompiled <sycl/sycl.hpp> in the cache, where that changes nothing.
//
// The key holds what is meant to affect system headers: the language, the target, the system
// folders and the macros with reserved names. A project's own macros and folders stay out of it, so
// that all its targets share one entry, and are instead checked against what the headers mention.
#include "precompiled/header_cache.hpp"

#include "base/cache/dependencies.hpp"
#include "base/cache/disk_cache.hpp"
#include "base/paths.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "precompiled/header_writer.hpp"
#include "precompiled/opening.hpp"

#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/InMemoryModuleCache.h>

template <>
struct kiln::format::layout<kiln::plugin::precompiled_header> {
  static void visit(auto& archive, auto& header) {
    archive(header.bytes, header.identifiers, header.macros, header.globals, header.header_names);
  }
};

namespace kiln::plugin {
namespace {

/// An entry has about 15 MB, and must not crowd out the kernels.
constexpr std::uint64_t smallest_cache = std::uint64_t{128} << 20;

/// As -D and -U give it: its text, and whether it is being undefined.
using macro_option = std::pair<std::string, bool>;

llvm::StringRef name_of(const macro_option& macro) {
  return llvm::StringRef(macro.first).take_until([](char next) {
    return next == '=' || next == '(';
  });
}

bool is_in_key(const macro_option& macro) {
  const llvm::StringRef name = name_of(macro);
  // Those of --dpcpp and of its device pass mean nothing to the headers.
  for (const char* prefix :
       {"__KILN_DPCPP", "__SYCL_", "__LIBSYCL_", "__SPIR", "SYCL_IMPLEMENTATION_"}) {
    if (name.starts_with(prefix)) {
      return false;
    }
  }
  constexpr llvm::StringLiteral switches[] = {"NDEBUG",
                                              "KILN_FILESYSTEM_HEADER",
                                              "KILN_NO_STANDARD_HEADERS",
                                              "KILN_PARTIAL_GROUPS",
                                              "KILN_WARP_SUB_GROUPS",
                                              "KILN_WIDE_QUEUE"};
  return name.starts_with("_") || name.starts_with("SYCL_") || llvm::is_contained(switches, name);
}

bool compiles_source(const clang::FrontendOptions& options) {
  using namespace clang::frontend;
  return options.Inputs.size() == 1 && options.Inputs[0].isFile() &&
         options.Inputs[0].getKind().getLanguage() == clang::Language::CXX &&
         options.Inputs[0].getKind().getFormat() == clang::InputKind::Source &&
         !options.Inputs[0].isPreprocessed() &&
         llvm::is_contained({EmitObj, EmitAssembly, EmitBC, EmitLLVM, ParseSyntaxOnly},
                            options.ProgramAction);
}

/// Whether something else comes before the main file, or redirects the search for headers.
bool reads_other_sources(clang::CompilerInstance& compiler) {
  const clang::PreprocessorOptions& preprocessor = compiler.getPreprocessorOpts();
  const clang::HeaderSearchOptions& search = compiler.getHeaderSearchOpts();
  return !preprocessor.ImplicitPCHInclude.empty() || !preprocessor.Includes.empty() ||
         !preprocessor.MacroIncludes.empty() || !preprocessor.ChainedIncludes.empty() ||
         !preprocessor.RemappedFiles.empty() || !preprocessor.RemappedFileBuffers.empty() ||
         !search.VFSOverlayFiles.empty() || search.ImplicitModuleMaps ||
         !search.PrebuiltModuleFiles.empty() || !search.PrebuiltModulePaths.empty() ||
         !compiler.getFrontendOpts().ModuleFiles.empty() ||
         !compiler.getFrontendOpts().ModuleMapFiles.empty() ||
         !llvm::all_of(compiler.getPreprocessor().getHeaderSearchInfo().search_dir_range(),
                       [](const clang::DirectoryLookup& folder) { return folder.isNormalDir(); });
}

/// Whether somebody wants to see the headers being read.
bool watches_headers(clang::CompilerInstance& compiler) {
  const clang::DependencyOutputOptions& output = compiler.getDependencyOutputOpts();
  return compiler.getFrontendOpts().Plugins.size() > 1 || output.ShowHeaderIncludes ||
         !output.HeaderIncludeOutputFile.empty() || compiler.getCodeGenOpts().MacroDebugInfo ||
         !compiler.getDiagnostics().getSuppressSystemWarnings() ||
         !compiler.getDiagnosticOpts().SystemHeaderWarningsModules.empty();
}

/// The constructor alone leaves some options with whatever the memory held, which would vary the
/// key.
clang::CompilerInvocation default_options() {
  clang::DiagnosticsEngine silent(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                  new clang::IgnoringDiagConsumer);
  clang::CompilerInvocation options;
  clang::CompilerInvocation::CreateFromArgs(options, {}, silent);
  return options;
}

/// The compilation's options, less those that belong to this one file or to the project.
clang::CompilerInvocation options_for_headers(clang::CompilerInstance& compiler) {
  clang::CompilerInvocation options = default_options();
  options.getLangOpts() = compiler.getLangOpts();
  options.getTargetOpts() = compiler.getTargetOpts();
  options.getCodeGenOpts() = compiler.getCodeGenOpts();
  options.getFileSystemOpts() = compiler.getFileSystemOpts();
  options.getPreprocessorOpts() = compiler.getPreprocessorOpts();
  options.getHeaderSearchOpts() = compiler.getHeaderSearchOpts();
  options.getHeaderSearchOpts().Verbose = false;
  std::erase_if(options.getPreprocessorOpts().Macros, std::not_fn(is_in_key));
  std::erase_if(options.getHeaderSearchOpts().UserEntries, [](const auto& entry) {
    return entry.Group == clang::frontend::Quoted || entry.Group == clang::frontend::Angled;
  });
  return options;
}

format::digest key_for(clang::CompilerInstance& compiler, clang::CompilerInvocation options) {
  // Code generation reaches the headers only through Clang's own macros.
  options.getCodeGenOpts() = default_options().getCodeGenOpts();
  const llvm::StringRef macros = compiler.getPreprocessor().getPredefines();
  std::vector<std::string> folders;
  for (const auto& entry : options.getHeaderSearchOpts().UserEntries) {
    llvm::SmallString<256> folder(entry.Path);
    compiler.getFileManager().makeAbsolutePath(folder);
    folders.emplace_back(folder);
  }
  const auto stamp_of_library = [](auto* function) {
    return cache::file_stamp(binary_holding(reinterpret_cast<void*>(function)));
  };
  return format::hash_values("headers", stamp_of_library(&clang::getClangFullVersion),
                             stamp_of_library(&use_precompiled_sycl), options.getCC1CommandLine(),
                             macros.split("\"<command line>\"").first.str(), folders);
}

std::optional<precompiled_header> load(const format::digest& key) {
  const cache::disk_cache::lookup found = cache::disk_cache::standard().load(key);
  std::vector<cache::dependency> files;
  precompiled_header header{.storage = found.value};
  if (!found.value || !format::deserialize(*found.value, header, files) ||
      cache::first_changed(files) != nullptr) {
    return std::nullopt;
  }
  return header;
}

std::optional<precompiled_header> load_or_make(clang::CompilerInstance& compiler, bool& is_new) {
  const clang::CompilerInvocation options = options_for_headers(compiler);
  const format::digest key = key_for(compiler, options);
  if (auto header = load(key)) {
    return header;
  }
  // Without a claim the cache cannot be written, and each compilation would make the entry again.
  const descriptor claim = cache::disk_cache::standard().claim(key);
  if (auto header = load(key); header || !claim) {
    return header;
  }
  is_new = true;
  const cache::dependency_recorder recorder;
  std::vector<std::string> paths;
  std::optional<precompiled_header> header = precompile_sycl(options, paths);
  const auto files = recorder.finish(paths);
  if (!header || !files) {
    return std::nullopt;
  }
  cache::disk_cache::standard().store(key, format::serialize(*header, *files));
  return header;
}

/// What in the project would have made the headers read differently; empty if nothing.
std::string find_conflict(clang::CompilerInstance& compiler, const precompiled_header& header,
                          opening before) {
  for (const macro_option& macro : compiler.getPreprocessorOpts().Macros) {
    if (!is_in_key(macro)) {
      before.macros.insert(name_of(macro).str());
    }
  }
  for (const std::string& macro : before.macros) {
    if (llvm::StringRef(header.identifiers).contains(concat(" ", macro, " "))) {
      return concat("they mention the macro ", macro);
    }
  }
  for (const std::string& name : before.plain_names) {
    if (llvm::StringRef(header.macros).contains(concat(" ", name, " "))) {
      return concat("they would define ", name, " too early");
    }
  }
  for (const std::string& name : before.code_names) {
    if (llvm::StringRef(header.globals).contains(concat(" ", name, " "))) {
      return concat("they would declare ", name, " too early");
    }
  }
  for (const auto& folder : compiler.getPreprocessor().getHeaderSearchInfo().search_dir_range()) {
    if (folder.isSystemHeaderDirectory()) {
      continue;
    }
    for (const std::string& name : header.header_names) {
      if (const std::string path = concat(folder.getName(), "/", name); path_exists(path)) {
        return concat("they would include ", path);
      }
    }
  }
  return {};
}

void attach(clang::CompilerInstance& compiler, const precompiled_header& header) {
  // Clang reads the bytes until it exits, and they are too many to copy.
  static auto* const kept = new std::vector<std::shared_ptr<const void>>;
  kept->push_back(header.storage);
  const std::string_view bytes = header.bytes;
  const std::string name = install_prefix() + "/lib/sycl.pch"; // It exists only in memory.
  compiler.getFileManager().getVirtualFileRef(name, static_cast<off_t>(bytes.size()), 0);
  compiler.getModuleCache().addBuiltPCM(name, llvm::MemoryBuffer::getMemBuffer(bytes, name, false));
  clang::PreprocessorOptions& options = compiler.getPreprocessorOpts();
  options.ImplicitPCHInclude = name;
  // Clang's own checks are fewer than ours, and end in an error instead of a miss.
  options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
  // Clang would define these again, over what the headers have made of them.
  std::erase_if(options.Macros, is_in_key);
}

std::string try_to_attach(clang::CompilerInstance& compiler) {
  if (reads_other_sources(compiler) || watches_headers(compiler)) {
    return "parsed, because an option changes or watches how they are read";
  }
  std::optional<opening> before = read_opening(compiler);
  if (!before) {
    return "parsed, because the file cannot start with them";
  }
  if (cache::disk_cache::standard().max_bytes() < smallest_cache) {
    return "parsed, because the cache is too small";
  }
  bool is_new = false;
  const std::optional<precompiled_header> header = load_or_make(compiler, is_new);
  if (!header) {
    return "parsed, because they could not be precompiled into the cache";
  }
  if (const std::string conflict = find_conflict(compiler, *header, std::move(*before));
      !conflict.empty()) {
    return "parsed, because " + conflict;
  }
  attach(compiler, *header);
  return is_new ? "precompiled into the cache" : "loaded from the cache";
}

} // namespace

void use_precompiled_sycl(clang::CompilerInstance& compiler) {
  if (!compiles_source(compiler.getFrontendOpts())) {
    return;
  }
  const std::string outcome = try_to_attach(compiler);
  if (llvm::StringRef(settings::get().log).contains("headers")) {
    llvm::errs() << "kiln++: " << compiler.getFrontendOpts().Inputs[0].getFile()
                 << ": SYCL's headers were " << outcome << "\n";
  }
}

} // namespace kiln::plugin
