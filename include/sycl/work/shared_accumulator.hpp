// A reduction over a long span, whose work-items on a GPU combine atomically in local memory.
#pragma once

#include <sycl/work/reducer.hpp>
#include <sycl/work/reduction_tree.hpp>

namespace sycl::detail {

/// Stands in for `accumulator`, and is one where spans are not shared. Every work-item of the group
/// must make it.
template <typename Variable>
class shared_accumulator {
  using partial = typename Variable::partial;
  using storage = typename accumulator<Variable>::storage;
  static constexpr std::uint32_t extent = Variable::extent;

public:
  explicit shared_accumulator(const Variable& variable, storage&& own = storage())
      : variable_(variable), alone_(variable, static_cast<storage&&>(own), is_alone()),
        totals_(static_cast<partial*>(
            __kiln_device_local_object(extent * sizeof(partial), alignof(partial)))) {
    if (is_alone())
      return;
    for (std::uint32_t i = local_index(); i < extent; i += local_count())
      totals_[i] = variable.combine.empty();
    __kiln_device_barrier();
  }

  using reducer_type = typename Variable::reducer_type;

  reducer_type reducer() {
    return is_alone() ? alone_.reducer() : factory::make<reducer_type>(totals_, nullptr);
  }

  void rotate() {}
  void merge_rotated() {}

  /// Combines the group's totals into the variable. If that is to be overwritten, they go through
  /// the tree, where each slot holds a whole span.
  void publish(const reduction_tree& tree, unsigned char*& scratch, std::size_t group,
               bool is_last) {
    if (is_alone()) {
      alone_.publish(tree, scratch, group, is_last);
      return;
    }
    slots_ = reinterpret_cast<partial*>(scratch);
    scratch += tree.bytes_for<Variable>();
    __kiln_device_barrier();
    for (std::uint32_t i = local_index(); i < extent; i += local_count()) {
      if (variable_.overwrite)
        slots_[group * extent + i] = totals_[i];
      else
        detail::combine_atomically<typename Variable::operation>(variable_.target + i, totals_[i]);
    }
    __kiln_device_barrier();
  }

  bool uses_tree() const { return is_alone() || variable_.overwrite; }

  void merge(const reduction_tree& tree, std::size_t first, std::size_t count, std::size_t parent,
             bool is_root) const {
    if (is_alone()) {
      alone_.merge(tree, first, count, parent, is_root);
      return;
    }
    const std::uint32_t lanes = this_sub_group().get_local_linear_range();
    for (std::uint32_t i = this_lane(); variable_.overwrite && i < extent; i += lanes) {
      partial total = variable_.combine.empty();
#pragma unroll 8
      for (std::size_t slot = first; slot < first + count; ++slot)
        total = variable_.combine(total, slots_[slot * extent + i]);
      if (is_root)
        variable_.store(i, total);
      else
        slots_[parent * extent + i] = total;
    }
    // One lane goes on to announce what all have written.
    __kiln_device_sub_group_barrier();
  }

private:
  static bool is_alone() { return !__kiln_device_shares_spans(); }

  const Variable& variable_;
  accumulator<Variable> alone_;
  partial* totals_;
  partial* slots_ = nullptr;
};

} // namespace sycl::detail
