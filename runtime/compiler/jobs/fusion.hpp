// What the JIT says of a kernel's accesses, and how it is asked to fuse kernels. No LLVM type
// appears here.
#pragma once

#include "jobs/job.hpp"

#include <memory>

namespace kiln::program {

/// Values are integers of `index_term::bits`, and arithmetic wraps.
enum class index_operation : std::uint8_t {
  between,      ///< Some value from `first` to `second`.
  closure,      ///< The value at the offset `first` in the closure.
  launch_block, ///< Likewise.
  /// On the axis `first`. In a kernel that visits points, the global id is the point's.
  global_id,
  local_id,
  group_id,
  // Of one operand.
  zero_extend,
  sign_extend,
  up_to, ///< Some value from zero to the operand.
  // Of two.
  add,
  multiply,
  divide,
  minimum,
  maximum
};

struct index_term {
  index_operation operation;
  /// Of the value that is read, or of the operand that is extended. The operands of `up_to` and of
  /// the last three have all been extended.
  std::uint8_t bits = 64;
  std::int64_t first = 0;
  std::int64_t second = 0;

  bool operator==(const index_term&) const = default;
};

/// A term follows its operands. Empty if nothing is known.
using index_expression = std::vector<index_term>;

/// The two values, as exact integers, are in this order.
struct index_guard {
  index_expression smaller;
  index_expression larger;
  bool may_be_equal = false;

  bool operator==(const index_guard&) const = default;
};

struct traced_access {
  static constexpr std::uint32_t unknown_pointer = UINT32_MAX;

  std::uint32_t pointer = unknown_pointer; ///< Its offset in the closure.
  index_expression offset;                 ///< In bytes from that pointer.
  index_expression bytes;
  std::vector<index_guard> guards; ///< Some of what holds of the ids whenever it runs.
  bool writes = false;
  bool is_atomic = false; ///< Or volatile.

  bool operator==(const traced_access&) const = default;
};

/// What a kernel does to global memory, in terms of its arguments and its work-item's ids.
struct footprint {
  /// Why it can be fused with no kernel, completing "it ...". If this is set, only `is_relaxed` is.
  std::string obstacle;
  std::vector<traced_access> accesses;
  /// By axis, the range whose points its work-items loop over. Empty unless they do.
  std::vector<index_expression> visited_extent;
  /// As a fused kernel numbers them in this member's record.
  std::vector<std::string> failure_sites;
  std::uint32_t instructions = 0;
  bool uses_group = false; ///< It has barriers, local memory or a sub-group's functions.
  bool has_loop = false;
  bool is_relaxed = false; ///< Its source lets the compiler round in more than one way.
};

/// One kernel of a fused launch. The fused closure holds its closure and its `launch_block`.
struct fused_member {
  std::shared_ptr<const job> kernel;
  std::uint32_t closure_offset = 0;
  std::uint32_t block_offset = 0;
};

/// The fused closure has one address at both offsets.
struct same_pointer {
  std::uint32_t offset;
  std::uint32_t original;
};

/// Each work-item runs the members in order. If the last visits points, the others run at each
/// point instead. Only the last may use its group. The caller has proved all this safe.
struct fusion {
  std::vector<fused_member> members;
  std::vector<same_pointer> same_pointers;
};

} // namespace kiln::program

/// Exports of libkiln-jit, like `kiln_jit_compile`. This one leaves no code in `result`.
extern "C" [[gnu::visibility("default")]] void kiln_jit_trace(const kiln::program::job& job,
                                                              kiln::program::footprint& found,
                                                              kiln::program::job_result& result);
/// `job` describes the fused launch, and has no units.
extern "C" [[gnu::visibility("default")]] void kiln_jit_fuse(const kiln::program::job& job,
                                                             const kiln::program::fusion& parts,
                                                             kiln::program::job_result& result);
