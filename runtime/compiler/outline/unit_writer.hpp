// Cuts one self-contained unit out of the device's copy of a translation unit.
#pragma once

#include "outline/device_code.hpp"

namespace kiln::plugin {

struct written_unit {
  std::string record;
  /// The host's `specialization_id` objects, in the record's order.
  std::vector<llvm::Constant*> specialization_ids;
};

/// `kernel` has the name, the kind and the closure's layout; the rest comes from the code.
written_unit write_kernel(device_code& code, llvm::Function& entry, format::record kernel);

/// A unit that exports `functions`, which must be among `code.externals()`. `unit` has the
/// name and the log.
written_unit write_functions(device_code& code, llvm::ArrayRef<llvm::Function*> functions,
                             format::record unit);

} // namespace kiln::plugin
