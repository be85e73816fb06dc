// Follows a kernel's imports through codelets and the program's SYCL_EXTERNAL functions.
#pragma once

#include "base/format/record.hpp"

#include <vector>

namespace kiln::program {

class codelet;
class codelet_set;
class unit;

/// A kernel, a function of the program or a codelet.
struct reached_code {
  const format::record* record = nullptr;
  const program::unit* unit = nullptr; ///< Null for a codelet.
  const codelet* source = nullptr;     ///< Null for the program's own code.
};

/// One record's import, and what defines it.
struct binding {
  const format::symbol* import;
  const format::symbol* definition; ///< Null if nothing does.
  reached_code definer;
  const codelet* caller; ///< Null for the program's own code.
};

struct import_walk {
  std::vector<reached_code> reached; ///< Each once, and the kernel first.
  std::vector<binding> bindings;     ///< Imports of one name have one definition.
};

/// A codelet's definition wins over a later codelet's, over that of the kernel's own text, and
/// over the program's. `codelets` may be null. Nothing is checked.
import_walk walk_imports(const unit& kernel, const codelet_set* codelets = nullptr);

} // namespace kiln::program
