// Lets a text's own global have a name that the system's headers have taken, such as `y0`.
//
// When Clang reports such a clash, the text is compiled again with the header's name hidden. If
// two functions clash, the header's other overloads stay.
#pragma once

#include <clang/Basic/Diagnostic.h>

#include <map>
#include <set>
#include <string>

namespace clang {
class Sema;
} // namespace clang

namespace kiln::rtc {

class shadowed_names {
public:
  /// Takes note of the name, if the message is about one that means two things.
  void consider(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& message);
  /// Call when the parse has ended. Returns whether compiling again would hide more.
  bool confirm(clang::Sema& sema);
  /// Call when the parser is about to start on the text.
  void hide(clang::Sema& sema) const;

private:
  /// Where the declarations of a name are that clash. With none, all of them do.
  using places = std::set<clang::SourceLocation>;

  std::map<std::string, places> suspects_;
  places* awaiting_note_ = nullptr;
  std::map<std::string, places> hidden_;
};

} // namespace kiln::rtc
