// Makes one codelet of several that define the same function.
#include "program/sequence.hpp"

#include "base/error.hpp"
#include "program/layout_check.hpp"
#include "program/source_cache.hpp"

#include <algorithm>

namespace kiln::program {

std::shared_ptr<const codelet> make_sequence(const format::symbol& slot,
                                             const codelet_set::members& parts) {
  source_job job{.name = concat("sequence of ", demangle(slot.name)), .sequence = {slot.name}};
  const format::symbol* known = nullptr;
  for (const auto& part : parts) {
    const auto refuse = [&](const auto&... why) {
      fail(errc::build, "codelet ", job.sequence.records.size() + 1, " of the ", job.name, ", '",
           part->record().name, "', ", why...);
    };
    const auto offers = part->definitions();
    const auto found = std::ranges::find(offers, slot.name, &format::symbol::name);
    if (found == offers.end()) {
      refuse("does not define that function");
    }
    if (known == nullptr || known->layouts.empty()) {
      known = known == nullptr || found->signature == known->signature ? &*found : known;
    }
    if (found->signature != known->signature || !found->signature.starts_with("void (")) {
      refuse("gives it the type '", found->signature, "', not '", slot.signature, "'");
    }
    if (const auto differs = compare_layouts(known->layouts, found->layouts)) {
      refuse("disagrees with an earlier one on the layout of '", differs->type, "': it has ",
             differs->in_definition, ", and the other ", differs->in_caller);
    }
    job.sequence.definitions.push_back(part->alias() != nullptr ? part->record().exports[0].name
                                                                : slot.name);
    job.sequence.records.push_back(part->bytes());
  }
  return compile_source(std::move(job));
}

} // namespace kiln::program
