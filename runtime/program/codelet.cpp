// Codelets as the runtime holds them, and the .kcl format.
#include "program/codelet.hpp"

#include "base/error.hpp"
#include "base/format/serial.hpp"

#include <algorithm>

namespace kiln::program {
namespace {

constexpr format::envelope_kind kcl_kind{"KILN.KCL", 1, "a Kiln codelet"};

} // namespace

codelet::codelet(std::string record_bytes, format::symbol declared)
    : bytes_(std::move(record_bytes)), declared_(std::move(declared)) {
  std::string_view rest = bytes_;
  std::string why = format::read_record(rest, record_);
  if (why.empty() && (record_.is_kernel || (alias() != nullptr && record_.exports.size() != 1))) {
    why = "it is damaged: it holds no functions to link";
  }
  if (why.empty() && !record_.constant_sizes.empty()) {
    why = "it reads a specialization constant or a device_global; pass that as an argument";
  }
  if (!why.empty()) {
    fail(errc::invalid, "the codelet cannot be used: ", why);
  }
  if (alias() != nullptr) {
    declared_.layouts = record_.exports.front().layouts;
  }
}

std::shared_ptr<const codelet> codelet::from_kcl(std::string_view bytes, const std::string& name) {
  format::envelope opened;
  format::symbol declared;
  std::string record;
  std::string why = format::unseal(kcl_kind, bytes, opened);
  if (why.empty() && (!bytes.empty() || !format::deserialize(opened.payload, declared.name,
                                                             declared.signature, record))) {
    why = "it is damaged: its size does not match its contents";
  }
  if (!why.empty()) {
    fail(errc::invalid, "cannot load the codelet '", name, "': ", why);
  }
  return std::make_shared<codelet>(std::move(record), std::move(declared));
}

std::string codelet::to_kcl() const {
  return format::seal(kcl_kind, format::serialize(declared_.name, declared_.signature, bytes_));
}

format::digest codelet::hash() const {
  return format::hash_values(record_.hash, declared_.name, declared_.signature);
}

const codelet_set* codelet_set::create(members codelets) {
  const auto set = std::make_shared<codelet_set>();
  std::vector<format::digest> hashes;
  for (std::shared_ptr<const codelet>& member : codelets) {
    if (std::ranges::find(set->codelets_, member) == set->codelets_.end()) {
      hashes.push_back(member->hash());
      set->codelets_.push_back(std::move(member));
    }
  }
  set->hash_ = format::hash_values(hashes);
  set->self_ = set;
  return set.get();
}

void codelet_set::release() const noexcept {
  if (handles_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    const auto last = std::move(self_);
  }
}

std::shared_ptr<const codelet_set> retain_codelets(const format::record& kernel,
                                                   const void* closure) {
  std::shared_ptr<const codelet_set> found;
  for (const format::capture& capture : kernel.captures) {
    const codelet_set* set = nullptr;
    if (capture.role == format::capture_role::codelets) {
      std::memcpy(static_cast<void*>(&set), static_cast<const char*>(closure) + capture.offset,
                  sizeof(void*));
    }
    if (set != nullptr && found != nullptr) {
      codelet_set::members both = found->codelets();
      both.insert(both.end(), set->codelets().begin(), set->codelets().end());
      set = codelet_set::create(std::move(both));
      found = set->share();
      set->release();
    } else if (set != nullptr) {
      found = set->share();
    }
  }
  return found;
}

} // namespace kiln::program
