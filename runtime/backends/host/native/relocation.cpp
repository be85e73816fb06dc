// Stubs and relocations for x86-64 and AArch64.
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

template <typename Code>
void write_jump(std::byte* stub, const Code& code, const void* target) {
  static_assert(sizeof code + sizeof target <= stub_bytes);
  std::memcpy(stub, &code, sizeof code);
  std::memcpy(stub + sizeof code, &target, sizeof target);
}

} // namespace

#if defined(__x86_64__)

const std::uint16_t elf_machine = EM_X86_64;

void write_stub(std::byte* stub, const void* target) {
  // jmp *2(%rip); ud2
  write_jump(stub, std::array<std::uint8_t, 8>{0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b}, target);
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

#elif defined(__aarch64__)

const std::uint16_t elf_machine = EM_AARCH64;

void write_stub(std::byte* stub, const void* target) {
  // ldr x16, .+8; br x16
  write_jump(stub, std::array<std::uint32_t, 2>{0x58000050, 0xd61f0200}, target);
}

namespace {

bool add_bits(const relocation& fix, std::uint32_t bits) {
  std::uint32_t instruction = 0;
  if (fix.place.size() < sizeof instruction) {
    return false;
  }
  std::memcpy(&instruction, fix.place.data(), sizeof instruction);
  return patch<std::uint32_t>(fix, instruction | bits);
}

bool patch_page(const relocation& fix, const void* target) {
  const std::int64_t pages =
      ((address(target) + fix.addend) >> 12) - (address(fix.place.data()) >> 12);
  return pages >= -(1 << 20) && pages < (1 << 20) &&
         add_bits(fix, (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5);
}

bool patch_page_offset(const relocation& fix, const void* target, int scale) {
  return add_bits(fix, ((address(target) + fix.addend) & 0xfff) >> scale << 10);
}

} // namespace

bool apply(const relocation& fix) {
  switch (fix.type) {
  case R_AARCH64_ABS64:
    return patch<std::int64_t>(fix, address(fix.symbol) + fix.addend);
  case R_AARCH64_PREL32:
    return patch<std::int32_t>(fix, distance(fix, fix.symbol));
  case R_AARCH64_CALL26:
  case R_AARCH64_JUMP26:
    return add_bits(fix, distance(fix, fix.callee) >> 2 & 0x3ffffff);
  case R_AARCH64_ADR_PREL_PG_HI21:
    return patch_page(fix, fix.symbol);
  case R_AARCH64_ADR_GOT_PAGE:
    return patch_page(fix, fix.pointer);
  case R_AARCH64_LD64_GOT_LO12_NC:
    return patch_page_offset(fix, fix.pointer, 3);
  case R_AARCH64_ADD_ABS_LO12_NC:
  case R_AARCH64_LDST8_ABS_LO12_NC:
    return patch_page_offset(fix, fix.symbol, 0);
  case R_AARCH64_LDST16_ABS_LO12_NC:
    return patch_page_offset(fix, fix.symbol, 1);
  case R_AARCH64_LDST32_ABS_LO12_NC:
    return patch_page_offset(fix, fix.symbol, 2);
  case R_AARCH64_LDST64_ABS_LO12_NC:
    return patch_page_offset(fix, fix.symbol, 3);
  case R_AARCH64_LDST128_ABS_LO12_NC:
    return patch_page_offset(fix, fix.symbol, 4);
  default:
    return false;
  }
}

#else
#error "The host device needs an x86-64 or AArch64 processor"
#endif

} // namespace kiln::host
