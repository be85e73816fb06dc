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
  const format::record& record = found->record();
  return {&*std::ranges::find(record.exports, name, &format::symbol::name), {&record, found}};
}

} // namespace

import_walk walk_imports(const unit& kernel, const codelet_set* codelets) {
  std::map<std::string_view, definition> definitions;
  const auto offer = [&](const std::shared_ptr<const codelet>& member) {
    for (const format::symbol& function : member->definitions()) {
      definitions.insert({function.name, {&function, {&member->record(), nullptr, member.get()}}});
    }
  };
  if (codelets != nullptr) {
    std::ranges::for_each(codelets->codelets(), offer);
  }
  if (kernel.home != nullptr) {
    offer(kernel.home);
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
      walk.bindings.push_back(
          {&import, function, code, next == 0 ? kernel.home.get() : user.source});
      if (function != nullptr && std::ranges::find(walk.reached, code.record,
                                                   &reached_code::record) == walk.reached.end()) {
        walk.reached.push_back(code);
      }
    }
  }
  return walk;
}

} // namespace kiln::program
