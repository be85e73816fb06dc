// What kiln++ --dpcpp adds: DPC++'s macros, and Clang's counterparts of its flags.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::driver {

/// Whether a program that was started as `path` is to stand in for DPC++.
bool is_dpcpp_name(std::string_view path);

/// Intel's own drivers use -O2 unless they are given -O or -g, and its open clang++ does not.
bool optimizes_by_default(std::string_view path);

std::vector<std::string> dpcpp_macros();

struct translated_flag {
  std::vector<std::string> replacement;
  bool takes_next = false;
};

/// Nothing if `flag` means the same to Clang. `next` is the argument after it, or empty. Throws
/// std::runtime_error for a request that Kiln cannot meet.
std::optional<translated_flag> translate_dpcpp_flag(std::string_view flag, std::string_view next);

} // namespace kiln::driver
