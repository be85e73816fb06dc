// The operations that only code from text asks of a device, besides those of intrinsics.hpp.
//
// Stored IR names these functions, so their names and meanings never change.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {
/// The variable in local memory that `identity` stands for. The arguments must be constants.
/// With no `bytes`, it is all the local memory that the launch has reserved.
[[gnu::const]] void* __kiln_device_local_variable(std::uint64_t identity, std::size_t bytes,
                                                  std::size_t alignment) noexcept;

// For a GPU with sub-groups of 32. Only the work-items in `lanes` make the call, and only the
// barrier orders their accesses to memory.
std::uint32_t __kiln_device_sub_group_masked_shuffle(std::uint32_t lanes, std::uint32_t value,
                                                     std::uint32_t lane) noexcept;
std::uint32_t __kiln_device_sub_group_masked_ballot(std::uint32_t lanes, bool predicate) noexcept;
void __kiln_device_sub_group_masked_barrier(std::uint32_t lanes) noexcept;
/// The work-items that happen to make this call together.
std::uint32_t __kiln_device_sub_group_active_lanes() noexcept;
}

namespace kiln_abi {

/// Set in the identity of a variable that no other text can name.
inline constexpr std::uint64_t private_variable = 1;

} // namespace kiln_abi
