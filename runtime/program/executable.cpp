// What back ends ask of a compiled kernel.
#include "program/kernel_table.hpp"
#include "support/text.hpp"

namespace kiln::program {

std::uint64_t executable::local_memory_bytes(const launch_block& launch) const {
  const std::uint64_t items = launch.local_size[0] * launch.local_size[1] * launch.local_size[2];
  const std::uint64_t sub_groups = (items + artifact.sub_group_size - 1) / artifact.sub_group_size;
  return launch.local_bytes + (sub_groups + 1) * artifact.scratch_bytes;
}

} // namespace kiln::program
