// What distinguishes one compiled form of a kernel from another, and the job that makes it.
#include "program/variant.hpp"

#include "base/error.hpp"
#include "base/settings.hpp"
#include "program/codelet.hpp"
#include "program/link_plan.hpp"
#include "program/modules.hpp"

#include <algorithm>

namespace kiln::program {
namespace {

using format::capture;
using format::capture_role;

bool checks_bounds() {
  static const bool is_on = [] {
    const std::string& value = settings::get().check;
    if (!value.empty() && value != "bounds" && value != "0") {
      fail(errc::invalid, "KILN_CHECK='", value, "' is not known; the one check is 'bounds'");
    }
    return value == "bounds";
  }();
  return is_on;
}

bool holds_address(const capture& part) {
  return part.role == capture_role::pointer || part.role == capture_role::accessor;
}

std::size_t bounds_table_offset(const format::record& kernel) {
  constexpr std::size_t alignment = alignof(allocation_bounds);
  return (kernel.closure_size + alignment - 1) / alignment * alignment;
}

std::string_view bytes_of(const code_request& request, const capture& part) {
  return {reinterpret_cast<const char*>(request.closure) + part.offset, part.size};
}

void write_captures(const format::record& kernel, const code_request& request, capture_role role,
                    variant_key& key) {
  for (const capture& part : kernel.captures) {
    if (part.role == role) {
      key.add_bytes(bytes_of(request, part));
    }
  }
}

/// Neighbouring ranges are joined, so that a load across both is a constant too.
void add_known(job& work, std::uint32_t offset, std::string_view bytes) {
  if (work.known.empty() || work.known.back().offset + work.known.back().bytes.size() != offset) {
    work.known.push_back({offset, {}});
  }
  work.known.back().bytes += bytes;
}

} // namespace

bool is_adapting() {
  static const bool is_on = settings::get().adapt != "0";
  return is_on;
}

std::size_t launch_closure_size(const format::record& record) {
  if (!checks_bounds()) {
    return record.closure_size;
  }
  return bounds_table_offset(record) +
         std::ranges::count_if(record.captures, holds_address) * sizeof(allocation_bounds);
}

launch_hints::launch_hints(const format::record& kernel, const code_request& request,
                           const target& device) {
  std::byte* bounds_table =
      checks_bounds() ? request.closure + bounds_table_offset(kernel) : nullptr;
  std::array<std::uint64_t, max_pointers> starts;
  for (const capture& part : kernel.captures) {
    if (!holds_address(part) || (pointer_count_ == max_pointers && bounds_table == nullptr)) {
      continue;
    }
    const void* address = nullptr;
    std::memcpy(static_cast<void*>(&address), request.closure + part.offset, sizeof address);
    const std::optional<allocation_bounds> found =
        request.allocations != nullptr ? request.allocations->find(address) : std::nullopt;
    if (bounds_table != nullptr) {
      const allocation_bounds bounds = found.value_or(allocation_bounds{});
      std::memcpy(bounds_table, &bounds, sizeof bounds);
      bounds_table += sizeof bounds;
    }
    if (found && pointer_count_ < max_pointers) {
      starts[pointer_count_] = found->start;
      // An allocation is numbered by the first pointer into it.
      const auto first = std::ranges::find(starts, found->start) - starts.begin();
      pointers_[pointer_count_++] = {part.offset, static_cast<std::uint8_t>(first),
                                     useful_alignment(address, device)};
    }
  }
}

void launch_hints::write_key(const format::record& kernel, const code_request& request,
                             variant_key& key) const {
  key.add(request.geometry.local_size, request.geometry.small_indices,
          request.geometry.whole_groups);
  write_captures(kernel, request, capture_role::extent, key);
  for (const pointer_fact& fact : pointers()) {
    key.add(fact.offset, fact.allocation, fact.alignment);
  }
}

void write_required_key(const unit& kernel, const code_request& request, variant_key& key) {
  // Unloading a library can change which definition a call finds.
  key.add(kernel.record().imports.empty() ? 0 : kernel.scope.version());
  key.add(request.geometry.has_offset, request.geometry.linear_groups,
          request.geometry.spreads_items, request.geometry.runs_items_apart,
          request.geometry.partial_group,
          request.codelets != nullptr ? request.codelets->hash() : format::digest{},
          request.constants.size());
  for (const constant_value& constant : request.constants) {
    key.add(reinterpret_cast<std::uintptr_t>(constant.id), constant.bytes.size());
    key.add_bytes(constant.bytes);
  }
  write_captures(kernel.record(), request, capture_role::specialized, key);
}

job start_job(const format::record& kernel, const target& device) {
  job work{.target = device,
           .kernel_name = kernel.name,
           .kind = kernel.kind,
           .dimensions = kernel.dimensions,
           .closure_size = kernel.closure_size,
           .closure_alignment = kernel.closure_alignment,
           .vectorize = settings::get().vectorize != "0",
           .libdevice_path = device.format == code_format::ptx ? libdevice_path() : ""};
  work.target.sub_group_size = sub_group_size_for(kernel, device);
  return work;
}

job make_job(const unit& code, const code_request& request, const builder& device,
             const launch_hints* hints) {
  const format::record& kernel = code.record();
  job work = start_job(kernel, device.target());
  work.closure_size = launch_closure_size(kernel);
  work.check_bounds = checks_bounds();
  if (hints != nullptr) {
    work.geometry = request.geometry;
    work.pointers.assign(hints->pointers().begin(), hints->pointers().end());
  } else {
    work.geometry = {.has_offset = request.geometry.has_offset,
                     .linear_groups = request.geometry.linear_groups,
                     .spreads_items = request.geometry.spreads_items,
                     .runs_items_apart = request.geometry.runs_items_apart,
                     .partial_group = request.geometry.partial_group};
  }
  if (work.geometry.has_partial_groups()) {
    work.kind = abi::launch_kind::range;
  }
  for (const capture& part : kernel.captures) {
    if (part.role == capture_role::specialized ||
        (part.role == capture_role::extent && hints != nullptr)) {
      add_known(work, part.offset, bytes_of(request, part));
    } else if (work.check_bounds && holds_address(part)) {
      work.checked_pointers.push_back(part.offset);
    }
  }
  for (const format::record* function : plan_link(code, request, work)) {
    if (const std::string missing = device.missing_feature(*function); !missing.empty()) {
      fail(errc::kernel_not_supported, "kernel '", kernel.name, "' calls '", function->name,
           "', which needs ", missing, ", and the device does not have that");
    }
  }
  return work;
}

} // namespace kiln::program
