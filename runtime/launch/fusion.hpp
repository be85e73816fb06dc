// Replaces neighbouring launches of a recorded sequence with fused ones.
#pragma once

#include "device/device.hpp"
#include "program/kernel.hpp"

namespace kiln::runtime {

/// Fuses what can be proved safe, and under KILN_LOG=jit says why the rest stays apart. Unless it
/// `may_compile`, it uses only the fused kernels that are in memory.
void fuse_launches(std::vector<sequence_step>& steps, device& owner,
                   const program::allocation_finder& allocations, bool may_compile);

} // namespace kiln::runtime
