// Combines the work-items' partial results of a reduction, within the launch that made them.
//
// Each work-group leaves its total in global memory and takes a ticket for its bucket of groups.
// The one that takes a bucket's last ticket combines that bucket, and does the same one level up.
// Which group that is varies, but what it computes does not, so results are reproducible, but
// for the floating-point sums of shared_accumulator.hpp.
#pragma once

#include <kiln/abi/launch.hpp>
#include <sycl/work/collective.hpp>

#include <new>

namespace sycl::detail {

/// Each variable has an array of partial results in the scratch: the groups', then the buckets'.
struct reduction_tree {
  /// The most buckets, and the fewest groups in one: two levels are always enough.
  static constexpr std::size_t fan_in = 256;
  static_assert(fan_in < kernel_scratch::counter_count);

  explicit reduction_tree(std::size_t group_count)
      : groups(group_count),
        bucket_size(groups <= fan_in * fan_in ? fan_in : (groups + fan_in - 1) / fan_in),
        buckets((groups + bucket_size - 1) / bucket_size) {}

  std::size_t slots() const { return groups + buckets; }

  template <typename Variable>
  std::size_t bytes_for() const {
    constexpr std::size_t alignment = kernel_scratch::alignment;
    return (Variable::extent * slots() * sizeof(typename Variable::partial) + alignment - 1) /
           alignment * alignment;
  }

  std::size_t groups;
  std::size_t bucket_size;
  std::size_t buckets;
  kernel_scratch scratch{};
};

/// One work-item's share of one reduction.
template <typename Variable>
class accumulator {
  using partial = typename Variable::partial;
  static constexpr std::size_t extent = Variable::extent;
  static constexpr std::size_t spare_count = extent == 1 && sizeof(partial) <= 8 ? 3 : 0;

public:
  /// An object of its own, so that indexing it keeps nothing else from living in registers.
  union storage {
    storage() {} // `partial` need not have a default constructor, or a trivial destructor.
    ~storage() {}
    partial values[extent + spare_count];
  };

  /// The accumulator must be a temporary, like its storage.
  explicit accumulator(const Variable& variable, storage&& own = storage(), bool is_used = true)
      : variable_(variable), own_(own.values) {
    for (std::size_t i = 0; is_used && i < extent + spare_count; ++i)
      ::new (static_cast<void*>(own_ + i)) partial(variable.combine.empty());
  }

  using reducer_type = typename Variable::reducer_type;

  reducer_type reducer() { return factory::make<reducer_type>(own_, &variable_.combine); }

  /// Moves on to another partial result, so that a CPU need not wait for one sum to start the next.
  void rotate() {
    if constexpr (spare_count != 0) {
      const partial first = own_[0];
      own_[0] = own_[1];
      own_[1] = own_[2];
      own_[2] = own_[3];
      own_[3] = first;
    }
  }
  /// Must follow the last `rotate`.
  void merge_rotated() {
    if constexpr (spare_count != 0) {
      const auto& combine = variable_.combine;
      own_[0] = combine(combine(own_[0], own_[1]), combine(own_[2], own_[3]));
    }
  }

  /// Takes the next part of the scratch, and has the group's first work-item write the group's
  /// totals there. `is_last` if the kernel has no further use for local memory.
  void publish(const reduction_tree& tree, unsigned char*& scratch, std::size_t group,
               bool is_last) {
    shared_ = reinterpret_cast<partial*>(scratch);
    scratch += tree.bytes_for<Variable>();
    const auto& combine = variable_.combine;
    const std::uint32_t count = local_count();
    for (std::size_t i = 0; i < extent; ++i) {
      partial total = own_[i];
      if (count <= __kiln_device_sub_group_size()) {
        total = detail::reduce_lanes(total, count, combine);
      } else {
        const slot_array<partial> slots = detail::gather_partials(total, count, combine);
        if (in_first_sub_group())
          total = detail::reduce_memory<partial>(slots.first, slots.count, combine);
        if (extent > 1 || !is_last)
          __kiln_device_barrier();
      }
      if (local_index() == 0)
        shared_[i * tree.slots() + group] = total;
    }
  }

  static bool uses_tree() { return true; }

  /// One sub-group combines `count` slots into slot `parent`, or if `is_root` into the variable.
  void merge(const reduction_tree& tree, std::size_t first, std::size_t count, std::size_t parent,
             bool is_root) const {
    for (std::size_t i = 0; i < extent; ++i) {
      partial* const slots = shared_ + i * tree.slots();
      const auto total = detail::reduce_memory<partial>(slots + first, count, variable_.combine);
      if (local_index() != 0)
        continue;
      if (is_root)
        variable_.store(i, total);
      else
        slots[parent] = total;
    }
  }

private:
  const Variable& variable_;
  partial* own_;
  partial* shared_ = nullptr;
};

/// Called by a group's first sub-group once it has written its slot. True for the last of `count`
/// to call, which may then read the others' slots.
inline bool is_last_to_arrive(std::uint32_t* counter, std::size_t count) {
  std::uint32_t is_last = 0;
  if (local_index() == 0) {
    atomic_fence(memory_order::release, memory_scope::device);
    is_last = __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED) == count - 1;
    if (is_last != 0)
      __atomic_store_n(counter, 0, __ATOMIC_RELAXED);
  }
  if (shuffle(is_last, 0) == 0)
    return false;
  atomic_fence(memory_order::acquire, memory_scope::device);
  return true;
}

/// Every work-item of the launch ends with this.
template <typename... Accumulators>
void finish_reductions(const reduction_tree& tree, Accumulators&... accumulators) {
  const std::size_t group = query_linear<3, __kiln_device_group_id, __kiln_device_group_count>();
  auto* scratch = static_cast<unsigned char*>(tree.scratch.data);
  std::size_t left = sizeof...(Accumulators);
  (accumulators.publish(tree, scratch, group, --left == 0), ...);
  // No barrier follows, so the other sub-groups of a GPU make room for the next group.
  if (!in_first_sub_group() || !(accumulators.uses_tree() || ...))
    return;

  const std::size_t bucket = group / tree.bucket_size;
  std::uint32_t* counter = tree.scratch.counter + 1 + bucket;
  std::size_t first = bucket * tree.bucket_size;
  std::size_t count = smaller(tree.bucket_size, tree.groups - first);
  bool is_root = tree.buckets == 1;
#pragma nounroll
  while (is_last_to_arrive(counter, count)) {
    (accumulators.merge(tree, first, count, tree.groups + bucket, is_root), ...);
    if (is_root)
      return;
    counter = tree.scratch.counter;
    first = tree.groups;
    count = tree.buckets;
    is_root = true;
  }
}

} // namespace sycl::detail
