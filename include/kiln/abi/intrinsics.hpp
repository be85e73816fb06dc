// The operations that generic IR may ask of a device. The JIT lowers them for each target.
//
// `axis` is 0, 1 or 2, and axis 0 varies fastest: it is SYCL's *last* dimension. Unused axes have
// size 1. Atomics and fences are LLVM's own instructions; maths is in math.def.
// Stored IR names these functions, so their names and meanings never change.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {
// Valid in every kernel. The id does not include the offset.
[[gnu::const]] std::size_t __kiln_device_global_id(int axis) noexcept;
[[gnu::const]] std::size_t __kiln_device_global_size(int axis) noexcept;
[[gnu::const]] std::size_t __kiln_device_global_offset(int axis) noexcept;
/// Whether a work-group runs on one CPU thread. Folded before optimisation.
[[gnu::const]] bool __kiln_device_is_cpu() noexcept;
/// Whether the kernel becomes PTX. Folded likewise.
[[gnu::const]] bool __kiln_device_is_nvidia() noexcept;
/// Whether a group's reducers may share a long span: not on a CPU, nor if the kernel links code of
/// release 0.1.0, whose reducers are not atomic. Folded likewise.
[[gnu::const]] bool __kiln_device_shares_spans() noexcept;

// In another kind of kernel than nd_range, these four see groups of one, and the rest are refused.
[[gnu::const]] std::size_t __kiln_device_local_id(int axis) noexcept;
[[gnu::const]] std::size_t __kiln_device_local_size(int axis) noexcept;
[[gnu::const]] std::size_t __kiln_device_group_id(int axis) noexcept;
[[gnu::const]] std::size_t __kiln_device_group_count(int axis) noexcept;
/// Waits for the work-group, and orders its accesses to local and global memory.
void __kiln_device_barrier() noexcept;
/// Says that the kernel's barriers wait for no work-item that has returned, as CUDA's do not.
void __kiln_device_allow_early_returns() noexcept;

/// The start of the group's local memory, aligned to `kiln_abi::local_memory_alignment`.
[[gnu::const]] void* __kiln_device_local_memory() noexcept;
/// The address `offset` bytes into local memory, for accesses that stay within `bytes` of it.
[[gnu::const]] void* __kiln_device_local_array(std::size_t offset, std::size_t bytes) noexcept;
/// Local memory of its own for each call in the inlined kernel. The arguments must be constants.
void* __kiln_device_local_object(std::size_t bytes, std::size_t alignment) noexcept;
/// Local memory that all group algorithms share, apart from the group's own and aligned like it:
/// `bytes` for each sub-group, and for one more. `bytes` must be a constant once inlined.
[[gnu::const]] void* __kiln_device_group_scratch(std::size_t bytes) noexcept;
/// An `kiln_abi::address_space`.
[[gnu::const]] int __kiln_device_address_space(const void* pointer) noexcept;

/// A power of two, folded before optimisation. Sub-group `k` holds the work-items whose linear
/// local ids lie in [k * size, (k + 1) * size), so only a group's last one can be smaller.
[[gnu::const]] std::uint32_t __kiln_device_sub_group_size() noexcept;
/// Does nothing. A kernel that can reach it gets sub-groups of `kiln_abi::warp_size` on a CPU,
/// unless it requires another size. On an NVIDIA GPU it may require a smaller one.
void __kiln_device_prefer_warps() noexcept;
/// `value` as work-item `lane` of the sub-group holds it; unspecified if there is no such lane.
/// The whole sub-group must make the call.
std::uint32_t __kiln_device_sub_group_shuffle32(std::uint32_t value, std::uint32_t lane) noexcept;
std::uint64_t __kiln_device_sub_group_shuffle64(std::uint64_t value, std::uint32_t lane) noexcept;
/// Bit `i` is `predicate` in lane `i`. The whole sub-group must make the call.
std::uint64_t __kiln_device_sub_group_ballot(bool predicate) noexcept;
void __kiln_device_sub_group_barrier() noexcept;

/// A fence, of every order, that need reach only the work-group.
void __kiln_device_group_fence() noexcept;
/// Does nothing. In a kernel that can reach it, atomics and fences reach the host and other
/// devices.
void __kiln_device_reach_system() noexcept;

/// Whether a hierarchical group runs on as many of the device's work-items as it has, and not on
/// one. Folded before optimisation. If so, the two calls below enclose each work-item scope, where
/// `function` leads to every variable of the group that the scope can write.
[[gnu::const]] bool __kiln_device_spreads_items() noexcept;
void __kiln_device_enter_items(const void* function) noexcept;
void __kiln_device_leave_items() noexcept;
[[gnu::const]] std::size_t __kiln_device_item_id(int axis) noexcept;

/// Says that the work-item now turns to `point`, where a launch's work-items visit each point of
/// `extent` once between them. Both are in SYCL's order, and `dimensions` must be a constant. It
/// changes nothing, but a graph can run the kernels before this one here.
void __kiln_device_visit(std::size_t* point, const std::size_t* extent, int dimensions) noexcept;
}

namespace kiln_abi {

inline constexpr std::size_t local_memory_alignment = 128;
inline constexpr std::uint32_t warp_size = 32;

enum address_space : int { private_space, global_space, local_space };

} // namespace kiln_abi
