// Follows a kernel's imports through codelets and the program's SYCL_EXTERNAL functions.
#include "program/import_walk.hpp"

#include "program/codelet.hpp"
#include "program/unit.hpp"

#include <algorithm>
#include <map>

namespace kiln::program {
namespace {

struct definition {
  const format::symbol* function = nullptr;
  reached_code code;
};

definition find_in_program(const std::string& name, const unit& user) {
  const unit* found = user.scope.find(name, user.origin);
  if (found == nullptr) {
    return {};
  }
  return {&found->record().exports.front(), {&found->record(), found}};
}

} // namespace

import_walk walk_imports(const unit& kernel, const codelet_set* codelets) {
  std::map<std::string_view, definition> definitions;
  if (codelets != nullptr) {
    for (const auto& member : codelets->codelets()) {
      for (const format::symbol& function : member->definitions()) {
        definitions.insert(
            {function.name, {&function, {&member->record(), nullptr, member.get()}}});
      }
    }
  }
  import_walk walk{.reached = {{&kernel.record(), &kernel}}};
  for (std::size_t next = 0; next < walk.reached.size(); ++next) {
    const reached_code user = walk.reached[next];
    for (const format::symbol& import : user.record->imports) {
      const auto [place, is_new] = definitions.try_emplace(import.name);
      if (is_new) {
        place->second = find_in_program(import.name, user.unit != nullptr ? *user.unit : kernel);
      }
      const auto& [function, code] = place->second;
      walk.bindings.push_back({&import, function, code, user.source});
      if (function != nullptr && std::ranges::find(walk.reached, code.record,
                                                   &reached_code::record) == walk.reached.end()) {
        walk.reached.push_back(code);
      }
    }
  }
  return walk;
}

} // namespace kiln::program
