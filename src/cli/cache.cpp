// kiln cache
#include "commands.hpp"

#include "base/cache/disk_cache.hpp"

#include <cstdio>

namespace kiln::cli {

int manage_cache(const arguments& words) {
  const std::string action = words.empty() ? "show" : words.front();
  const bool clears = action == "clear" || action == "--clear";
  if (words.size() > 1 || (!clears && action != "show")) {
    throw usage_error("kiln cache takes 'show' or 'clear'");
  }
  const auto& cache = kiln::cache::disk_cache::standard();
  if (clears) {
    cache.clear();
  }
  const auto [entries, bytes] = cache.measure();
  constexpr double megabyte = 1U << 20;
  std::printf("folder:  %s\nentries: %s\nsize:    %.2f MB of %.0f MB\n", cache.folder().c_str(),
              std::to_string(entries).c_str(), static_cast<double>(bytes) / megabyte,
              static_cast<double>(cache.max_bytes()) / megabyte);
  if (const std::string problem = cache.problem(); !problem.empty()) {
    std::printf("not in use: %s\n", problem.c_str());
  }
  if (clears && entries != 0) {
    throw std::runtime_error("some entries could not be removed");
  }
  return 0;
}

} // namespace kiln::cli
