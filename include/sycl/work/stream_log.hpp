// The records in which a kernel leaves what it streams, for the host to format.
#pragma once

#include <kiln/abi/launch.hpp>

#include <cstddef>
#include <cstdint>

namespace sycl {

enum class stream_manipulator {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat
};

namespace detail {

enum class stream_entry : std::uint8_t {
  text,      ///< Up to 8 characters, the first in the lowest byte, and then zeros.
  more_text, ///< The same, continuing a string.
  character,
  boolean,
  signed_16,
  signed_32,
  signed_64,
  unsigned_64,
  float_32,
  float_64,
  pointer,
  punctuation, ///< Text between the components of a value, which is never padded.
  manipulator,
  precision,
  width,
  end_of_statement
};

/// One work-item's records lie in the order that it wrote them, among those of the others.
struct stream_record {
  static constexpr int entry_bits = 8;

  std::uint64_t tag; ///< The work-item's linear id, above a `stream_entry`.
  std::uint64_t payload;
};

/// A log's first record is its header: `tag` counts the records, with those that did not fit.
struct stream_log {
  stream_record* records;
  std::uint64_t capacity;
};

/// Makes a log that is printed when the command group's kernel has run.
KILN_API stream_log open_stream_log(handler& cgh, std::size_t characters);

} // namespace detail
} // namespace sycl
