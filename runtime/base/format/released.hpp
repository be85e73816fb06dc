// Readers of the formats that earlier releases wrote. Nothing writes them now.
#pragma once

#include "base/format/record.hpp"

namespace kiln::format::released {

/// Whether `payload` is exactly the fields of a record of version 1.
[[nodiscard]] bool read_record_1(std::string_view payload, record& unit);

} // namespace kiln::format::released
