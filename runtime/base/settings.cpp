// The environment variables of settings.def, read once.
#include "base/settings.hpp"

#include <cstdlib>

namespace kiln {

const settings& settings::get() {
  // Never destroyed: queues may still run while static objects are torn down.
  static const settings* const values = [] {
    auto* read = new settings;
#define KILN_SETTING(member, variable, meaning)                                                    \
  if (const char* text = std::getenv(variable)) {                                                  \
    read->member = text;                                                                           \
  }
#include "base/settings.def"
#undef KILN_SETTING
    return read;
  }();
  return *values;
}

} // namespace kiln
