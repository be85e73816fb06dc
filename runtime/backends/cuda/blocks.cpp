// The kinds of memory that the driver allocates.
#include "cuda/blocks.hpp"

#include <algorithm>

namespace kiln::cuda {
namespace {

/// What the driver's allocations are aligned to without asking.
constexpr std::size_t natural_alignment = 256;

std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

class driver_block final : public runtime::allocation {
public:
  driver_block(owned<void*> memory, std::size_t alignment, bool is_on_host,
               owned<void*> mapping = nullptr)
      : allocation(reinterpret_cast<void*>(
            round_up(reinterpret_cast<std::uintptr_t>(memory.get()), alignment))),
        memory_(std::move(memory)), mapping_(std::move(mapping)), is_on_host_(is_on_host) {}

  bool is_on_host() const override { return is_on_host_; }

private:
  owned<void*> memory_;
  owned<void*> mapping_;
  bool is_on_host_;
};

/// False if the driver lacks the memory. Throws for any other error.
bool was_allocated(std::string_view action, status code) {
  if (code != status::out_of_memory) {
    check(action, code);
  }
  return code == status::success;
}

template <auto Release, typename... Flags>
block allocate_with(status (*allocate)(void**, std::size_t, Flags...), context_handle context,
                    std::size_t bytes, std::size_t alignment, Flags... flags) {
  const context_scope scope(context);
  void* start = nullptr;
  const std::size_t padding = alignment > natural_alignment ? alignment : 0;
  if (!was_allocated("allocation", allocate(&start, bytes + padding, flags...))) {
    return nullptr;
  }
  return std::make_unique<driver_block>(own<Release>(context, start), alignment,
                                        Release == &function_table::cuMemFreeHost);
}

} // namespace

block allocate_on_device(context_handle context, std::size_t bytes, std::size_t alignment) {
  return allocate_with<&function_table::cuMemFree>(driver.cuMemAlloc, context, bytes, alignment);
}

block allocate_pinned(context_handle context, std::size_t bytes, std::size_t alignment) {
  return allocate_with<&function_table::cuMemFreeHost>(driver.cuMemHostAlloc, context, bytes,
                                                       alignment, host_memory_portable_and_mapped);
}

block pin(context_handle context, void* pages, std::size_t bytes) {
  const context_scope scope(context);
  // Not every system lets the driver pin a file's pages.
  if (driver.cuMemHostRegister(pages, bytes, host_memory_portable_and_mapped) != status::success) {
    return nullptr;
  }
  return std::make_unique<driver_block>(own<&function_table::cuMemHostUnregister>(context, pages),
                                        1, true);
}

block allocate_managed(context_handle context, std::size_t bytes, std::size_t alignment) {
  return allocate_with<&function_table::cuMemFree>(driver.cuMemAllocManaged, context, bytes,
                                                   alignment, managed_attach_global);
}

block allocate_pages(context_handle context, int gpu, std::size_t bytes, std::size_t alignment) {
  const context_scope scope(context);
  const physical_properties properties{.location = {.device = gpu}};
  std::size_t page = 0;
  KILN_CU(cuMemGetAllocationGranularity, &page, &properties, 0);
  bytes = round_up(bytes, page);
  void* start = nullptr;
  if (!was_allocated(
          "cuMemAddressReserve",
          driver.cuMemAddressReserve(&start, bytes, std::max(alignment, page), nullptr, 0))) {
    return nullptr;
  }
  auto addresses = own_range<&function_table::cuMemAddressFree>(context, start, bytes);
  physical_handle physical = 0;
  if (!was_allocated("cuMemCreate", driver.cuMemCreate(&physical, bytes, &properties, 0))) {
    return nullptr;
  }
  // The mapping keeps the memory from here on.
  const status mapped = driver.cuMemMap(start, bytes, 0, physical, 0);
  KILN_CU(cuMemRelease, physical);
  if (!was_allocated("cuMemMap", mapped)) {
    return nullptr;
  }
  auto mapping = own_range<&function_table::cuMemUnmap>(context, start, bytes);
  const memory_access access{.location = properties.location};
  if (!was_allocated("cuMemSetAccess", driver.cuMemSetAccess(start, bytes, &access, 1))) {
    return nullptr;
  }
  return std::make_unique<driver_block>(std::move(addresses), 1, false, std::move(mapping));
}

} // namespace kiln::cuda
