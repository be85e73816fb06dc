// Turns a kernel, a range and arguments into a launch that a stream can run.
#include "launch/prepare.hpp"

#include "base/assert.hpp"
#include "base/error.hpp"
#include "device/axes.hpp"
#include "launch/output.hpp"
#include "program/codelet.hpp"

#include <kiln/abi/intrinsics.hpp>

namespace kiln::runtime {
namespace {

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

std::uint64_t local_memory_of(const prepared_launch& launch) {
  return launch.code->artifact.uses_local_memory
             ? launch.code->local_memory_bytes(launch.layout.block)
             : 0;
}

void check_local_memory(const prepared_launch& launch, const device_info& device) {
  if (const std::uint64_t needed = local_memory_of(launch); needed > device.local_mem_size) {
    fail(errc::memory_allocation, "kernel '", launch.code->name, "' needs ", needed,
         " bytes of local memory, and ", device.name, " has ", device.local_mem_size);
  }
}

/// One work-item for each hierarchical group is slow, but needs no local memory for its variables.
bool must_collapse(const prepared_launch& launch, const device_info& device) {
  return launch.layout.geometry.spreads_items && (launch.code->artifact.needs_collapsed_groups ||
                                                  local_memory_of(launch) > device.local_mem_size ||
                                                  has_too_much_private_memory(launch, device));
}

/// Kiln chose the groups of a range kernel, so it may choose smaller ones.
void make_room_for_private_memory(prepared_launch& launch, const format::record& kernel,
                                  const device_info& device) {
  const std::uint64_t bytes = launch.code->artifact.private_bytes;
  const std::uint64_t most_items = device.max_group_private_bytes / bytes;
  if (most_items == 0 ||
      (kernel.kind != abi::launch_kind::range && !launch.layout.geometry.has_partial_groups())) {
    fail(errc::memory_allocation, "kernel '", kernel.name, "' needs ", bytes,
         " bytes of private memory for each work-item, and a work-group on ", device.name, " has ",
         device.max_group_private_bytes,
         most_items == 0 ? "; keep the data in global memory"
                         : concat("; use groups of at most ", most_items));
  }
  shrink_groups(launch.layout, most_items, device);
}

/// A variable that the kernel's own code also captures may be touched by every work-item.
void place_results(prepared_launch& launch, std::span<const std::span<const std::byte>> results) {
  const std::vector<std::uint32_t>& followed = launch.code->artifact.followed_pointers;
  const auto pointer_at = [&](std::uint32_t offset) { return launch.pointer_at(offset); };
  for (std::size_t index = 0; index < std::min(results.size(), most_results); ++index) {
    const std::span variable = results[index];
    if (std::ranges::count(followed, variable.data(), pointer_at) == 1) {
      const std::uint32_t offset = *std::ranges::find(followed, variable.data(), pointer_at);
      if (std::max<std::size_t>(offset, variable.size()) <= UINT16_MAX) {
        launch.results[index] = {static_cast<std::uint16_t>(offset),
                                 static_cast<std::uint16_t>(variable.size())};
        launch.results_pending = std::make_shared<char>();
      }
    }
  }
}

} // namespace

std::byte* launch_request::start_closure(program::kernel& launched, std::size_t size) {
  kernel = &launched;
  return closure.make_room(std::max(size, launched.closure_room()),
                           launched.record().closure_alignment);
}

void launch_request::set_kernel(program::kernel& launched, const void* closure_bytes,
                                std::size_t size) {
  std::copy_n(static_cast<const std::byte*>(closure_bytes), size, start_closure(launched, size));
  codelets = program::retain_codelets(launched.record(), closure_bytes);
}

std::size_t launch_request::reserve_local_memory(std::size_t bytes, std::size_t alignment) {
  if (alignment > abi::local_memory_alignment) {
    fail(errc::feature_not_supported, "local memory is aligned to at most ",
         abi::local_memory_alignment, " bytes, not ", alignment);
  }
  // Starting each array on 16 bytes lets a GPU load four floats of it at once.
  const std::size_t offset = round_up(local_bytes, std::max<std::size_t>(alignment, 16));
  local_bytes = std::min(offset + std::min(bytes, excessive_bytes), excessive_bytes);
  return offset;
}

bool has_too_much_private_memory(const prepared_launch& launch, const device_info& device) {
  std::uint64_t bytes = 0;
  return __builtin_mul_overflow(launch.code->artifact.private_bytes,
                                volume(launch.layout.block.local_size), &bytes) ||
         bytes > device.max_group_private_bytes;
}

prepared_launch prepare_launch(launch_request& request, device& owner,
                               const program::allocation_finder& allocations) {
  KILN_ASSERT(request.kernel != nullptr && request.layout.points != 0 && owner.is_usable());
  prepared_launch launch{.layout = request.layout,
                         .closure = std::move(request.closure),
                         .scratch = std::move(request.scratch)};
  program::launch_block& block = launch.layout.block;
  block.local_bytes = round_up(request.local_bytes, abi::local_memory_alignment);
  for (;;) {
    launch.code = request.kernel->code_for(
        owner.builder, {launch.closure.data(), request.codelets.get(), request.constants,
                        launch.layout.geometry, &allocations, request.is_recorded});
    if (must_collapse(launch, owner.info)) {
      collapse_groups(launch.layout);
    } else if (has_too_much_private_memory(launch, owner.info)) {
      make_room_for_private_memory(launch, request.kernel->record(), owner.info);
    } else {
      break;
    }
  }

  check_local_memory(launch, owner.info);
  place_results(launch, request.results);
  if (!launch.code->artifact.failure_sites.empty()) {
    launch.failure = owner.borrow_failure_record();
    block.failure = launch.failure.get();
  }
  if (launch.code->artifact.prints) {
    launch.print_log = open_print_log(owner);
    block.print_log = launch.print_log->data();
  }
  return launch;
}

void report_failure(const program::executable& kernel, program::failure_record& record) {
  if (record.site != 0) {
    fail(errc::kernel, kernel.describe(std::exchange(record, {})));
  }
}

void finish_run(const prepared_launch& launch) {
  if (launch.print_log) {
    launch.print_log->drain();
  }
  if (launch.failure) {
    report_failure(*launch.code, *launch.failure);
  }
}

} // namespace kiln::runtime
