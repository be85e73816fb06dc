// The 128-bit content hash behind every key and checksum.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::format {

using digest = std::array<std::uint64_t, 2>;

digest hash_bytes(std::string_view bytes);

/// 32 hexadecimal digits.
std::string to_hex(const digest& hash);

} // namespace kiln::format
