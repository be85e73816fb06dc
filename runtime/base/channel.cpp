// Whole messages between two processes, over a stream socket.
#include "base/channel.hpp"

#include "base/format/serial.hpp"

#include <cerrno>
#include <span>
#include <sys/socket.h>

namespace kiln {
namespace {

bool receive_all(const descriptor& socket, std::span<char> room) {
  while (!room.empty()) {
    const ssize_t count = recv(socket.get(), room.data(), room.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) {
      return false;
    }
    room = room.subspan(std::max<ssize_t>(count, 0));
  }
  return true;
}

} // namespace

bool send_message(const descriptor& socket, std::string_view message) {
  const std::string framed = format::serialize(message);
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t count = send(socket.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) {
      return false;
    }
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

std::optional<std::string> receive_message(const descriptor& socket) {
  std::array<char, sizeof(std::uint32_t)> size{};
  if (!receive_all(socket, size)) {
    return std::nullopt;
  }
  std::string message(std::bit_cast<std::uint32_t>(size), '\0');
  return receive_all(socket, message) ? std::optional(std::move(message)) : std::nullopt;
}

} // namespace kiln
