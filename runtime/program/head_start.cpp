// Loads, while a program starts, the kernels that it launched the last time that it ran.
#include "program/head_start.hpp"

#include "base/cache/disk_cache.hpp"
#include "base/format/serial.hpp"
#include "base/lifecycle/exit.hpp"
#include "program/background_builds.hpp"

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
      std::unique_lock held(mutex_);
      if (std::ranges::count(used_, key) == 0 && !is_exiting()) {
        held.unlock();
        std::unique_ptr<executable> code = load(key);
        held.lock();
        loaded_.emplace_back(key, std::move(code));
      }
    }
  });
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
  const auto found = std::ranges::find(loaded_, key, &decltype(loaded_)::value_type::first);
  return found != loaded_.end() ? std::move(found->second) : nullptr;
}

} // namespace kiln::program
