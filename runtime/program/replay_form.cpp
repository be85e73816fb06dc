// Makes and keeps the forms of a kernel that graphs run.
#include "program/replay_form.hpp"

#include "base/lifecycle/fork.hpp"
#include "base/text.hpp"
#include "program/statistics.hpp"
#include "program/variant.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>

namespace kiln::program {
namespace {

/// A kernel keeps this many of the fused kernels that start with it; the rest are on the disk.
constexpr std::size_t max_fused_in_memory = 64;

constinit std::atomic<std::uint64_t> form_count = 0;

std::mutex& form_mutex() {
  static constinit std::mutex mutex;
  [[maybe_unused]] static const bool is_held = (hold_across_fork(fork_rank::leaf, mutex), true);
  return mutex;
}

} // namespace

replay_form::replay_form(const builder& device, job made_from,
                         std::vector<format::capture> closure_captures, const executable& general,
                         std::optional<fusion> parts)
    : work(std::make_shared<const job>(std::move(made_from))),
      captures(std::move(closure_captures)), device_(device), parts_(std::move(parts)),
      serial_(++form_count),
      // Under KILN_CHECK=bounds a closure ends with addresses, which no later run would have.
      arguments_(
          {.closure_size = work->check_bounds ? 0 : work->closure_size, .captures = captures},
          general.artifact.parameters) {}

const footprint& replay_form::footprint() {
  std::unique_lock lock(form_mutex());
  if (footprint_ == nullptr) {
    lock.unlock();
    auto found = std::make_unique<const program::footprint>(device_.trace(*work));
    lock.lock();
    if (footprint_ == nullptr) {
      is_relaxed_ = found->is_relaxed;
      footprint_ = std::move(found);
    }
  }
  return *footprint_;
}

bool replay_form::has_footprint() const {
  const std::lock_guard lock(form_mutex());
  return footprint_ != nullptr;
}

void replay_form::note_arguments(const std::byte* closure) {
  const std::lock_guard lock(form_mutex());
  arguments_.note_values(closure);
}

std::shared_ptr<executable> replay_form::folded_for(const std::byte* closure, bool may_compile) {
  std::unique_lock lock(form_mutex());
  // The earlier a form was made, the more it has folded.
  for (const folded_form& form : folded_) {
    if (form.arguments.match(closure)) {
      return form.code;
    }
  }
  if (!may_compile || !is_adapting() || arguments_.steady() == 0 ||
      folded_.size() >= observer::max_variants) {
    return nullptr;
  }
  argument_values steady = arguments_.select(arguments_.steady(), closure);
  if (!parts_) {
    lock.unlock();
    footprint();
    lock.lock();
  }
  // Knowing a value would let the compiler round such a kernel in another way.
  if (is_relaxed_) {
    return nullptr;
  }
  lock.unlock();
  job folded = *work;
  folded.observed = steady.values;
  std::shared_ptr<executable> code = device_.build(std::move(folded), parts_ ? &*parts_ : nullptr);
  lock.lock();
  folded_.push_back({std::move(steady), code});
  return code;
}

std::shared_ptr<executable> replay_form::fused(job whole, fusion parts,
                                               std::vector<format::capture> pointers,
                                               std::span<replay_form* const> members,
                                               bool may_compile) {
  // The rest of the job follows from the members' own.
  variant_key key;
  key.add(members.size(), parts.same_pointers.size());
  for (const replay_form* member : members) {
    key.add(member->serial_);
  }
  for (const same_pointer& same : parts.same_pointers) {
    key.add(same);
  }
  for (const pointer_fact& fact : whole.pointers) {
    key.add(fact.offset, fact.allocation, fact.alignment);
  }
  const std::string name(key.bytes());

  decltype(fused_) dropped; // Their destructors call drivers, so they go after the lock.
  std::unique_lock lock(form_mutex());
  if (const auto found = fused_.find(name); found != fused_.end()) {
    return found->second;
  }
  if (!may_compile) {
    return nullptr;
  }
  const bool is_relaxed = std::ranges::any_of(members, &replay_form::is_relaxed_);
  lock.unlock();
  std::shared_ptr<executable> code = device_.build(whole, &parts);
  code->replay = std::make_shared<replay_form>(device_, std::move(whole), std::move(pointers),
                                               *code, std::move(parts));
  code->replay->is_relaxed_ = is_relaxed;
  lock.lock();
  if (fused_.size() >= max_fused_in_memory) {
    dropped.swap(fused_);
  }
  fused_.emplace(name, code);
  return code;
}

} // namespace kiln::program
