// The places where a looping kernel, such as a reduction over a range, turns to its next point.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// `{x, y, z} (x, y, z, width, height, depth)` returns its first three arguments, but the optimiser
/// knows nothing of it. So addresses stay in terms of the point, and no access moves past it.
inline constexpr llvm::StringLiteral point_function = "__kiln_device_point";

/// Turns each call to `__kiln_device_visit` into one to `point_function`. Follows linking.
llvm::Error keep_visits(compilation& work);

/// Erases the calls to `__kiln_device_visit`.
llvm::Error drop_visits(compilation& work);

} // namespace kiln::jit
