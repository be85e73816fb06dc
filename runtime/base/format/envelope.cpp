// The self-checking frame around everything that Kiln stores: records, codelets and cache entries.
#include "base/format/envelope.hpp"

#include "base/format/serial.hpp"
#include "base/text.hpp"

namespace kiln::format {
namespace {

constexpr std::size_t magic_size = 8;

} // namespace

std::string seal(const envelope_kind& kind, std::string_view payload) {
  const auto size = static_cast<std::uint32_t>(envelope_header_size + payload.size());
  return concat(kind.magic, serialize(kind.version, size, hash_bytes(payload)), payload);
}

std::uint32_t sealed_size(const void* header) {
  std::uint32_t size = 0;
  std::memcpy(&size, static_cast<const char*>(header) + magic_size + sizeof size, sizeof size);
  return size;
}

std::string unseal(const envelope_kind& kind, std::string_view& bytes, envelope& opened) {
  if (!bytes.starts_with(kind.magic)) {
    return concat("it is not ", kind.name);
  }
  std::uint32_t size = 0;
  const std::string_view header = bytes.substr(magic_size, envelope_header_size - magic_size);
  if (!deserialize(header, opened.version, size, opened.hash)) {
    return "it is damaged: it ends within its header";
  }
  if (opened.version > kind.version) {
    return concat("it is too new: it has format version ", opened.version,
                  " and this Kiln reads up to ", kind.version, "; upgrade Kiln");
  }
  if (opened.version == 0 || size < envelope_header_size) {
    return "it is damaged: its header is invalid";
  }
  if (size > bytes.size()) {
    return concat("it is damaged: it is truncated to ", bytes.size(), " of ", size, " bytes");
  }
  opened.payload = bytes.substr(envelope_header_size, size - envelope_header_size);
  if (hash_bytes(opened.payload) != opened.hash) {
    return "it is damaged: its checksum does not match";
  }
  bytes.remove_prefix(size);
  return {};
}

} // namespace kiln::format
