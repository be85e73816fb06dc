// The kernels and device functions of every loaded binary.
#include "program/registry.hpp"

#include "base/lifecycle/exit.hpp"
#include "base/lifecycle/fork.hpp"

#include <sycl/detail/race_detector.hpp>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <span>
#include <unordered_set>
#include <utility>

namespace kiln::program {
namespace {

/// What `abi::unit::state` points to. One of the two is set.
struct unit_state {
  std::shared_ptr<jit_kernel> kernel;
  std::unique_ptr<const unit> function;
};

std::span<const abi::unit> units_of(const abi::image& image) {
  return {image.units, image.unit_count};
}

class registry final : public function_scope {
public:
  /// Never destroyed: images unregister after static objects are gone.
  static registry& get() {
    static auto* const instance = new registry;
    return *instance;
  }

  void add(const abi::image& image) {
    const std::lock_guard lock(mutex_);
    images_.push_back(&image);
  }

  void remove(const abi::image& image) {
    std::vector<std::unique_ptr<unit_state>> freed; // After the lock, since that calls drivers.
    const std::lock_guard lock(mutex_);
    std::erase(images_, &image);
    exports_.clear();
    indexed_images_ = 0;
    ++unloads_;
    // At the exit, the last destructors may still launch these kernels.
    if (!is_exiting()) {
      for (const abi::unit& embedded : units_of(image)) {
        freed.emplace_back(static_cast<unit_state*>(std::exchange(embedded.state, nullptr)));
      }
    }
  }

  [[gnu::noinline]] const unit_state& read(const abi::unit& embedded) const {
    const std::lock_guard lock(mutex_);
    return read_locked(embedded);
  }

  /// The first for each name tag that `is_wanted`.
  template <typename Test>
  std::vector<jit_kernel*> kernels(Test is_wanted) const {
    const std::lock_guard lock(mutex_);
    std::vector<jit_kernel*> found;
    std::unordered_set<const void*> names;
    for (const abi::image* image : images_) {
      for (const abi::unit& embedded : units_of(*image)) {
        const void* name = embedded.name_tag;
        if (name != nullptr && is_wanted(name) && names.insert(name).second) {
          found.push_back(read_locked(embedded).kernel.get());
        }
      }
    }
    return found;
  }

  const unit* find(std::string_view name, const unit_origin& caller) const override {
    const std::lock_guard lock(mutex_);
    index_exports();
    const auto closeness = [&](const auto& entry) {
      const unit_origin& place = entry.second->origin;
      return static_cast<int>(place.object == caller.object) +
             static_cast<int>(place.binary == caller.binary);
    };
    const auto [first, last] = exports_.equal_range(name);
    return first == last ? nullptr : std::ranges::max_element(first, last, {}, closeness)->second;
  }

  std::uint64_t version() const override { return unloads_.load(std::memory_order_relaxed); }

private:
  registry() { hold_across_fork(fork_rank::leaf, mutex_); }

  const unit_state& read_locked(const abi::unit& embedded) const {
    const std::atomic_ref<void*> slot(embedded.state);
    if (slot.load(std::memory_order_relaxed) == nullptr) {
      auto code = std::make_unique<const unit>(
          std::string(reinterpret_cast<const char*>(embedded.record),
                      format::sealed_size(embedded.record)),
          *this, unit_origin{embedded.owner, embedded.owner->dso_handle},
          embedded.specialization_ids);
      auto* state =
          embedded.name_tag != nullptr
              ? new unit_state{std::make_shared<jit_kernel>(std::move(code), embedded.name_tag)}
              : new unit_state{nullptr, std::move(code)};
      KILN_NOTE_ORDER(release, &embedded.state);
      slot.store(state, std::memory_order_release);
    }
    return *static_cast<const unit_state*>(slot.load(std::memory_order_relaxed));
  }

  void index_exports() const {
    for (; indexed_images_ < images_.size(); ++indexed_images_) {
      for (const abi::unit& embedded : units_of(*images_[indexed_images_])) {
        if (embedded.name_tag != nullptr) {
          continue;
        }
        const unit& code = *read_locked(embedded).function;
        for (const format::symbol& function : code.record().exports) {
          exports_.emplace(function.name, &code);
        }
      }
    }
  }

  mutable std::mutex mutex_;
  std::vector<const abi::image*> images_;
  /// Built when a kernel first imports something. Equal names are in the order of loading.
  mutable std::multimap<std::string, const unit*, std::less<>> exports_;
  mutable std::size_t indexed_images_ = 0;
  std::atomic<std::uint64_t> unloads_ = 0;
};

} // namespace

jit_kernel& kernel_of(const abi::unit& embedded) {
  const void* known = std::atomic_ref<void*>(embedded.state).load(std::memory_order_acquire);
  KILN_NOTE_ORDER(acquire, &embedded.state);
  return *(known != nullptr ? *static_cast<const unit_state*>(known)
                            : registry::get().read(embedded))
              .kernel;
}

jit_kernel* find_kernel(const void* name_tag) {
  const auto found = registry::get().kernels([&](const void* name) { return name == name_tag; });
  return found.empty() ? nullptr : found.front();
}

std::vector<jit_kernel*> named_kernels() {
  return registry::get().kernels([](const void*) { return true; });
}

const function_scope& loaded_functions() { return registry::get(); }

} // namespace kiln::program

void __kiln_register_image(const kiln::abi::image* image) {
  if (image->version > kiln::abi::image_version) {
    // This runs before main, where nothing could catch an exception.
    std::fprintf(stderr,
                 "kiln: this program was built by a newer Kiln (image version %u, and this "
                 "library reads up to %u); upgrade Kiln\n",
                 image->version, kiln::abi::image_version);
    std::_Exit(EXIT_FAILURE);
  }
  kiln::program::registry::get().add(*image);
}

void __kiln_unregister_image(const kiln::abi::image* image) {
  kiln::program::registry::get().remove(*image);
}

void __kiln_called_on_host(const char* function) {
  std::fprintf(stderr, "kiln: '%s' was asked for on the host, and has a meaning only in a kernel\n",
               function);
  std::abort();
}

// For host code that is compiled without the plugin, such as Kiln's own.
extern "C" [[gnu::visibility("default")]] bool __kiln_on_device() noexcept { return false; }
