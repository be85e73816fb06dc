// The self-checking frame around everything that Kiln stores: records, codelets and cache entries.
//
// It is an 8-byte magic, then as little-endian integers the format's version (32 bits), the size
// of the whole (32) and the XXH3 hash of the payload (128), then the payload.
#pragma once

#include "base/format/hash.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::format {

inline constexpr std::size_t envelope_header_size = 32;

struct envelope_kind {
  std::string_view magic;
  std::uint32_t version; ///< The one written, and the newest read.
  std::string_view name; ///< For messages, as in "it is not <name>".
};

struct envelope {
  std::uint32_t version = 0;
  digest hash{};
  std::string_view payload;
};

std::string seal(const envelope_kind& kind, std::string_view payload);

/// The size of the whole envelope that a header claims.
std::uint32_t sealed_size(const void* header);

/// Opens the envelope that `bytes` starts with, and advances `bytes` past it. Returns why it is
/// damaged, foreign or too new, or else an empty string.
[[nodiscard]] std::string unseal(const envelope_kind& kind, std::string_view& bytes,
                                 envelope& opened);

} // namespace kiln::format
