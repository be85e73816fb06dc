// Opens one team after another to helpers that spin between them.
#include "host/crew.hpp"

#include "base/float_environment.hpp"
#include "base/lifecycle/processors.hpp"
#include "base/stopwatch.hpp"

#include <sycl/detail/race_detector.hpp>

#include <immintrin.h>
#include <thread>
#include <utility>

namespace kiln::host {
namespace {

/// Nanoseconds. Beside a longer wait, calling a helper again costs little.
constexpr std::uint64_t longest_spin = 100'000;

/// False if `is_over` is still false after `longest_spin`.
bool spin_until(const auto& is_over) {
  constexpr int spins_for_each_look = 64;
  for (std::uint64_t deadline = 0;;) {
    for (int spin = 0; spin < spins_for_each_look; ++spin) {
      if (is_over()) {
        return true;
      }
      _mm_pause();
    }
    const std::uint64_t now = monotonic_nanoseconds();
    deadline = deadline == 0 ? now + longest_spin : deadline;
    if (now > deadline) {
      return false;
    }
  }
}

} // namespace

crew::crew(const std::atomic<unsigned>& outside)
    : outside_(outside), is_manned_(processor_count()) {}

crew::~crew() {
  is_dismissed_.store(true, std::memory_order_relaxed);
  helpers_.wait();
  KILN_NOTE_ORDER(acquire, this);
}

void crew::run(team& working, unsigned threads, piece_rule pieces) {
  team_ = &working;
  pieces_ = pieces;
  const std::uint32_t number = call_.load(std::memory_order_relaxed).number + 1;
  const call open{number, static_cast<std::uint16_t>(threads), 0};
  call_ = open;
  for (unsigned share = 1; share < threads; ++share) {
    if (!is_manned_[share] && !is_manned_[share].exchange(true)) {
      KILN_NOTE_ORDER(release, this);
      helpers_.run([this, share] { help(share); });
    }
  }
  take_part(0);

  const auto closes = [&] {
    call empty = open;
    return call_.load(std::memory_order_relaxed).joined == 0 &&
           call_.compare_exchange_strong(empty, {number, 0, 0}, std::memory_order_acquire);
  };
  while (!spin_until(closes)) {
    std::this_thread::yield();
  }
  if (error_) {
    has_failed_.clear();
    std::rethrow_exception(std::exchange(error_, nullptr));
  }
}

void crew::take_part(unsigned share) {
  try {
    team_->take_part(share, pieces_);
  } catch (...) {
    if (!has_failed_.test_and_set()) {
      error_ = std::current_exception();
    }
  }
}

void crew::answer_calls(unsigned share, std::uint32_t& done) {
  call seen{};
  const auto has_news = [&] {
    seen = call_.load(std::memory_order_relaxed);
    return seen.is_for(share, done) || is_dismissed_.load(std::memory_order_relaxed) ||
           outside_.load(std::memory_order_relaxed) != 0;
  };
  const auto changes = [&](int by, std::memory_order order) {
    return call_.compare_exchange_weak(
        seen, {seen.number, seen.threads, static_cast<std::uint16_t>(seen.joined + by)}, order,
        std::memory_order_relaxed);
  };
  while (spin_until(has_news) && seen.is_for(share, done)) {
    if (changes(1, std::memory_order_acquire)) {
      done = seen.number;
      take_part(share);
      while (!changes(-1, std::memory_order_release)) {
      }
    }
  }
}

void crew::help(unsigned share) {
  KILN_NOTE_ORDER(acquire, this);
  // TBB's workers are the program's too, and may have any modes.
  const default_float_environment modes;
  std::uint32_t done = 0;
  do {
    answer_calls(share, done);
    is_manned_[share] = false;
    // The leader may have just counted on this helper.
  } while (call_.load().is_for(share, done) && !is_manned_[share].exchange(true));
  KILN_NOTE_ORDER(release, this);
}

} // namespace kiln::host
