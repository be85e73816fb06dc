// What lets a kernel of the host's parse be found, and checked, in the device's parse.
#pragma once

#include "base/format/serial.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace kiln::plugin {

/// A capture of a lambda or a member of a class, at any depth of a closure.
struct closure_member {
  std::string path; ///< Such as "options.scale".
  std::uint64_t offset;
  std::uint64_t size;
  bool is_capture;
};

/// Lambdas count by their place in the source, since their numbers differ between the parses.
struct kernel_identity {
  std::string entry; ///< The name, the function object and the kind of launch.
  std::string name;
  std::vector<closure_member> members; ///< The first is the whole closure.
};

} // namespace kiln::plugin

template <>
struct kiln::format::layout<kiln::plugin::closure_member> {
  static void visit(auto& archive, auto& member) {
    archive(member.path, member.offset, member.size, member.is_capture);
  }
};

template <>
struct kiln::format::layout<kiln::plugin::kernel_identity> {
  static void visit(auto& archive, auto& identity) {
    archive(identity.entry, identity.name, identity.members);
  }
};
