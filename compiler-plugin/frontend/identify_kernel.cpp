// Names a kernel, and lists its closure's members, in the same way in both parses of a file.
#include "frontend/identify_kernel.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringMap.h>

namespace kiln::plugin {
namespace {

/// Where a token is written, and the macro calls through which it got to where it is used.
llvm::hash_code place_of(const clang::SourceManager& sources, clang::SourceLocation where) {
  llvm::hash_code place = 0;
  for (;; where = sources.getImmediateMacroCallerLoc(where)) {
    const clang::SourceLocation written = sources.getSpellingLoc(where);
    if (!sources.isWrittenInScratchSpace(written)) {
      place =
          llvm::hash_combine(place, sources.getFilename(written), sources.getFileOffset(written));
    }
    if (where.isFileID()) {
      return place;
    }
    place = llvm::hash_combine(place, sources.getFileOffset(sources.getExpansionLoc(where)));
  }
}

/// By the end of its body: a macro that differs between the parses may supply its start.
std::optional<unsigned> lambda_number(clang::ASTContext& context, const clang::NamedDecl* type) {
  const auto* lambda = llvm::dyn_cast<clang::CXXRecordDecl>(type);
  if (lambda == nullptr || !lambda->isLambda()) {
    return std::nullopt;
  }
  const clang::SourceLocation end = lambda->getLambdaCallOperator()->getEndLoc();
  constexpr unsigned first_number = 2;
  return first_number + static_cast<unsigned>(place_of(context.getSourceManager(), end)) / 2;
}

class member_lister {
public:
  member_lister(const clang::ASTContext& context, std::vector<closure_member>& members)
      : context_(context), members_(members) {}

  void add(std::string path, clang::QualType type, std::uint64_t offset, bool is_capture) {
    // The captures of a pack share a name, and so may the members of two bases.
    if (const unsigned earlier = uses_[path]++; earlier != 0) {
      path += "#" + std::to_string(earlier);
    }
    const auto size = static_cast<std::uint64_t>(context_.getTypeSizeInChars(type).getQuantity());
    members_.push_back({path, offset, size, is_capture});
    if (const auto* record = context_.getBaseElementType(type)->getAsCXXRecordDecl()) {
      add_members(path.empty() ? "" : path + ".", *record, offset);
    }
  }

private:
  void add_members(const std::string& prefix, const clang::CXXRecordDecl& record,
                   std::uint64_t offset) {
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      if (const clang::CXXRecordDecl* type = base.getType()->getAsCXXRecordDecl();
          !base.isVirtual()) {
        add_members(prefix, *type, offset + layout.getBaseClassOffset(type).getQuantity());
      }
    }
    for (const clang::FieldDecl* field : record.fields()) {
      std::string name = field->getNameAsString();
      if (record.isLambda()) {
        const clang::LambdaCapture& capture = record.captures_begin()[field->getFieldIndex()];
        name = capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString() : "this";
      }
      add(prefix + name, field->getType(),
          offset + layout.getFieldOffset(field->getFieldIndex()) / 8, record.isLambda());
    }
  }

  const clang::ASTContext& context_;
  std::vector<closure_member>& members_;
  llvm::StringMap<unsigned> uses_;
};

} // namespace

kernel_identity identify_kernel(const clang::FunctionDecl& entry) {
  clang::ASTContext& context = entry.getASTContext();
  const std::unique_ptr<clang::MangleContext> mangler(
      clang::ItaniumMangleContext::create(context, context.getDiagnostics(), lambda_number));
  kernel_identity identity;
  llvm::raw_string_ostream entry_text(identity.entry);
  mangler->mangleName(&entry, entry_text);
  llvm::raw_string_ostream name_text(identity.name);
  mangler->mangleCanonicalTypeName(entry.getTemplateSpecializationArgs()->get(0).getAsType(),
                                   name_text);
  member_lister(context, identity.members)
      .add("", entry.getParamDecl(0)->getType()->getPointeeType(), 0, false);
  return identity;
}

} // namespace kiln::plugin
