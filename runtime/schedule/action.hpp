// What a command does, and what it needs for that. A plain value, apart from any graph.
#pragma once

#include "device/operation.hpp"
#include "schedule/shared_buffer.hpp"

#include <functional>

namespace kiln::runtime {

/// Runs on a background thread.
struct host_task {
  std::function<void()> run;
};

/// Does nothing, until its owner tells the scheduler that it is finished.
struct hold {};

/// Only an `operation` runs on its queue's stream.
using payload = std::variant<operation, host_task, hold>;

/// Bytes [begin, end) of a buffer that a command uses.
struct requirement {
  ref<shared_buffer> buffer;
  std::size_t begin = 0;
  std::size_t end = 0;
  runtime::device* device = nullptr; ///< Whose copy it uses. Null for the host's.
  bool needs_contents = true;
  bool writes = false;
  ref<counted> accessor;
};

struct action {
  runtime::payload payload;
  std::vector<requirement> requirements;
  std::vector<ref<counted>> retained;
  /// Run on the host after the payload, before the command is complete.
  std::vector<std::function<void()>> epilogues;

  /// Null unless the payload is one.
  prepared_launch* launch() {
    return std::get_if<prepared_launch>(std::get_if<operation>(&payload));
  }

  /// Keeps the capacity of the vectors.
  void clear() {
    payload.emplace<operation>();
    requirements.clear();
    retained.clear();
    epilogues.clear();
  }
};

} // namespace kiln::runtime
