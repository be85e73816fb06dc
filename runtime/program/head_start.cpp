// Loads, while a program starts, the kernels that it launched the last time that it ran.
#include "program/head_start.hpp"

#include "base/format/serial.hpp"
#include "base/lifecycle/exit.hpp"
#include "base/lifecycle/fork.hpp"
#include "program/background_builds.hpp"
#include "program/tuning_profile.hpp"

#include <algorithm>

namespace kiln::program {
namespace {

/// Bounds what is loaded in vain, as when an interpreter runs another script.
constexpr std::size_t most_kernels = 64;

} // namespace

bool head_start::read_list(const format::digest& list) {
  const auto entry = cache::disk_cache::standard().load(list).value;
  const std::lock_guard lock(mutex_);
  list_ = list;
  return entry && format::deserialize(*entry, listed_);
}

void head_start::load_listed(entry_loader load) {
  const std::lock_guard lock(mutex_);
  build_in_background([this, keys = listed_, load = std::move(load)] {
    for (const format::digest& key : keys) {
      const fork_delay until_loaded;
      std::unique_lock held(mutex_);
      if (std::ranges::count(used_, key) != 0 || is_exiting()) {
        continue;
      }
      held.unlock();
      auto entry = cache::disk_cache::standard().load(key);
      auto profile = cache::disk_cache::standard().load(profile_key(key));
      std::unique_ptr<executable> code = entry.value ? load(*entry.value) : nullptr;
      held.lock();
      if (code != nullptr && std::ranges::count(used_, key) == 0) {
        read_ahead_.emplace(key, std::move(entry));
        read_ahead_.emplace(profile_key(key), std::move(profile));
        loaded_.emplace(key, std::move(code));
      }
      held.unlock(); // Code that came too late is unloaded without the lock.
    }
  });
}

cache::disk_cache::lookup head_start::read(const format::digest& key) {
  std::unique_lock lock(mutex_);
  const auto ahead = read_ahead_.extract(key);
  lock.unlock();
  return ahead ? std::move(ahead.mapped()) : cache::disk_cache::standard().load(key);
}

std::unique_ptr<executable> head_start::take(const format::digest& key) {
  const std::lock_guard lock(mutex_);
  if (!list_) {
    return nullptr;
  }
  if (used_.size() < most_kernels && std::ranges::count(used_, key) == 0) {
    used_.push_back(key);
    if (std::ranges::count(listed_, key) == 0) {
      listed_ = used_;
      cache::disk_cache::standard().store(*list_, format::serialize(listed_));
    }
  }
  const auto found = loaded_.extract(key);
  return found ? std::move(found.mapped()) : nullptr;
}

} // namespace kiln::program
