// What a stream runs.
#include "device/operation.hpp"

#include "base/overloaded.hpp"

#include <kiln/abi/launch.hpp>

namespace kiln::runtime {

bool points_into(const operation& work, std::span<const std::byte> memory) {
  const auto is_inside = [&](const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(memory.data()) <
           memory.size();
  };
  const auto is_in_closure = [&](const prepared_launch& launch) {
    for (std::size_t at = 0; at + sizeof(void*) <= launch.closure.size(); at += sizeof(void*)) {
      const void* word = nullptr;
      std::memcpy(&word, launch.closure.data() + at, sizeof word);
      if (is_inside(word)) {
        return true;
      }
    }
    return false;
  };
  const overloaded is_in_step{
      is_in_closure,
      [&](const copy_operation& copy) {
        return is_inside(copy.source.start) || is_inside(copy.destination.start);
      },
      [&](const fill_operation& fill) { return is_inside(fill.destination.start); }};
  bool found = std::holds_alternative<native_operation>(work);
  for_each_step(work, [&](const auto& step) { found = found || is_in_step(step); });
  return found;
}

copy_operation clear_counters(const prepared_launch& launch) {
  static constexpr std::array<std::byte, sycl::detail::kernel_scratch::counter_bytes> zeros{};
  return {byte_box::contiguous(launch.scratch->data, zeros.size()),
          byte_box::contiguous(zeros.data(), zeros.size()), zeros.size(),
          launch.scratch->is_on_host(), true};
}

} // namespace kiln::runtime
