// Tells which memory an operation can touch.
#pragma once

#include "device/operation.hpp"

namespace kiln::runtime {

using reach_visitor = std::function<void(const std::byte* first, const std::byte* last)>;

/// Visits each stretch of bytes that `work` can touch, but for a single launch's `results`. False,
/// perhaps after some visits, if it may touch anything. If set, `is_elsewhere` tells the pointers
/// that are known to lead to nothing of interest.
bool for_each_reach(const operation& work, const reach_visitor& visit,
                    const std::function<bool(const std::byte*)>& is_elsewhere = {});

} // namespace kiln::runtime
