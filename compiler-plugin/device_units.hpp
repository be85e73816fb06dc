// Puts the units of the device's parse in place of those of the host's.
#pragma once

#include "embed.hpp"

namespace kiln::plugin {

/// Each kernel of `units` keeps its place, and the functions after them are replaced. Reports an
/// error through `host` where a closure differs between the parses.
void adopt_device_units(llvm::Module& host, std::vector<embedded_unit>& units,
                        llvm::ArrayRef<embedded_unit> device);

} // namespace kiln::plugin
