// Remembers from one run to the next which arguments of a kernel were worth folding.
#pragma once

#include "base/cache/disk_cache.hpp"
#include "base/format/serial.hpp"

namespace kiln::program {

/// `general` is the key of the code with none of them folded.
inline format::digest profile_key(const format::digest& general) {
  return format::hash_values(general, "observed arguments");
}

/// The profile is an `argument_values::mask`.
inline void store_tuning_profile(const format::digest& general, std::uint64_t mask) {
  cache::disk_cache::standard().store(profile_key(general), format::serialize(mask));
}

} // namespace kiln::program
