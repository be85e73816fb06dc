// Lets a text's own global have a name that the system's headers have taken, such as `y0`.
//
// When Clang reports such a clash, the text is compiled again with the header's name hidden.
#pragma once

#include <set>
#include <string>

namespace clang {
class Diagnostic;
class Sema;
} // namespace clang

namespace kiln::rtc {

class shadowed_names {
public:
  /// Takes note of the name, if the message is about one that means two things.
  void consider(const clang::Diagnostic& message);
  /// Call when the parse has ended. Returns whether compiling again would hide more.
  bool confirm(clang::Sema& sema);
  /// Call when the parser is about to start on the text.
  void hide(clang::Sema& sema) const;

private:
  std::set<std::string> suspects_;
  std::set<std::string> hidden_;
};

} // namespace kiln::rtc
