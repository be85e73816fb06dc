// Formats and prints what a kernel wrote to a sycl::stream.
#include "launch/output.hpp"

#include <sycl/work/stream_log.hpp>

#include <algorithm>
#include <bit>
#include <iomanip>
#include <span>
#include <sstream>
#include <string>
#include <vector>

namespace sycl::detail {
namespace {

stream_entry entry_of(const stream_record& record) { return static_cast<stream_entry>(record.tag); }
std::uint64_t owner_of(const stream_record& record) {
  return record.tag >> stream_record::entry_bits;
}

std::string characters_of(const stream_record& record) {
  std::string text;
  for (std::uint64_t rest = record.payload; rest != 0; rest >>= 8) {
    text += static_cast<char>(rest);
  }
  return text;
}

/// Formats as std::ostream does, except that most settings last for one statement.
class formatter {
public:
  formatter() { out_.imbue(std::locale::classic()); }

  /// `records` holds one work-item's after another's.
  std::string format(std::span<const stream_record> records) {
    for (std::size_t i = 0; i < records.size(); ++i) {
      const std::uint64_t owner = owner_of(records[i]);
      if (i == 0 || owner != owner_of(records[i - 1])) {
        out_ << std::noshowbase << std::noshowpos;
        end_statement();
      }
      if (entry_of(records[i]) != stream_entry::text) {
        add(entry_of(records[i]), records[i]);
        continue;
      }
      std::string text = characters_of(records[i]);
      while (i + 1 < records.size() && entry_of(records[i + 1]) == stream_entry::more_text) {
        text += characters_of(records[++i]);
      }
      out_ << text;
    }
    return out_.str();
  }

private:
  static constexpr int default_precision = 6;

  void add(stream_entry entry, const stream_record& record) {
    const std::uint64_t payload = record.payload;
    switch (entry) {
    case stream_entry::text:
    case stream_entry::more_text:
    case stream_entry::punctuation:
      out_ << std::setw(0) << characters_of(record);
      break;
    case stream_entry::character:
      out_ << static_cast<char>(payload);
      break;
    case stream_entry::boolean:
      return number(payload != 0);
    case stream_entry::signed_16:
      return number(static_cast<std::int16_t>(payload));
    case stream_entry::signed_32:
      return number(static_cast<std::int32_t>(payload));
    case stream_entry::signed_64:
      return number(static_cast<std::int64_t>(payload));
    case stream_entry::unsigned_64:
      return number(payload);
    case stream_entry::float_32:
      return number(std::bit_cast<float>(static_cast<std::uint32_t>(payload)));
    case stream_entry::float_64:
      return number(std::bit_cast<double>(payload));
    case stream_entry::pointer:
      return number(reinterpret_cast<const void*>(payload));
    case stream_entry::manipulator:
      return apply(static_cast<stream_manipulator>(payload));
    case stream_entry::precision:
      out_.precision(static_cast<int>(payload));
      break;
    case stream_entry::width:
      width_ = static_cast<int>(payload);
      out_.width(width_);
      break;
    case stream_entry::end_of_statement:
      return end_statement();
    }
  }

  /// A width holds for every number of the statement, but for text only if that comes next.
  template <typename T>
  void number(T value) {
    out_ << std::setw(width_) << value;
  }

  void apply(stream_manipulator manipulator) {
    switch (manipulator) {
#define KILN_AS_STANDARD(name)                                                                     \
  case stream_manipulator::name:                                                                   \
    out_ << std::name;                                                                             \
    break;
      KILN_AS_STANDARD(flush)
      KILN_AS_STANDARD(dec)
      KILN_AS_STANDARD(hex)
      KILN_AS_STANDARD(oct)
      KILN_AS_STANDARD(noshowbase)
      KILN_AS_STANDARD(showbase)
      KILN_AS_STANDARD(noshowpos)
      KILN_AS_STANDARD(showpos)
      KILN_AS_STANDARD(fixed)
      KILN_AS_STANDARD(scientific)
      KILN_AS_STANDARD(hexfloat)
      KILN_AS_STANDARD(defaultfloat)
#undef KILN_AS_STANDARD
    case stream_manipulator::endl:
      out_.put('\n');
      break;
    }
  }

  void end_statement() {
    width_ = 0;
    out_ << std::dec << std::defaultfloat << std::setprecision(default_precision) << std::setw(0);
  }

  std::ostringstream out_;
  int width_ = 0;
};

/// Prints the work-items in the order of their ids, so that output is the same in every run.
void print_log(const void* data, std::size_t bytes) {
  const auto* const header = static_cast<const stream_record*>(data);
  const std::uint64_t capacity = bytes / sizeof(stream_record) - 1;
  std::vector<stream_record> records(header + 1, header + 1 + std::min(header->tag, capacity));
  std::ranges::stable_sort(records, {}, owner_of);
  kiln::runtime::print(
      formatter().format(records),
      header->tag > capacity
          ? "a sycl::stream overflowed and lost output; raise its total buffer size"
          : "");
}

} // namespace

stream_log open_stream_log(handler& cgh, std::size_t characters) {
  // A record gives at least one character, unless it is a manipulator's: those get the rest.
  constexpr std::size_t records_per_character = 4;
  constexpr std::size_t spare_records = 1024;
  constexpr std::size_t most_records = std::size_t{1} << 24;
  const std::size_t capacity = std::min(
      std::min(characters, most_records) * records_per_character + spare_records, most_records);
  void* const data = reserve_output(cgh, (1 + capacity) * sizeof(stream_record), print_log);
  return {static_cast<stream_record*>(data), capacity};
}

} // namespace sycl::detail
