// Stubs and relocations for x86-64.
#include "host/native/relocation.hpp"

#include <array>
#include <cstring>
#include <elf.h>

namespace kiln::host {
namespace {

std::int64_t address(const void* pointer) { return reinterpret_cast<std::intptr_t>(pointer); }

/// Writes `value` if it fits in a `Word`.
template <typename Word>
bool patch(const relocation& fix, std::int64_t value) {
  const auto word = static_cast<Word>(value);
  if (word != value || fix.place.size() < sizeof word) {
    return false;
  }
  std::memcpy(fix.place.data(), &word, sizeof word);
  return true;
}

std::int64_t distance(const relocation& fix, const void* target) {
  return address(target) + fix.addend - address(fix.place.data());
}

} // namespace

const std::uint16_t elf_machine = EM_X86_64;

void write_stub(std::byte* stub, const void* target) {
  // jmp *2(%rip); ud2
  constexpr std::array<std::uint8_t, 8> jump{0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b};
  static_assert(sizeof jump + sizeof target <= stub_bytes);
  std::memcpy(stub, &jump, sizeof jump);
  std::memcpy(stub + sizeof jump, static_cast<const void*>(&target), sizeof target);
}

bool apply(const relocation& fix) {
  switch (fix.type) {
  case R_X86_64_64:
    return patch<std::int64_t>(fix, address(fix.symbol) + fix.addend);
  case R_X86_64_PC32:
    return patch<std::int32_t>(fix, distance(fix, fix.symbol));
  case R_X86_64_PLT32:
    return patch<std::int32_t>(fix, distance(fix, fix.callee));
  case R_X86_64_GOTPCREL:
  case R_X86_64_GOTPCRELX:
  case R_X86_64_REX_GOTPCRELX:
    return patch<std::int32_t>(fix, distance(fix, fix.pointer));
  default:
    return false;
  }
}

} // namespace kiln::host
