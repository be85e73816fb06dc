// Finds the compiled form of a launch on one device: in memory, on disk, or through the JIT.
#include "program/kernel_table.hpp"

#include "base/cache/disk_cache.hpp"
#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "program/background.hpp"
#include "program/builder.hpp"
#include "program/observer.hpp"
#include "program/registry.hpp"
#include "program/statistics.hpp"
#include "program/variant.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <unordered_map>

namespace kiln::program {
namespace {

/// A kernel that is launched with more kinds of hints than this runs the rest without them.
constexpr std::size_t max_hint_sets = 12;
/// A kernel keeps this many variants in memory; one that is dropped comes back from the disk.
constexpr std::size_t max_variants_in_memory = 256;

struct tuned_variant {
  argument_values arguments;
  std::shared_ptr<executable> code;
};

/// One required key with one set of hints. `code` is null while a thread is building it.
struct variant {
  std::shared_ptr<executable> code;
  std::exception_ptr failure;
  std::optional<observer> arguments;
  std::vector<tuned_variant> tuned;
  std::uint64_t last_use = 0;
  bool was_reused = false;
};

struct kernel_slot {
  std::vector<std::string> hint_sets;
  std::map<std::string, std::shared_ptr<variant>, std::less<>> variants;

  bool admits(std::string_view hints) {
    if (std::ranges::find(hint_sets, hints) != hint_sets.end()) {
      return true;
    }
    if (hint_sets.size() == max_hint_sets) {
      return false;
    }
    hint_sets.emplace_back(hints);
    return true;
  }
};

/// Names the cache entry that remembers which arguments of a kernel were worth folding.
format::digest profile_key(const format::digest& key) {
  return format::hash_values(key, "observed arguments");
}

} // namespace

class kernel_table::state {
public:
  state(loader& device, std::string device_name, feature_check missing_feature)
      : builder_(device, std::move(device_name)), missing_feature_(std::move(missing_feature)) {}

  std::shared_ptr<executable> get(const kernel_request& request) {
    const launch_hints all_hints(request, builder_.target());
    std::unique_lock lock(mutex_);
    kernel_slot& slot = kernels_[serial_of(*request.kernel)];
    key_.clear();
    all_hints.write_key(request, key_);
    const launch_hints* hints = is_adapting() && slot.admits(key_.bytes()) ? &all_hints : nullptr;
    if (hints == nullptr) {
      key_.clear();
    }
    const std::size_t hint_bytes = key_.bytes().size();
    write_required_key(request, key_);
    key_.add(hint_bytes);

    const auto found = slot.variants.find(key_.bytes());
    if (found == slot.variants.end()) {
      return build(lock, slot, request, hints);
    }
    if (found->second->code != nullptr) {
      return reuse(found->second, request, hints);
    }
    const std::shared_ptr<variant> awaited = found->second;
    built_.wait(lock, [&] { return awaited->code != nullptr || awaited->failure; });
    if (awaited->failure) {
      std::rethrow_exception(awaited->failure);
    }
    return reuse(awaited, request, hints);
  }

private:
  std::shared_ptr<executable> build(std::unique_lock<std::mutex>& lock, kernel_slot& slot,
                                    const kernel_request& request, const launch_hints* hints) {
    const std::string key(key_.bytes());
    const auto entry = std::make_shared<variant>();
    entry->last_use = ++uses_;
    if (slot.variants.size() >= max_variants_in_memory) {
      slot.variants.erase(std::ranges::min_element(
          slot.variants, {}, [](const auto& other) { return other.second->last_use; }));
    }
    slot.variants.emplace(key, entry);

    lock.unlock();
    variant made;
    try {
      const job work = make_job(request, builder_.target(), hints, missing_feature_);
      made.code = builder_.build(work);
      if (is_adapting()) {
        made.arguments.emplace(record_of(*request.kernel), made.code->artifact.parameters);
        recall_tuning(made, work, request);
      }
    } catch (...) {
      // The failure is not kept: loading a library may yet define what was missing.
      lock.lock();
      entry->failure = std::current_exception();
      slot.variants.erase(key);
      built_.notify_all();
      throw;
    }
    lock.lock();
    made.last_use = ++uses_;
    *entry = std::move(made);
    built_.notify_all();
    return choose(entry, request, hints);
  }

  std::shared_ptr<executable> reuse(const std::shared_ptr<variant>& entry,
                                    const kernel_request& request, const launch_hints* hints) {
    entry->last_use = ++uses_;
    statistics.memory_hits.fetch_add(1, std::memory_order_relaxed);
    if (!std::exchange(entry->was_reused, true) && is_logging()) {
      log_line(concat("memory cache hit: kernel '", entry->code->name, "' on ",
                      builder_.device_name(), "; its further hits are not logged"));
    }
    return choose(entry, request, hints);
  }

  std::shared_ptr<executable> choose(const std::shared_ptr<variant>& entry,
                                     const kernel_request& request, const launch_hints* hints) {
    for (const tuned_variant& tuned : entry->tuned) {
      if (tuned.arguments.match(request.closure)) {
        return tuned.code;
      }
    }
    if (entry->arguments && entry->arguments->is_watching()) {
      if (auto steady = entry->arguments->note_launch(request.closure, monotonic_nanoseconds())) {
        compile_in_background([this, entry, steady = *std::move(steady),
                               work = make_job(request, builder_.target(), hints,
                                               missing_feature_)] { tune(*entry, steady, work); });
      }
    }
    return entry->code;
  }

  void tune(variant& entry, const argument_values& steady, job work) {
    const format::digest profile = profile_key(builder_.key_for(work));
    work.observed = steady.values;
    try {
      std::shared_ptr<executable> code = builder_.build(std::move(work));
      cache::disk_cache::standard().store(profile, format::serialize(steady.mask));
      const std::lock_guard lock(mutex_);
      entry.tuned.push_back({steady, std::move(code)});
    } catch (const std::exception& error) {
      log_line(concat("a specialised variant was not made: ", error.what()));
    }
  }

  /// Starts with the variant that an earlier run made, if these arguments are the same.
  void recall_tuning(variant& entry, job work, const kernel_request& request) const {
    std::uint64_t mask = 0;
    const std::optional<std::string> profile =
        entry.arguments->is_watching()
            ? cache::disk_cache::standard().load(profile_key(builder_.key_for(work))).value
            : std::nullopt;
    if (!profile || !format::deserialize(*profile, mask)) {
      return;
    }
    argument_values steady = entry.arguments->select(mask, request.closure);
    work.observed = steady.values;
    if (std::shared_ptr<executable> code = builder_.load_cached(work)) {
      entry.tuned.push_back({std::move(steady), std::move(code)});
    }
  }

  const builder builder_;
  const feature_check missing_feature_;
  std::mutex mutex_;
  std::condition_variable built_;
  std::unordered_map<std::uint64_t, kernel_slot> kernels_;
  variant_key key_;
  std::uint64_t uses_ = 0;
};

kernel_table::kernel_table(loader& device, std::string device_name, feature_check missing_feature)
    : state_(std::make_unique<state>(device, std::move(device_name), std::move(missing_feature))) {}

kernel_table::~kernel_table() { drain_background(); }

std::shared_ptr<executable> kernel_table::get(const kernel_request& request) {
  return state_->get(request);
}

} // namespace kiln::program
