// The environment variables of settings.def, read once.
#pragma once

#include <string>

namespace kiln {

/// Each member is its variable's text, or empty where it is unset.
struct settings {
#define KILN_SETTING(member, variable, meaning) std::string member;
#include "base/settings.def"
#undef KILN_SETTING

  static const settings& get();
};

} // namespace kiln
