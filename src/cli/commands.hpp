// The subcommands of `kiln`. Each returns the exit status, or throws with a message for the user.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace kiln::cli {

using arguments = std::vector<std::string>;

/// The usage follows its message.
struct usage_error : std::runtime_error {
  using runtime_error::runtime_error;
};

int list_devices(const arguments& words);
int manage_cache(const arguments& words);
int inspect(const arguments& words);
int doctor(const arguments& words);
int bundle(const arguments& words);
int emit_codelet(const arguments& words);
int write_prelude(const arguments& words);

inline void expect_no_arguments(const arguments& words) {
  if (!words.empty()) {
    throw usage_error("unexpected argument '" + words.front() + "'");
  }
}

} // namespace kiln::cli
