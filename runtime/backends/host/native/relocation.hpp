// The part of linking that depends on the processor's architecture.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln::host {

extern const std::uint16_t elf_machine;

inline constexpr std::size_t stub_bytes = 16;

/// Writes code that jumps to `target`, however far away that is.
void write_stub(std::byte* stub, const void* target);

struct relocation {
  std::uint32_t type;
  std::span<std::byte> place; ///< From the bytes to patch to the end of their section.
  const void* symbol;
  const void* callee;  ///< The symbol if a call can reach it, else its stub.
  const void* pointer; ///< A nearby word that holds the symbol's address.
  std::int64_t addend;
};

/// False if the type is not one that position-independent code needs, or the value does not fit.
[[nodiscard]] bool apply(const relocation& fix);

} // namespace kiln::host
