// Cuts at barriers and pauses, where regions would overlap too much, and where a sub-group
// regathers.
#include "jit/targets/cpu/cuts.hpp"

#include "jit/targets/cpu/shapes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

/// Regions may repeat this many instructions, and as many again as the kernel has. The first covers
/// the benchmarks and the group algorithms, which are faster without further cuts.
constexpr std::size_t freely_repeated = 2000;
/// From then on, no more regions than this share a block.
constexpr std::size_t most_sharing = 4;

class cut_maker {
public:
  explicit cut_maker(Function& item) : item_(item) {}

  cut_list run(bool at_sub_groups) {
    for (CallInst* call : find_collectives(item_)) {
      const collective kind = collective_of(*call);
      if (kind == collective::barrier || kind == collective::pause ||
          (kind == collective::sub_group_barrier && at_sub_groups)) {
        cut_before(*call, kind == collective::barrier ? cut_kind::group
                          : kind == collective::pause ? cut_kind::wait
                                                      : cut_kind::sub_group);
        call->eraseFromParent();
      }
    }
    if (made_.cuts.size() >= most_sharing) {
      cut_at_joins();
    }
    regather_sub_groups();
    find_out_of_step();
    stable_sort(made_.cuts, [](const cut& a, const cut& b) { return a.kind < b.kind; });
    return std::move(made_);
  }

private:
  void cut_before(Instruction& place, cut_kind kind) {
    BasicBlock* suspend = place.getParent()->splitBasicBlock(&place, "suspend");
    made_.cuts.push_back({kind, suspend, suspend->splitBasicBlock(&place, "resume")});
    kinds_[suspend] = kind;
  }

  /// A region holds all that it can reach, so a chain of barriers that may each be skipped would
  /// put the rest of the kernel into every region.
  SmallVector<BasicBlock*> find_crowded_joins() const {
    using region_set = SmallSetVector<const BasicBlock*, most_sharing>;
    const std::size_t allowance = freely_repeated + item_.getInstructionCount();
    std::size_t repeated = 0;
    DenseMap<const BasicBlock*, region_set> regions_after;
    SmallVector<BasicBlock*> joins;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&item_)) {
      region_set regions;
      std::size_t largest = 0;
      for (const BasicBlock* from : predecessors(block)) {
        const region_set& arriving = regions_after[from];
        regions.insert(arriving.begin(), arriving.end());
        largest = std::max(largest, arriving.size());
      }
      const bool is_crowded = repeated > allowance && !succ_empty(block) &&
                              regions.size() > std::max(largest, most_sharing);
      if (is_crowded) {
        joins.push_back(block);
      }
      if (is_crowded || regions.empty() || kinds_.contains(block)) {
        regions.clear();
        regions.insert(block);
      }
      repeated += (regions.size() - 1) * block->size();
      regions_after[block] = std::move(regions);
    }
    return joins;
  }

  void cut_at_joins() {
    const SmallVector<BasicBlock*> joins = find_crowded_joins();
    if (joins.empty()) {
      return;
    }
    // A barrier is cheaper, where all items come and none can hold what another waits for.
    const bool has_waits = is_contained(make_second_range(kinds_), cut_kind::wait);
    const shape_analysis shapes(item_);
    for (BasicBlock* block : joins) {
      const bool suits_barrier = !has_waits && shapes.schedule().node_of(block).mask_owner == 0;
      cut_before(*block->getFirstNonPHI(), suits_barrier ? cut_kind::group : cut_kind::join);
    }
  }

  /// Visits what follows the cuts at which an item stops alone, up to cuts of kind `last` or later.
  void visit_after_pauses(cut_kind last, function_ref<void(BasicBlock&)> visit) {
    SmallSetVector<BasicBlock*, 16> reached;
    for (const cut& each : made_.cuts) {
      if (each.kind < cut_kind::sub_group) {
        reached.insert(each.resume);
      }
    }
    for (unsigned i = 0; i < reached.size(); ++i) {
      BasicBlock* block = reached[i];
      if (const auto found = kinds_.find(block); found == kinds_.end() || found->second < last) {
        visit(*block);
        reached.insert(succ_begin(block), succ_end(block));
      }
    }
  }

  /// The lanes of a bundle are one sub-group, which must be whole for its next operation.
  void regather_sub_groups() {
    visit_after_pauses(cut_kind::sub_group, [&](BasicBlock& block) {
      const auto first =
          find_if(block, [](Instruction& each) { return collective_of(each) != collective::none; });
      if (first != block.end()) {
        cut_before(*first, cut_kind::sub_group);
      }
    });
  }

  void find_out_of_step() {
    visit_after_pauses(cut_kind::group,
                       [&](BasicBlock& block) { made_.out_of_step.insert(&block); });
  }

  Function& item_;
  cut_list made_;
  DenseMap<const BasicBlock*, cut_kind> kinds_; ///< By `cut::suspend`.
};

} // namespace

cut_list make_cuts(Function& item, bool at_sub_groups) {
  return cut_maker(item).run(at_sub_groups);
}

} // namespace kiln::jit::cpu
