// Makes the closure, the job and the launch of each group of kernels that can be fused.
#include "launch/fusion.hpp"

#include "base/error.hpp"
#include "launch/fusion_proof.hpp"
#include "launch/prepare.hpp"
#include "program/replay_form.hpp"
#include "program/statistics.hpp"
#include "program/variant.hpp"

namespace kiln::runtime {
namespace {

using format::capture_role;
using program::launch_block;

std::string name_of(std::span<const prepared_launch* const> members) {
  constexpr std::size_t most_names = 3;
  std::string name = members.front()->code->name;
  if (members.size() > most_names) {
    return concat(name, " + ", members.size() - 2, " more + ", members.back()->code->name);
  }
  for (const prepared_launch* member : members.subspan(1)) {
    name += " + " + member->code->name;
  }
  return name;
}

/// Gathers a fused launch, one member after another.
class fused_launch {
public:
  fused_launch(const fusion_group& group, device& owner,
               const program::allocation_finder& allocations)
      : owner_(owner), allocations_(allocations), launch_{.layout = group.frame().layout} {
    const program::job& frame = *group.frame().code->replay->work;
    whole_ = {.target = frame.target,
              .kernel_name = name_of(group.launches()),
              .kind = frame.kind,
              .dimensions = frame.dimensions,
              .closure_alignment = alignof(launch_block),
              .geometry = frame.geometry,
              .check_bounds = frame.check_bounds,
              .vectorize = frame.vectorize,
              .libdevice_path = frame.libdevice_path};
    for (const prepared_launch* member : group.launches()) {
      add(*member);
    }
    whole_.closure_size = closure_.size();
    std::memcpy(launch_.closure.make_room(closure_.size(), whole_.closure_alignment),
                closure_.data(), closure_.size());
  }

  /// Nothing if its code is not to be had.
  std::optional<sequence_step> finish(bool may_compile) && {
    launch_.code = forms_.front()->fused(std::move(whole_), std::move(parts_), std::move(pointers_),
                                         forms_, may_compile);
    if (launch_.code == nullptr || has_too_much_private_memory(launch_, owner_.info)) {
      return std::nullopt;
    }
    return sequence_step{std::move(launch_), std::move(failures_)};
  }

private:
  std::uint32_t append(const void* bytes, std::size_t size, std::uint32_t alignment) {
    whole_.closure_alignment = std::max(whole_.closure_alignment, alignment);
    closure_.resize((closure_.size() + alignment - 1) / alignment * alignment);
    closure_.append(static_cast<const char*>(bytes), size);
    return closure_.size() - size;
  }

  void add(const prepared_launch& member) {
    program::replay_form& form = *member.code->replay;
    const program::footprint& footprint = form.footprint();
    launch_block block = member.layout.block;
    const auto failure = footprint.failure_sites.empty() ? nullptr : owner_.borrow_failure_record();
    block.failure = failure.get();
    // A search for addresses in a closure looks at whole words.
    const std::uint32_t start =
        append(member.closure.data(), member.closure.size(),
               std::max<std::uint32_t>(form.work->closure_alignment, alignof(void*)));
    const std::uint32_t block_start = append(&block, sizeof block, alignof(launch_block));
    forms_.push_back(&form);
    parts_.members.push_back({form.work, start, block_start});

    for (const format::capture& part : form.captures) {
      pointers_.push_back({part.role, start + part.offset, part.size});
    }
    for (const program::traced_access& access : footprint.accesses) {
      if (access.pointer != program::traced_access::unknown_pointer) {
        add_pointer(start + access.pointer, member.pointer_at(access.pointer));
      }
    }
    if (failure) {
      const auto kernel = std::make_shared<program::executable>();
      kernel->name = member.code->name;
      kernel->dimensions = member.code->dimensions;
      kernel->artifact.failure_sites = footprint.failure_sites;
      const std::uint32_t slot = block_start + offsetof(launch_block, failure);
      failures_.push_back({kernel, failure, slot});
      pointers_.push_back({capture_role::pointer, slot, sizeof(void*)});
    }
    // Only the last member has local memory or a scratch.
    launch_.layout.block.local_bytes = block.local_bytes;
    launch_.scratch = member.scratch;
    launch_.layout.block.failure = nullptr;
    if (block.globals != nullptr) {
      launch_.layout.block.globals = block.globals;
    }
  }

