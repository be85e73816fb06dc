// The devices that a program can see, and how selectors choose among them.
#include "api/state.hpp"
#include "base/settings.hpp"
#include "host/host_device.hpp"
#include "opencl/drivers.hpp"

#include <map>

namespace sycl {
namespace detail {
namespace {

using kiln::concat;
using kiln::opencl::driver;
using kiln::opencl::installed_drivers;

device handle_for(core::device& backend) {
  static std::mutex mutex;
  static auto* const states = new std::map<core::device*, ref<device_state>>;
  const std::lock_guard lock(mutex);
  ref<device_state>& state = (*states)[&backend];
  if (!state) {
    state = ref(new device_state(backend));
    state->default_context =
        ref(new context_state(internals::make<device>(state), backend, nullptr, {}));
  }
  return internals::make<device>(state);
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

/// The host's, then those of the drivers that pass the test. Only those drivers are loaded.
template <typename Test>
std::vector<core::device*> gather(bool with_host, Test is_wanted) {
  std::vector<core::device*> found;
  if (with_host) {
    found.push_back(&kiln::host::the_device());
  }
  for (driver& candidate : installed_drivers()) {
    if (is_wanted(candidate)) {
      found.insert(found.end(), candidate.devices().begin(), candidate.devices().end());
    }
  }
  return found;
}

std::vector<core::device*> every_device() {
  return gather(true, [](const driver&) { return true; });
}

std::string list_of_devices() {
  std::string text = "The devices are:";
  int index = 0;
  for (const core::device* next : every_device()) {
    text += concat("\n  ", index++, ": ", next->info.name, " (", next->info.platform_name, ")");
  }
  for (const driver& candidate : installed_drivers()) {
    if (!candidate.problem().empty()) {
      text += concat("\n  Not usable, from ", candidate.library(), ": ", candidate.problem());
    }
  }
  return text;
}

std::vector<core::device*> matching(const std::string& filter) {
  if (filter == "host") {
    return {&kiln::host::the_device()};
  }
  if (filter == "pocl" || filter == "intel" || filter == "nvidia") {
    return gather(false, [&](const driver& candidate) { return candidate.family() == filter; });
  }
  // A number too large for an index may be part of a name, such as 4090.
  std::vector<core::device*> all = every_device();
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (filter == std::to_string(index)) {
      return {all[index]};
    }
  }
  const bool is_index = filter.size() < 3 && filter.find_first_not_of("0123456789") == filter.npos;
  std::erase_if(all, [&](const core::device* next) {
    return is_index || lower_case(next->info.name).find(filter) == std::string::npos;
  });
  return all;
}

/// The devices that KILN_DEVICE allows. Without it, all that could be the best of a type.
std::vector<device> candidates(std::optional<info::device_type> best_of = std::nullopt) {
  const std::string& filter = kiln::settings::get().device;
  std::vector<core::device*> found;
  if (!filter.empty()) {
    found = matching(lower_case(filter));
    if (found.empty()) {
      fail(errc::runtime, "no device matches KILN_DEVICE=", filter, ". ", list_of_devices());
    }
  } else if (best_of) {
    found = gather(true, [&](const driver& candidate) {
      return best_of != info::device_type::cpu && candidate.may_have_gpus();
    });
  } else {
    found = every_device();
  }
  std::vector<device> handles;
  std::ranges::transform(found, std::back_inserter(handles),
                         [](core::device* backend) { return handle_for(*backend); });
  return handles;
}

template <typename Score>
device best(const std::vector<device>& devices, Score score) {
  const device* winner = nullptr;
  int highest = -1;
  for (const device& candidate : devices) {
    // Ties go to the device that the default selector prefers.
    const int points = score(candidate);
    if (points > highest || (points == highest && winner != nullptr &&
                             default_selector_v(candidate) > default_selector_v(*winner))) {
      winner = &candidate;
      highest = points;
    }
  }
  if (winner == nullptr) {
    const std::string& filter = kiln::settings::get().device;
    fail(errc::runtime, "the selector accepts no device",
         filter.empty() ? "" : " that matches KILN_DEVICE=", filter, ". ", list_of_devices());
  }
  return *winner;
}

} // namespace

int score_by_type(const device& candidate, info::device_type type) {
  const core::device_info& info = info_of(candidate);
  if (type != info::device_type::all && type != info.device_type) {
    return -1;
  }
  return candidate.is_gpu() ? 300 : info.backend == backend::ext_kiln_host ? 200 : 100;
}

device select_by_type(info::device_type type) {
  return best(candidates(type), [&](const device& next) { return score_by_type(next, type); });
}

device select_by_score(int (*score)(const void*, const device&), const void* selector) {
  return best(candidates(), [&](const device& next) { return score(selector, next); });
}

int aspect_filter::operator()(const device& candidate) const {
  const auto is_present = [&](aspect feature) { return candidate.has(feature); };
  return std::ranges::all_of(required, is_present) && std::ranges::none_of(denied, is_present)
             ? default_selector_v(candidate)
             : -1;
}

} // namespace detail

detail::aspect_filter aspect_selector(const std::vector<aspect>& required,
                                      const std::vector<aspect>& denied) {
  return {required, denied};
}

device::device() : device(default_selector_v) {}

std::vector<device> device::get_devices(info::device_type type) {
  // A program that asks only for GPUs need not load the drivers of CPUs.
  std::vector<device> devices =
      detail::candidates(type == info::device_type::gpu ? std::optional(type) : std::nullopt);
  std::erase_if(devices,
                [&](const device& next) { return next.get_platform().get_devices(type).empty(); });
  return devices;
}

std::vector<platform> platform::get_platforms() {
  std::vector<platform> platforms;
  for (const device& member : detail::candidates()) {
    platforms.push_back(member.get_platform());
  }
  return platforms;
}

} // namespace sycl
