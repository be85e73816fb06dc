// What a test sees of the pretend driver, and how it makes that fail.
//
// The driver checks contexts, handles and ranges. It runs a stream's work as late as it may, and
// keeps a GPU's memory where the host cannot touch it. It runs no kernel.
#pragma once

#include "cuda/driver_api.hpp"

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace fake_cuda {

using kiln::cuda::status;

inline constexpr std::size_t device_bytes = std::size_t{1} << 30;
inline constexpr std::size_t shared_bytes = std::size_t{227} << 10;

/// For each stream, how much of its work is sure to come before.
using clock = std::map<CUstream_st*, std::size_t>;

struct launch {
  std::string symbol;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  std::vector<std::string> parameters; ///< The bytes of each that the PTX declares.
  CUstream_st* stream;
  clock time;

  bool follows(const launch& earlier) const {
    const auto known = time.find(earlier.stream);
    return known != time.end() && known->second >= earlier.time.at(earlier.stream);
  }
};

/// Those since the last call.
std::vector<launch> take_launches();
/// Stands in for every kernel's code, when it runs.
void on_run(std::function<void(const launch&)> kernel);
/// Where the driver keeps the bytes of a GPU's address.
void* backing(const void* address);

int calls_of(const std::string& function);
void fail_next(const std::string& function, status code);

void* find(const char* symbol);
/// The driver's own function, for a test that acts as a library does.
template <typename... Arguments>
status call(const char* symbol, Arguments... arguments) {
  return reinterpret_cast<status (*)(Arguments...)>(find(symbol))(arguments...);
}

} // namespace fake_cuda
