// Finds an address among all unified shared memory and the buffers of one command.
#pragma once

#include "memory/usm_table.hpp"
#include "program/kernel.hpp"
#include "schedule/action.hpp"

namespace kiln::runtime {

class known_allocations final : public program::allocation_finder {
public:
  explicit known_allocations(std::span<const requirement> buffers = {}) : buffers_(buffers) {}

  std::optional<program::allocation_bounds> find(const void* address) const override {
    const auto position = reinterpret_cast<std::uintptr_t>(address);
    // Two buffers can be made from neighbouring parts of one array, so an inside beats an end.
    for (const std::uintptr_t probe : {position, position - 1}) {
      if (const auto block = usm_table::get().find(reinterpret_cast<const void*>(probe))) {
        return {{reinterpret_cast<std::uintptr_t>(block->start), block->bytes}};
      }
      for (const requirement& use : buffers_) {
        const auto start = reinterpret_cast<std::uintptr_t>(use.buffer->address(use.device));
        if (probe - start < use.buffer->bytes()) {
          return {{start, use.buffer->bytes()}};
        }
      }
    }
    return std::nullopt;
  }

private:
  std::span<const requirement> buffers_;
};

} // namespace kiln::runtime
