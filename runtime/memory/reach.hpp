// Tells which memory an operation can touch.
#pragma once

#include "device/operation.hpp"

namespace kiln::runtime {

using reach_visitor = std::function<void(const std::byte* first, const std::byte* last)>;

/// Visits each stretch of bytes that `work` can touch, but for a single launch's `results`. False,
/// perhaps after some visits, if it may touch anything.
bool for_each_reach(const operation& work, const reach_visitor& visit);

} // namespace kiln::runtime
