// A record of generic IR that the runtime owns.
#include "program/unit.hpp"

#include "base/error.hpp"

namespace kiln::program {

unit::unit(std::string record_bytes, const function_scope& functions, unit_origin place,
           const void* const* constant_ids)
    : scope(functions), origin(place), bytes_(std::move(record_bytes)) {
  std::string_view rest = bytes_;
  if (const std::string why = format::read_record(rest, record_); !why.empty()) {
    fail(errc::build, "the device code in this program cannot be used: ", why);
  }
  for (const std::uint32_t size : record_.constant_sizes) {
    const void* id = constant_ids != nullptr ? *constant_ids++ : nullptr;
    constants_.push_back({id, id != nullptr ? std::string(static_cast<const char*>(id), size)
                                            : std::string(size, '\0')});
  }
}

} // namespace kiln::program
