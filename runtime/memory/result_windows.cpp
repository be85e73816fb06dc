// Keeps a few of the host's pages pinned, for the reductions that return to them.
#include "memory/result_windows.hpp"

#include "memory/mirror.hpp"

#include <algorithm>
#include <ranges>
#include <sys/mman.h>
#include <utility>

namespace kiln::runtime {
namespace {

/// Each is a mapping, and a pinned page. A solver has a handful of totals.
constexpr std::size_t most_windows = 256;

bool has_ended(const std::weak_ptr<void>& launch) { return launch.expired(); }

} // namespace

void result_windows::unmapper::operator()(std::byte* page) const {
  munmap(page, mirror_set::page_bytes());
}

auto result_windows::within(const std::byte* first, const std::byte* end) {
  return std::ranges::subrange(windows_.lower_bound(first), windows_.lower_bound(end));
}

std::byte* result_windows::open(const std::byte* start, std::size_t bytes, int file,
                                std::size_t file_offset, std::weak_ptr<void> pending) {
  const std::size_t page = mirror_set::page_bytes();
  const std::size_t offset = file_offset % page;
  const auto found = windows_.find(start - offset);
  if (found == windows_.end()) {
    // Pinning costs more than one move, so it waits for a second reduction.
    if (windows_.size() < most_windows) {
      windows_.emplace(start - offset, window{});
    }
    return nullptr;
  }
  window& known = found->second;
  if (known.is_shunned || offset + bytes > page) {
    return nullptr;
  }
  if (!known.mapping) {
    void* mapped = mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file,
                        static_cast<off_t>(file_offset - offset));
    if (mapped == MAP_FAILED) {
      return nullptr;
    }
    known.mapping.reset(static_cast<std::byte*>(mapped));
    known.exposed = expose_(known.mapping.get(), page);
  }
  if (!known.exposed) {
    return nullptr;
  }
  std::erase_if(known.writers, has_ended);
  known.writers.push_back(std::move(pending));
  return known.exposed->data + offset;
}

bool result_windows::close(const std::byte* first, const std::byte* end) {
  bool is_written = false;
  for (auto& [page, each] : within(first, end)) {
    if (!std::ranges::all_of(std::exchange(each.writers, {}), has_ended)) {
      is_written = each.is_shunned = true;
    }
  }
  return is_written;
}

void result_windows::forgive(const std::byte* first, const std::byte* end) {
  for (auto& [page, each] : within(first, end)) {
    each.is_shunned = false;
  }
}

void result_windows::remove(const std::byte* first, const std::byte* end) {
  const auto removed = within(first, end);
  windows_.erase(removed.begin(), removed.end());
}

} // namespace kiln::runtime
