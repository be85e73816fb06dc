// Takes a kernel or a codelet from the disk cache, or else builds it and stores it there.
#include "program/cached_build.hpp"

#include "base/cache/disk_cache.hpp"
#include "base/float_environment.hpp"
#include "base/lifecycle/fork.hpp"
#include "base/text.hpp"
#include "base/trace.hpp"
#include "program/statistics.hpp"

namespace kiln::program {

std::string load_from_cache(const format::digest& key, recipe& wanted) {
  const fork_delay until_loaded;
  const default_float_environment modes;
  const stopwatch watch;
  const cache::disk_cache::lookup found = wanted.read(key);
  if (!found.value) {
    return found.why_missed;
  }
  if (std::string why_missed = wanted.load(*found.value); !why_missed.empty()) {
    return why_missed;
  }
  ++statistics.disk_hits;
  trace_event("cache", wanted.name(), watch.start, monotonic_nanoseconds());
  if (is_logging()) {
    log_line(concat("disk cache hit: ", wanted.describe(), "; load ",
                    format_milliseconds(watch.seconds())));
  }
  return {};
}

void load_or_build(const format::digest& key, recipe& wanted) {
  const fork_delay until_built;
  const default_float_environment modes;
  if (load_from_cache(key, wanted).empty()) {
    return;
  }
  const descriptor claim = cache::disk_cache::standard().claim(key);
  const std::string why_missed = load_from_cache(key, wanted);
  if (why_missed.empty()) {
    return;
  }

  const stopwatch watch;
  const recipe::product made = wanted.build();
  if (made.entry) {
    cache::disk_cache::standard().store(key, *made.entry);
  }
  statistics.jit_nanoseconds += monotonic_nanoseconds() - watch.start;
  if (is_logging()) {
    log_line(concat("compiled: ", wanted.describe(), "; missed: ", why_missed, "; total ",
                    format_milliseconds(watch.seconds()), made.stages));
  }
}

} // namespace kiln::program
