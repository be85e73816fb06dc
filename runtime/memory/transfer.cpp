// Blocking copies between a device's memory and any memory that the host can read and write.
#include "memory/transfer.hpp"

#include "memory/usm_table.hpp"

namespace kiln::runtime {
namespace {

/// Large enough that a driver's cost for each call is lost in the copying.
constexpr std::size_t most_staged_bytes = std::size_t{16} << 20;

bool is_mirrored(const void* address) {
  const auto block = usm_table::get().find(address);
  return block && !block->is_on_host;
}

void copy_with(device* owner, void* destination, const void* source, std::size_t bytes) {
  if (owner == nullptr) {
    std::memcpy(destination, source, bytes);
    return;
  }
  owner->check_usable();
  owner->copy(destination, source, bytes);
}

} // namespace

void copy_through_host(const located_bytes& destination, const located_bytes& source) {
  const std::size_t total = source.bytes.bytes();
  const std::size_t step = std::min(total, most_staged_bytes);
  const auto stage = std::make_unique_for_overwrite<std::byte[]>(step);
  for (std::size_t begin = 0; begin < total; begin += step) {
    for_each_run(destination.bytes, source.bytes, begin, std::min(begin + step, total),
                 [&](std::byte* to, const std::byte* from, std::size_t bytes) {
                   copy_with(source.owner, stage.get(), from, bytes);
                   copy_with(destination.owner, to, stage.get(), bytes);
                 });
  }
}

void copy_to_device(device& owner, std::byte* destination, const std::byte* source,
                    std::size_t bytes) {
  if (is_mirrored(source)) {
    copy_through_host({byte_box::contiguous(destination, bytes), &owner},
                      {byte_box::contiguous(source, bytes)});
  } else {
    copy_with(&owner, destination, source, bytes);
  }
}

void copy_to_host(device& owner, std::byte* destination, const std::byte* source,
                  std::size_t bytes) {
  if (is_mirrored(destination)) {
    copy_through_host({byte_box::contiguous(destination, bytes)},
                      {byte_box::contiguous(source, bytes), &owner});
  } else {
    copy_with(&owner, destination, source, bytes);
  }
}

} // namespace kiln::runtime
