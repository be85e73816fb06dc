// What the JIT is asked to compile and what it hands back. No LLVM type appears here.
#pragma once

#include "base/abi.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::program {

enum class code_format : std::uint8_t { cpu, spirv, ptx, bitcode };

/// A device, as far as code generation depends on it.
struct target {
  code_format format = code_format::cpu;
  /// ptx: "sm_90". cpu: empty for the processor that runs the JIT, or LLVM's name for one.
  std::string processor;
  bool is_cpu = true;
  bool is_pocl = false; ///< Its faults need workarounds.
  bool is_cuda = false; ///< ptx: CUDA launches it, and passes no argument for local memory.
  bool has_fp16 = true;
  bool has_fp64 = true;
  /// spirv: the OpenCL extensions that the device lists, separated by spaces.
  std::string extensions;
  /// The size used unless the kernel requires another.
  std::uint32_t sub_group_size = 1;
  /// The most bytes of kernel arguments that a launch can carry.
  std::uint32_t max_parameter_bytes = UINT32_MAX;
};

/// The run-time facts of one launch that compiled kernels read. Indexed by axis: 0 varies fastest.
struct launch_block {
  std::array<std::uint64_t, 3> global_size{1, 1, 1}; ///< Exact, never rounded up.
  std::array<std::uint64_t, 3> global_offset{};
  std::array<std::uint64_t, 3> local_size{1, 1, 1};  ///< Unused by range kernels on the host.
  std::array<std::uint64_t, 3> group_count{1, 1, 1}; ///< Likewise. Rounded up for range kernels.
  /// The size of the local accessors, a multiple of `abi::local_memory_alignment`. The scratch of
  /// the group algorithms follows them.
  std::uint64_t local_bytes = 0;
  /// A `failure_record` that both sides can reach, if the artifact has failure sites.
  void* failure = nullptr;
  /// The log of format/print_log.hpp, if the artifact prints.
  void* print_log = nullptr;
  /// The addresses of this device's copies of the program's `device_global` variables.
  void* globals = nullptr;
};

/// Where the first work-item to fail says so. The runtime zeroes it before the launch.
struct failure_record {
  std::uint32_t site; ///< 1 + an index into `artifact::failure_sites`.
  std::uint32_t reserved;
  std::array<std::uint64_t, 3> global_id;
  std::array<std::uint64_t, 2> values; ///< Numbers that the site's message shows.
};

/// In a site's message, stands for `failure_record::values[index]` divided by `unit`.
inline std::string value_placeholder(std::size_t index, std::uint64_t unit = 1) {
  return '\x01' + std::to_string(index) + std::to_string(unit) + '\x01';
}

/// What is known about a launch when it is compiled. The defaults assume nothing.
struct launch_geometry {
  /// All zero if it is known only at run time. A range kernel on the host has no groups: there, an
  /// axis too short to fill a vector has its whole size here, and any other has zero.
  std::array<std::uint32_t, 3> local_size{};
  bool has_offset = true;
  /// Every rounded-up global size is below 2^31.
  bool small_indices = false;
  /// Each global size is a multiple of the local size, so a range kernel needs no guard.
  bool whole_groups = false;
  /// OpenCL: the groups are laid along axis 0, because their count on another exceeds the limit.
  bool linear_groups = false;
  /// A hierarchical kernel's groups have all their work-items, and are not collapsed to one each.
  bool spreads_items = false;
  /// A CPU has a processor for each work-item of the range, so they are not to share a vector.
  bool runs_items_apart = false;
  /// Zero, or the group of an nd_range that it does not divide. The kernel then runs as a range
  /// kernel does, and works out its place in the groups.
  std::array<std::uint32_t, 3> partial_group{};

  bool has_partial_groups() const { return partial_group[0] != 0; }
  bool operator==(const launch_geometry&) const = default;
};

/// Generic IR to link, with the values of the specialization constants that it lists.
struct linked_unit {
  std::string bitcode;
  std::vector<std::string> constants;
  bool has_plain_reducers = false; ///< See `__kiln_device_shares_spans`.
};

/// Calls to the function `declared` are to run `definition`.
struct function_alias {
  std::string declared;
  std::string definition;
};

/// Bytes of the closure that are constants in the compiled kernel.
struct known_bytes {
  std::uint32_t offset;
  std::string bytes;
};

/// A pointer in the closure that is known to point into an allocation.
struct pointer_fact {
  std::uint32_t offset;
  /// Pointers with different numbers point into different allocations.
  std::uint8_t allocation;
  std::uint8_t alignment;
};

