// Tells which memory an operation can touch.
#include "memory/reach.hpp"

#include "base/overloaded.hpp"
#include "memory/usm_table.hpp"

#include <kiln/abi/launch.hpp>

#include <algorithm>

namespace kiln::runtime {
namespace {

/// Programs move pointers out of their allocations, to count from one, though C++ forbids it. So
/// only one that is an allocation's start is taken to stay inside it.
bool visit_allocation(const std::byte* pointer, const reach_visitor& visit,
                      const auto& is_elsewhere) {
  if (const auto block = usm_table::get().find(pointer); block && block->start == pointer) {
    visit(pointer, pointer + block->bytes - 1);
  } else if (!is_elsewhere || !is_elsewhere(pointer)) {
    return false;
  }
  // It may as well be the end of the one before.
  if (const auto before = usm_table::get().find(pointer - 1)) {
    visit(before->start, pointer - 1);
  }
  return true;
}

bool visit_launch(const prepared_launch& launch, bool skips_results, const reach_visitor& visit,
                  const auto& is_elsewhere) {
  const program::artifact& code = launch.code->artifact;
  return !code.may_follow_any_pointer &&
         std::ranges::all_of(code.followed_pointers, [&](std::uint32_t offset) {
           const std::byte* pointer = launch.pointer_at(offset);
           const bool is_result =
               std::ranges::any_of(launch.results, [&](const result_place& place) {
                 return place.bytes != 0 && place.offset == offset;
               });
           const bool is_scratch =
               launch.scratch && pointer >= launch.scratch->data &&
               pointer <= launch.scratch->data + sycl::detail::kernel_scratch::counter_bytes;
           return pointer == nullptr || (skips_results && is_result) || is_scratch ||
                  visit_allocation(pointer, visit, is_elsewhere);
         });
}

} // namespace

bool for_each_reach(const operation& work, const reach_visitor& visit,
                    const std::function<bool(const std::byte*)>& is_elsewhere) {
  const bool is_single = std::holds_alternative<prepared_launch>(work);
  bool is_known = !std::holds_alternative<native_operation>(work);
  for_each_step(work,
                overloaded{[&](const prepared_launch& launch) {
                             is_known =
                                 is_known && visit_launch(launch, is_single, visit, is_elsewhere);
                           },
                           [&](const copy_operation& copy) {
                             visit(copy.source.start, copy.source.at(copy.bytes - 1));
                             visit(copy.destination.start, copy.destination.at(copy.bytes - 1));
                           },
                           [&](const fill_operation& fill) {
                             visit(fill.destination.start, fill.destination.at(fill.bytes - 1));
                           }});
  return is_known;
}

} // namespace kiln::runtime
