// Whole messages between two processes, over a stream socket.
#pragma once

#include "base/files.hpp"

namespace kiln {

/// False if the other side has gone. Raises no SIGPIPE.
bool send_message(const descriptor& socket, std::string_view message);

/// Nothing if the other side has gone.
std::optional<std::string> receive_message(const descriptor& socket);

} // namespace kiln
