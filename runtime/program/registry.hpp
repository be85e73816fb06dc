// The kernels and device functions of every loaded binary.
#pragma once

#include "base/format/record.hpp"

#include "base/abi.hpp"

#include <vector>

namespace kiln::program {

/// What `__kiln_register_image` and `__kiln_unregister_image` do.
void register_image(const abi::image& image);
void unregister_image(const abi::image& image);

/// The unit's record, decoded on first use. Valid until its binary is unloaded.
const format::record& record_of(const abi::unit& unit);

/// Differs between any two units that the process ever loads, even at the same address.
std::uint64_t serial_of(const abi::unit& unit);

/// Changes whenever a binary is unloaded.
std::uint64_t unload_count();

/// Every loaded kernel, in the order of loading. Translation units that instantiate the same
/// kernel each contribute a unit, and those share a `name_tag`.
std::vector<const abi::unit*> all_kernels();

/// The SYCL_EXTERNAL function that `user` means by `name`: the one in that translation unit,
/// else in its own binary, else the first loaded. Null if there is none.
const abi::unit* find_export(std::string_view name, const abi::image& user);

} // namespace kiln::program