  void add_pointer(std::uint32_t offset, const void* address) {
    const auto [original, is_new] = originals_.try_emplace(address, offset);
    if (!is_new) {
      if (original->second != offset &&
          std::ranges::count(parts_.same_pointers, offset, &program::same_pointer::offset) == 0) {
        parts_.same_pointers.push_back({offset, original->second});
      }
    } else if (const auto block =
                   program::is_adapting() ? allocations_.find(address) : std::nullopt) {
      const auto number = numbers_.try_emplace(block->start, numbers_.size()).first->second;
      whole_.pointers.push_back(
          {offset, number, program::useful_alignment(address, whole_.target)});
    }
  }

  device& owner_;
  const program::allocation_finder& allocations_;
  prepared_launch launch_;
  std::vector<fused_failure> failures_;
  std::string closure_;
  program::job whole_;
  program::fusion parts_;
  std::vector<program::replay_form*> forms_;
  std::vector<format::capture> pointers_;
  std::map<const void*, std::uint32_t> originals_; ///< The first offset that has each address.
  std::map<std::uint64_t, std::uint8_t> numbers_;  ///< Of the allocations, by their starts.
};

class sequence_fuser {
public:
  sequence_fuser(device& owner, const program::allocation_finder& allocations, bool may_compile)
      : owner_(owner), allocations_(allocations), may_compile_(may_compile) {}

  /// Moves the steps, or what they become, to the end of `fused`.
  void take_all(std::span<sequence_step> steps, std::vector<sequence_step>& fused) const {
    while (!steps.empty()) {
      steps = steps.subspan(take_front(steps, fused));
    }
  }

private:
  void log(const std::string& text) const {
    if (may_compile_) {
      program::log_line("graph: " + text);
    }
  }

  /// Takes the first step, and those that fuse with it. Returns how many that is.
  std::size_t take_front(std::span<sequence_step> steps, std::vector<sequence_step>& fused) const {
    std::size_t count = 1;
    if (const auto* first = std::get_if<prepared_launch>(&steps.front().work)) {
      // The launches are right as they are, so a kernel that cannot be built is no error.
      try {
        fusion_group group(*first, allocations_, may_compile_);
        while (const std::size_t taken = extend(group, steps.subspan(count))) {
          count += taken;
        }
        if (auto joined = count > 1 ? fuse(group) : std::nullopt) {
          std::vector<sequence_step> ahead;
          for (sequence_step& step : steps.first(count)) {
            if (std::ranges::count(group.launches(), std::get_if<prepared_launch>(&step.work)) ==
                0) {
              ahead.push_back(std::move(step));
            }
          }
          take_all(ahead, fused);
          fused.push_back(*std::move(joined));
          return count;
        }
      } catch (const sycl::exception& error) {
        log(concat("did not fuse kernel '", first->code->name, "' with the next: ", error.what()));
      }
    }
    std::ranges::move(steps.first(count), std::back_inserter(fused));
    return count;
  }

  /// Adds the next launch that can be, if the steps before it can go ahead of the group, as the
  /// fill that zeroes a reduction's variable can. Returns the count of steps up to it, or else
  /// zero.
  std::size_t extend(fusion_group& group, std::span<const sequence_step> rest) const {
    constexpr std::size_t most_moved = 8;
    const std::string& previous = group.launches().back()->code->name;
    std::string refusal;
    for (std::size_t index = 0; index < std::min(rest.size(), most_moved + 1); ++index) {
      if (const auto* next = std::get_if<prepared_launch>(&rest[index].work)) {
        const std::string why = group.try_to_add(*next);
        if (why.empty()) {
          return index + 1;
        }
        if (refusal.empty() || next->layout.points == group.frame().layout.points) {
          refusal = concat("with '", next->code->name, "': ", why);
        }
      }
      if (index + 1 == rest.size() || !group.can_follow(rest[index])) {
        refusal = refusal.empty() && index + 1 < rest.size()
                      ? "with the next: a copy or a fill must stay between them"
                      : refusal;
        break;
      }
    }
    if (!refusal.empty()) {
      log(concat("did not fuse kernel '", previous, "' ", refusal));
    }
    return 0;
  }

  std::optional<sequence_step> fuse(const fusion_group& group) const {
    auto joined = fused_launch(group, owner_, allocations_).finish(may_compile_);
    log(concat(joined ? "fused " : "did not fuse ", group.launches().size(), " kernels, '",
               name_of(group.launches()), joined ? "'" : "': they need too much private memory"));
    return joined;
  }

  device& owner_;
  const program::allocation_finder& allocations_;
  const bool may_compile_;
};

} // namespace

void fuse_launches(std::vector<sequence_step>& steps, device& owner,
                   const program::allocation_finder& allocations, bool may_compile) {
  std::vector<sequence_step> fused;
  sequence_fuser(owner, allocations, may_compile).take_all(steps, fused);
  steps = std::move(fused);
}

} // namespace kiln::runtime
