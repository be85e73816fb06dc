// The devices that a program can see, and how selectors choose among them.
#include "api/device_problems.hpp"
#include "api/state.hpp"
#include "base/settings.hpp"
#include "device/registry.hpp"

#include <map>

namespace sycl {
namespace detail {
namespace {

using kiln::concat;
using runtime::driver;

device handle_for(runtime::device& listed) {
  static std::mutex mutex;
  static auto* const devices = [] {
    kiln::hold_across_fork(kiln::fork_rank::table, mutex);
    return new std::map<runtime::device*, ref<device_state>>;
  }();
  static auto* const platforms = new std::map<runtime::platform*, ref<platform_state>>;
  const std::lock_guard lock(mutex);
  ref<device_state>& state = (*devices)[&listed];
  if (!state) {
    ref<platform_state>& owner = (*platforms)[&listed.platform];
    if (!owner) {
      owner = ref(new platform_state(listed.platform));
    }
    state = ref(new device_state(listed, owner));
    state->default_context =
        ref(new context_state({internals::make<device>(state)}, {&listed}, nullptr, {}));
  }
  return internals::make<device>(state);
}

std::vector<device> handles_for(const std::vector<runtime::device*>& listed,
                                info::device_type type = info::device_type::all) {
  using enum info::device_type;
  std::vector<device> handles;
  for (runtime::device* next : listed) {
    if (type == all || type == automatic || type == next->info.device_type) {
      handles.push_back(handle_for(*next));
    }
  }
  return handles;
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

/// The devices of the drivers that pass the test. Only those drivers are loaded.
template <typename Test>
std::vector<runtime::device*> gather(std::span<const runtime::backend* const> backends,
                                     Test is_wanted) {
  std::vector<runtime::device*> found;
  for (const runtime::backend* next : backends) {
    for (driver* candidate : next->drivers()) {
      if (is_wanted(*candidate)) {
        std::ranges::copy(candidate->devices(), std::back_inserter(found));
      }
    }
  }
  return found;
}

/// False if another driver lists the same hardware in its place. That one is loaded to find out.
bool is_listed(const driver& candidate) {
  return candidate.hardware().empty() ||
         gather(runtime::registered_backends(), [&](const driver& rival) {
           return rival.hardware() == candidate.hardware() &&
                  rival.priority() > candidate.priority();
         }).empty();
}

std::vector<runtime::device*> every_device() {
  return gather(runtime::registered_backends(), is_listed);
}

std::string list_of_devices() {
  std::string text = "The devices are:";
  int index = 0;
  for (const runtime::device* next : every_device()) {
    text += concat("\n  ", index++, ": ", next->info.name, " (", next->platform.info.name, ")");
  }
  for (const auto& [source, cause] : list_device_problems()) {
    text += concat("\n  Not usable, from ", source, ": ", cause);
  }
  return text;
}

std::vector<runtime::device*> matching(const std::string& filter) {
  if (auto found =
          gather(runtime::registered_backends(),
                 [&](const driver& each) { return each.hardware() == filter && is_listed(each); });
      !found.empty()) {
    return found;
  }
  for (const runtime::backend* const& next : runtime::registered_backends()) {
    for (const std::string_view family : next->families) {
      if (filter == family || filter == concat(next->name, ':', family)) {
        return gather({&next, 1}, [&](const driver& each) { return each.family() == family; });
      }
    }
  }
  // A number too large for an index may be part of a name, such as 4090.
  std::vector<runtime::device*> all = every_device();
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (filter == std::to_string(index)) {
      return {all[index]};
    }
  }
  const bool is_index = filter.size() < 3 && filter.find_first_not_of("0123456789") == filter.npos;
  std::erase_if(all, [&](const runtime::device* next) {
    return is_index || lower_case(next->info.name).find(filter) == std::string::npos;
  });
  return all;
}

/// The devices that KILN_DEVICE allows. Without it, all that could be the best of a type.
std::vector<runtime::device*> candidates(std::optional<info::device_type> best_of = std::nullopt) {
  const std::string& filter = kiln::settings::get().device;
  if (filter.empty()) {
    return gather(runtime::registered_backends(), [&](const driver& candidate) {
      return (!best_of || candidate.has_preferred_cpu() ||
              (best_of != info::device_type::cpu && candidate.may_have_gpus())) &&
             is_listed(candidate);
    });
  }
  std::vector<runtime::device*> found = matching(lower_case(filter));
  if (found.empty()) {
    fail(errc::runtime, "no device matches KILN_DEVICE=", filter, ". ", list_of_devices());
  }
  return found;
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

std::vector<device_problem> list_device_problems() {
  std::vector<device_problem> found;
  for (const runtime::backend* next : runtime::registered_backends()) {
    for (driver* source : next->drivers()) {
      if (!is_listed(*source) &&
          !lower_case(kiln::settings::get().device).ends_with(source->family())) {
        continue;
      }
      for (const std::string& cause : source->problems()) {
        found.push_back({source->name(), cause});
      }
    }
  }
  return found;
}

int score_by_type(const device& candidate, info::device_type type) {
  const runtime::device_info& info = info_of(candidate);
  if (type != info::device_type::all && type != info.device_type) {
    return -1;
  }
  if (!candidate.is_gpu()) {
    return info.is_preferred ? 200 : 100;
  }
  // A GPU without doubles cannot run every program that a CPU can.
  return !info.has(aspect::fp64) ? 50 : info.is_preferred ? 300 : 150;
}

device select_by_type(info::device_type type) {
  return best(handles_for(candidates(type)),
              [&](const device& next) { return score_by_type(next, type); });
}

device select_by_score(int (*score)(const void*, const device&), const void* selector) {
  return best(handles_for(candidates()), [&](const device& next) { return score(selector, next); });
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
  return detail::handles_for(
      detail::candidates(type == info::device_type::gpu ? std::optional(type) : std::nullopt),
      type);
}

std::vector<device> platform::get_devices(info::device_type type) const {
  const kiln::runtime::platform& own = state_->platform;
  std::vector members = kiln::settings::get().device.empty() ? own.devices : detail::candidates();
  std::erase_if(members, [&](const auto* next) { return &next->platform != &own; });
  return detail::handles_for(members, type);
}

std::vector<platform> platform::get_platforms() {
  std::vector<platform> platforms;
  for (const device& member : device::get_devices()) {
    if (std::ranges::count(platforms, member.get_platform()) == 0) {
      platforms.push_back(member.get_platform());
    }
  }
  return platforms;
}

} // namespace sycl
