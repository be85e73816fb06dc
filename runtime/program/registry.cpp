// The kernels and device functions of every loaded binary.
#include "program/registry.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <span>
#include <utility>

namespace kiln::program {
namespace {

struct unit_state {
  format::record record;
  std::uint64_t serial;
};

struct registry {
  std::recursive_mutex mutex;
  std::vector<const abi::image*> images;
  /// Built when a kernel first imports something. Equal names are in the order of loading.
  std::multimap<std::string, const abi::unit*, std::less<>> exports;
  std::size_t indexed_images = 0;
  std::uint64_t next_serial = 0;
  std::atomic<std::uint64_t> unloads = 0;
};

/// Never destroyed: images unregister after static objects are gone.
registry& the_registry() {
  static auto* const instance = new registry;
  return *instance;
}

std::span<const abi::unit> units_of(const abi::image& image) {
  return {image.units, image.unit_count};
}

[[gnu::noinline]] const unit_state& read_state(const abi::unit& unit) {
  const std::atomic_ref<void*> slot(unit.state);
  registry& all = the_registry();
  const std::lock_guard lock(all.mutex);
  if (slot.load(std::memory_order_relaxed) == nullptr) {
    std::string_view bytes(reinterpret_cast<const char*>(unit.record),
                           format::sealed_size(unit.record));
    format::record record;
    if (const std::string why = format::read_record(bytes, record); !why.empty()) {
      fail(errc::build, "the device code in this program cannot be used: ", why);
    }
    slot.store(new unit_state{std::move(record), all.next_serial++}, std::memory_order_release);
  }
  return *static_cast<const unit_state*>(slot.load(std::memory_order_relaxed));
}

const unit_state& state_of(const abi::unit& unit) {
  const void* known = std::atomic_ref<void*>(unit.state).load(std::memory_order_acquire);
  return known != nullptr ? *static_cast<const unit_state*>(known) : read_state(unit);
}

void index_exports(registry& all) {
  for (; all.indexed_images < all.images.size(); ++all.indexed_images) {
    for (const abi::unit& unit : units_of(*all.images[all.indexed_images])) {
      if (unit.name_tag != nullptr) {
        continue;
      }
      for (const format::symbol& function : record_of(unit).exports) {
        all.exports.emplace(function.name, &unit);
      }
    }
  }
}

} // namespace

void register_image(const abi::image& image) {
  registry& all = the_registry();
  const std::lock_guard lock(all.mutex);
  all.images.push_back(&image);
}

void unregister_image(const abi::image& image) {
  registry& all = the_registry();
  const std::lock_guard lock(all.mutex);
  std::erase(all.images, &image);
  all.exports.clear();
  all.indexed_images = 0;
  ++all.unloads;
  for (const abi::unit& unit : units_of(image)) {
    delete static_cast<unit_state*>(std::exchange(unit.state, nullptr));
  }
}

const format::record& record_of(const abi::unit& unit) { return state_of(unit).record; }

std::uint64_t serial_of(const abi::unit& unit) { return state_of(unit).serial; }

std::uint64_t unload_count() { return the_registry().unloads.load(std::memory_order_relaxed); }

std::vector<const abi::unit*> all_kernels() {
  registry& all = the_registry();
  const std::lock_guard lock(all.mutex);
  std::vector<const abi::unit*> kernels;
  for (const abi::image* image : all.images) {
    for (const abi::unit& unit : units_of(*image)) {
      if (unit.name_tag != nullptr) {
        kernels.push_back(&unit);
      }
    }
  }
  return kernels;
}

const abi::unit* find_export(std::string_view name, const abi::image& user) {
  registry& all = the_registry();
  const std::lock_guard lock(all.mutex);
  index_exports(all);
  const auto closeness = [&](const auto& entry) {
    const abi::image* owner = entry.second->owner;
    return static_cast<int>(owner == &user) +
           static_cast<int>(owner->dso_handle == user.dso_handle);
  };
  const auto [first, last] = all.exports.equal_range(name);
  return first == last ? nullptr : std::ranges::max_element(first, last, {}, closeness)->second;
}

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
  kiln::program::register_image(*image);
}

void __kiln_unregister_image(const kiln::abi::image* image) {
  kiln::program::unregister_image(*image);
}

void __kiln_called_on_host(const char* function) {
  std::fprintf(stderr, "kiln: '%s' was asked for on the host, and has a meaning only in a kernel\n",
               function);
  std::abort();
}

// For host code that is compiled without the plugin, such as Kiln's own.
extern "C" [[gnu::visibility("default")]] bool __kiln_on_device() noexcept { return false; }