/// Where the allocation around a captured pointer lies. An unknown one spans all of memory.
struct allocation_bounds {
  std::uint64_t start = 0;
  std::uint64_t size = UINT64_MAX;
};

struct job {
  program::target target;
  std::string kernel_name;
  abi::launch_kind kind = abi::launch_kind::single_task;
  int dimensions = 1;
  std::uint32_t closure_size = 0;
  std::uint32_t closure_alignment = 1;
  launch_geometry geometry;
  /// The kernel first. Where two units define a function, the earlier one wins.
  std::vector<linked_unit> units;
  std::vector<function_alias> aliases;
  std::vector<known_bytes> known;
  /// Like `known`, but noticed by the runtime, so folding them must not change any result.
  std::vector<known_bytes> observed;
  std::vector<pointer_fact> pointers;
  bool check_bounds = false;
  /// The offsets of the pointers to check. The closure ends with an `allocation_bounds` for each.
  std::vector<std::uint32_t> checked_pointers;
  bool vectorize = true;
  std::string libdevice_path;
  /// If not empty, the code after each stage is written to a file whose path starts with this.
  std::string dump_prefix;
};

enum class parameter_source : std::uint8_t { closure, launch_block };

/// One argument of the compiled kernel: `size` bytes at `offset` in its source, passed by value.
struct parameter {
  parameter_source source;
  std::uint32_t offset;
  std::uint32_t size;
};

/// How a kernel gets the part of its closure that could not be cut into parameters.
enum class closure_passing : std::uint8_t {
  none,
  by_value,  ///< OpenCL: one more argument, the whole closure padded to a multiple of 8 bytes.
  by_address ///< One more argument, the address of a copy in global memory, as 64 bits.
};

/// A compiled kernel. On OpenCL its name is `entry_name`, and its arguments are `parameters`, then
/// the closure unless that is `none`, then a `local` buffer if it `uses_local_memory`. On CUDA that
/// buffer is the launch's dynamic shared memory.
struct artifact {
  static constexpr const char* entry_name = "kiln_kernel";

  /// In the target's format; or, once `is_driver_binary`, what the driver made of it.
  std::string code;
  bool is_driver_binary = false;
  std::vector<parameter> parameters;
  closure_passing closure = closure_passing::none;
  std::uint32_t closure_size = 0;
  bool uses_local_memory = false;
  std::uint32_t sub_group_size = 1;
  /// What the kernel's own objects take at the start of local memory, ahead of the accessors.
  std::uint64_t local_object_bytes = 0;
  /// The group algorithms' scratch is this many bytes for each sub-group and for one more.
  std::uint32_t scratch_bytes = 0;
  /// What one work-item keeps in memory: its arrays, and the values that outlive a barrier.
  std::uint64_t private_bytes = 0;
  /// About the most instructions that one work-item can run. UINT64_MAX if there is no bound.
  std::uint64_t item_steps = UINT64_MAX;
  /// The message for each place where the kernel can fail.
  std::vector<std::string> failure_sites;
  bool prints = false;
  bool uses_globals = false;
  /// Not on a CPU: it touches the program's memory only through the pointers at these offsets in
  /// the closure, unless it `may_follow_any_pointer`.
  std::vector<std::uint32_t> followed_pointers;
  bool may_follow_any_pointer = true;
  /// The job's `spreads_items` cannot be met, and the code does nothing.
  bool needs_collapsed_groups = false;
  /// CUDA: the code itself waits for the stream's last kernel, so the driver need not.
  bool awaits_previous_kernel = false;
  /// For the log, such as the vector width or why the kernel is scalar.
  std::string remarks;
};

struct stage_time {
  std::string stage;
  double seconds;
};

enum class job_status : std::uint8_t {
  compiled,
  invalid_kernel,     ///< The user's code cannot run on any device.
  needs_whole_groups, ///< It cannot run with the job's partial groups.
  unsupported_kernel, ///< It needs something that this device lacks.
  internal_error
};

struct job_result {
  job_status status = job_status::internal_error;
  std::string message;
  program::artifact artifact;
  std::vector<stage_time> times;
};

} // namespace kiln::program

/// The one export of libkiln-jit. Thread-safe.
extern "C" [[gnu::visibility("default")]] void kiln_jit_compile(const kiln::program::job& job,
                                                                kiln::program::job_result& result);
