// sycl_ext_oneapi_peer_access: one device's kernels use another's memory.
#include "api/state.hpp"

#include <set>

namespace sycl {
namespace {

using worker = kiln::runtime::device;

constinit std::mutex mutex;

[[gnu::constructor]] void keep_pairs_whole() {
  kiln::hold_across_fork(kiln::fork_rank::leaf, mutex);
}

/// Notes whether the program has enabled the access. False if that changes nothing.
bool set_enabled(const worker& from, const worker& to, bool is_enabled) {
  const std::lock_guard lock(mutex);
  static auto* const pairs = new std::set<std::pair<const worker*, const worker*>>;
  return is_enabled ? pairs->emplace(&from, &to).second : pairs->erase({&from, &to}) != 0;
}

} // namespace

bool device::ext_oneapi_can_access_peer(const device& peer, ext::oneapi::peer_access kind) const {
  state_->device.check_usable();
  return kind == ext::oneapi::peer_access::access_supported && peer != *this &&
         state_->device.can_reach(peer.state_->device);
}

void device::ext_oneapi_enable_peer_access(const device& peer) const {
  auto& other = peer.state_->device;
  if (!ext_oneapi_can_access_peer(peer) || !state_->device.open_peer(other)) {
    detail::fail(errc::feature_not_supported, state_->device.info.name,
                 " cannot access the memory of ", other.info.name, " as a peer");
  }
  if (!set_enabled(state_->device, other, true)) {
    detail::fail(errc::invalid, "access to the peer ", other.info.name, " is already enabled");
  }
}

// The driver's access stays open, since copies and contexts of both devices rely on it.
void device::ext_oneapi_disable_peer_access(const device& peer) const {
  if (!set_enabled(state_->device, peer.state_->device, false)) {
    detail::fail(errc::invalid, "access to the peer ", peer.state_->device.info.name,
                 " is not enabled");
  }
}

} // namespace sycl
