// Gives effect to `[[sycl::reqd_work_group_size(...)]]` and the other kernel attributes.
#include "outline/attribute_tokens.hpp"

#include "base/abi.hpp"

#include <kiln/abi/markers.hpp>

#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Lex/Preprocessor.h>

#include <optional>

namespace kiln::plugin {
namespace {

namespace tok = clang::tok;
using abi::kernel_attribute;

struct ignored_attributes final : clang::ParsedAttrInfo {
  ignored_attributes() {
    constexpr auto syntax = clang::AttributeCommonInfo::AS_CXX11;
    static constexpr Spelling spellings[] = {{syntax, "sycl::reqd_work_group_size"},
                                             {syntax, "sycl::work_group_size_hint"},
                                             {syntax, "sycl::reqd_sub_group_size"},
                                             {syntax, "sycl::device_has"},
                                             {syntax, "sycl::vec_type_hint"},
                                             // DPC++'s older spellings of those.
                                             {syntax, "cl::reqd_work_group_size"},
                                             {syntax, "cl::work_group_size_hint"},
                                             {syntax, "cl::intel_reqd_sub_group_size"},
                                             {syntax, "intel::reqd_work_group_size"},
                                             {syntax, "intel::reqd_sub_group_size"},
                                             // Its promises and hints, which change no result.
                                             {syntax, "intel::kernel_args_restrict"},
                                             {syntax, "intel::max_work_group_size"},
                                             {syntax, "intel::max_global_work_dim"},
                                             {syntax, "intel::min_work_groups_per_cu"},
                                             {syntax, "intel::max_work_groups_per_mp"},
                                             {syntax, "intel::no_global_work_offset"},
                                             {syntax, "intel::num_simd_work_items"},
                                             {syntax, "intel::named_sub_group_size"},
                                             {syntax, "intel::ivdep"}};
    Spellings = spellings;
    AttrKind = clang::AttributeCommonInfo::IgnoredAttribute;
    OptArgs = 15;
  }
};

const clang::ParsedAttrInfoRegistry::Add<ignored_attributes> registration("sycl", "");

class attribute_watcher {
public:
  explicit attribute_watcher(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {
    for (const char* name : {"sycl", "cl", "intel"}) {
      scopes_.push_back(preprocessor.getIdentifierInfo(name));
    }
    using enum kernel_attribute;
    for (const auto& [name, meaning] : {std::pair{"reqd_work_group_size", reqd_work_group_size},
                                        {"work_group_size_hint", work_group_size_hint},
                                        {"reqd_sub_group_size", reqd_sub_group_size},
                                        {"intel_reqd_sub_group_size", reqd_sub_group_size},
                                        {"device_has", device_has}}) {
      meanings_[preprocessor.getIdentifierInfo(name)] = meaning;
    }
  }

  void operator()(const clang::Token& token) {
    if (argument_depth_ > 0) {
      copy_argument(token);
    } else if (in_brackets_) {
      read_attribute_list(token);
    } else if (token.is(tok::l_square) && previous_.is(tok::l_square)) {
      in_brackets_ = true;
      in_sycl_scope_ = false;
    } else if (!calls_.empty()) {
      seek_body(token);
    }
    previous_ = token;
  }

private:
  void read_attribute_list(const clang::Token& token) {
    const clang::IdentifierInfo* name =
        previous_.is(tok::identifier) ? previous_.getIdentifierInfo() : nullptr;
    if (token.is(tok::r_square) && previous_.is(tok::r_square)) {
      in_brackets_ = false;
    } else if (token.isOneOf(tok::coloncolon, tok::colon)) {
      in_sycl_scope_ = llvm::is_contained(scopes_, name);
    } else if (token.is(tok::l_paren) && in_sycl_scope_) {
      if (const auto found = meanings_.find(name); found != meanings_.end()) {
        begin_call(static_cast<unsigned>(found->second), previous_.getLocation());
      }
    }
  }

  void begin_call(unsigned attribute, clang::SourceLocation where) {
    where_ = where;
    for (const char* name : {"kiln_abi", "declare_attribute"}) {
      add(tok::coloncolon);
      add(tok::identifier).setIdentifierInfo(preprocessor_.getIdentifierInfo(name));
    }
    add(tok::less);
    preprocessor_.CreateString(std::to_string(attribute), add(tok::numeric_constant), where, where);
    argument_depth_ = 1;
    const auto kind = static_cast<kernel_attribute>(attribute);
    is_binding_ = is_binding_ || kind == kernel_attribute::reqd_work_group_size ||
                  kind == kernel_attribute::reqd_sub_group_size;
  }

  void copy_argument(const clang::Token& token) {
    const bool is_first = argument_depth_ == 1 && previous_.is(tok::l_paren);
    argument_depth_ += static_cast<int>(token.is(tok::l_paren)) - token.is(tok::r_paren);
    if (argument_depth_ == 0) {
      for (const tok::TokenKind kind : {tok::greater, tok::l_paren, tok::r_paren, tok::semi}) {
        add(kind);
      }
      return;
    }
    if (is_first) {
      add(tok::comma);
    }
    calls_.push_back(token);
  }

  void seek_body(const clang::Token& token) {
    nesting_ += static_cast<int>(token.is(tok::l_paren)) - token.is(tok::r_paren);
    if (nesting_ > 0 || !token.isOneOf(tok::l_brace, tok::semi)) {
      return;
    }
    if (token.is(tok::l_brace)) {
      auto tokens = std::make_unique<clang::Token[]>(calls_.size());
      llvm::copy(calls_, tokens.get());
      preprocessor_.EnterTokenStream(std::move(tokens), calls_.size(), true, true);
    } else if (is_binding_) {
      clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
      diagnostics.Report(
          where_, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                              "this attribute must be on the kernel's definition"));
    }
    calls_.clear();
    is_binding_ = false;
    nesting_ = 0;
  }

  clang::Token& add(tok::TokenKind kind) {
    clang::Token& token = calls_.emplace_back();
    token.startToken();
    token.setKind(kind);
    token.setLocation(where_);
    return token;
  }

  clang::Preprocessor& preprocessor_;
  llvm::SmallVector<const clang::IdentifierInfo*, 3> scopes_;
  llvm::SmallDenseMap<const clang::IdentifierInfo*, kernel_attribute> meanings_;

  clang::Token previous_{};
  bool in_brackets_ = false;
  bool in_sycl_scope_ = false;
  int argument_depth_ = 0;
  int nesting_ = 0;
  /// The statements that wait for a body, and whether dropping them would change results.
  std::vector<clang::Token> calls_;
  bool is_binding_ = false;
  clang::SourceLocation where_;
};

} // namespace

token_watcher watch_kernel_attributes(clang::Preprocessor& preprocessor) {
  return attribute_watcher(preprocessor);
}

} // namespace kiln::plugin
