// Watches a kernel's scalar arguments, and decides when a variant with them folded is worth making.
#include "program/observer.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::program {

bool argument_values::match(const std::byte* closure) const {
  return std::ranges::all_of(values, [&](const known_bytes& value) {
    return std::memcmp(closure + value.offset, value.bytes.data(), value.bytes.size()) == 0;
  });
}

observer::observer(const format::record& kernel, const std::vector<parameter>& parameters,
                   bool is_on_gpu)
    : enough_launches_(is_on_gpu ? hot_gpu_launches : UINT32_MAX) {
  for (const parameter& candidate : parameters) {
    const auto holds_it = [&](const format::capture& capture) {
      return (capture.role == format::capture_role::pointer ||
              capture.role == format::capture_role::accessor) &&
             capture.offset <= candidate.offset && candidate.offset < capture.offset + capture.size;
    };
    if (candidate.source == parameter_source::closure && candidate.offset < kernel.closure_size &&
        std::ranges::none_of(kernel.captures, holds_it) && arguments_.size() < 64) {
      steady_ |= std::uint64_t{1} << arguments_.size();
      arguments_.push_back({candidate.offset, candidate.size});
    }
  }
}

std::uint64_t observer::note_values(const std::byte* closure) {
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    argument& watched = arguments_[index];
    std::uint64_t value = 0;
    std::memcpy(&value, closure + watched.offset, watched.size);
    if (!has_values_) {
      watched.first_value = value;
    } else if (value != watched.first_value) {
      steady_ &= ~(std::uint64_t{1} << index);
    }
  }
  has_values_ = true;
  return steady_;
}

std::optional<argument_values> observer::note_launch(const std::byte* closure, std::uint64_t now) {
  const bool is_first = !has_values_;
  const std::uint64_t steady_before = steady_;
  if (note_values(closure) != steady_before || is_first) {
    launches_ = 0;
    since_ = now;
  }
  ++launches_;
  const bool is_hot = launches_ >= enough_launches_ ||
                      (launches_ >= hot_launches && now - since_ >= hot_nanoseconds);
  if (!is_hot || !is_watching() || steady_ == last_proposal_) {
    return std::nullopt;
  }
  last_proposal_ = steady_;
  ++proposed_;
  enough_launches_ *= hot_gpu_launches;
  return select(steady_, closure);
}

argument_values observer::select(std::uint64_t mask, const std::byte* closure) const {
  argument_values selected{mask};
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    const argument& watched = arguments_[index];
    if ((mask >> index & 1) != 0) {
      selected.values.push_back(
          {watched.offset,
           {reinterpret_cast<const char*>(closure) + watched.offset, watched.size}});
    }
  }
  return selected;
}

} // namespace kiln::program
