// Keeps the compiled forms of one kernel in memory, for every device.
#include "program/variant_cache.hpp"

#include "base/lifecycle/fork.hpp"
#include "base/text.hpp"
#include "program/replay_form.hpp"
#include "program/statistics.hpp"
#include "program/tuner.hpp"

#include <algorithm>
#include <future>
#include <utility>

namespace kiln::program {
namespace {

/// A kernel that is launched with more kinds of hints than this runs the rest without them.
constexpr std::size_t max_hint_sets = 12;
/// A kernel keeps this many variants in memory; one that is dropped comes back from the disk.
constexpr std::size_t max_variants_in_memory = 256;

/// One for all kernels, so that a fork can hold it. It is never held during a build.
std::mutex& cache_mutex() {
  static constinit std::mutex mutex;
  [[maybe_unused]] static const bool is_held = (hold_across_fork(fork_rank::table, mutex), true);
  return mutex;
}

} // namespace

/// One required key with one set of hints. `code` is null while a thread is building it.
struct variant_cache::variant {
  std::shared_ptr<executable> code;
  std::shared_ptr<tuner> tuning; ///< Null if nothing is folded unasked.
  std::shared_future<void> built;
  std::uint32_t generation = fork_generation(); ///< Of the thread that builds it.
  std::uint64_t last_use = 0;
  bool was_reused = false;
};

bool variant_cache::device_variants::admits(std::string_view hints) {
  if (std::ranges::find(hint_sets, hints) != hint_sets.end()) {
    return true;
  }
  if (hint_sets.size() == max_hint_sets) {
    return false;
  }
  hint_sets.emplace_back(hints);
  return true;
}

std::shared_ptr<executable> variant_cache::get(const builder& device, const code_request& request) {
  const format::record& record = kernel_.record();
  const launch_hints all_hints(record, request, device.target());
  std::shared_ptr<variant> kept; // While the lock is free, the cache may drop it.
  std::unique_lock lock(cache_mutex());
  device_variants& own = devices_[&device];
  key_.clear();
  all_hints.write_key(record, request, key_);
  const launch_hints* hints = is_adapting() && own.admits(key_.bytes()) ? &all_hints : nullptr;
  if (hints == nullptr) {
    key_.clear();
  }
  const std::size_t hint_bytes = key_.bytes().size();
  write_required_key(kernel_, request, key_);
  key_.add(hint_bytes);

  const auto found = own.variants.find(key_.bytes());
  variant* entry = found != own.variants.end() ? found->second.get() : nullptr;
  if (entry == nullptr || (entry->code == nullptr && entry->generation != fork_generation())) {
    kept = build(lock, device, request, hints);
    entry = kept.get();
  } else {
    if (entry->code == nullptr) {
      kept = found->second;
      lock.unlock();
      std::shared_future(kept->built).get();
      lock.lock();
    }
    statistics.memory_hits.fetch_add(1, std::memory_order_relaxed);
    if (!std::exchange(entry->was_reused, true) && is_logging()) {
      log_line(concat("memory cache hit: kernel '", record.name, "' on ", device.device_name(),
                      "; its further hits are not logged"));
    }
  }
  entry->last_use = ++uses_;

  if (request.is_recorded) {
    if (entry->code->replay == nullptr) {
      entry->code->replay = std::make_shared<replay_form>(
          device, make_job(kernel_, request, device, hints), record.captures, *entry->code);
    }
  } else if (entry->tuning != nullptr) {
    if (const auto* tuned = entry->tuning->code_for(request.closure)) {
      return *tuned;
    }
    if (auto steady = entry->tuning->note_launch(request.closure)) {
      entry->tuning->fold_in_background(*std::move(steady),
                                        make_job(kernel_, request, device, hints));
    }
  }
  return entry->code;
}

std::shared_ptr<variant_cache::variant> variant_cache::build(std::unique_lock<std::mutex>& lock,
                                                             const builder& device,
                                                             const code_request& request,
                                                             const launch_hints* hints) {
  auto& variants = devices_[&device].variants;
  const std::string key(key_.bytes());
  std::shared_ptr<variant> dropped;
  if (variants.size() >= max_variants_in_memory) {
    const auto last_use = [](const auto& other) { return other.second->last_use; };
    dropped = variants.extract(std::ranges::min_element(variants, {}, last_use)).mapped();
  }
  std::promise<void> done;
  auto entry = std::make_shared<variant>(variant{.built = done.get_future(), .last_use = ++uses_});
  variants[key] = entry;

  lock.unlock();
  dropped = nullptr;
  try {
    const fork_delay until_built;
    const job work = make_job(kernel_, request, device, hints);
    auto code = device.build(work);
    auto tuning = is_adapting()
                      ? tuner::start(device, kernel_.record(), *code, work, request.closure)
                      : nullptr;
    lock.lock();
    entry->code = std::move(code);
    entry->tuning = std::move(tuning);
  } catch (...) {
    // The failure is not kept: loading a library may yet define what was missing.
    lock.lock();
    variants.erase(key);
    done.set_exception(std::current_exception());
    throw;
  }
  done.set_value();
  return entry;
}

} // namespace kiln::program
