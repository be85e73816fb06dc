// Reads and writes a kernel's file, and makes its input and the hashes of its output.
#include "kernel_file.hpp"

#include <bit>
#include <cstdio>
#include <fstream>
#include <random>
#include <stdexcept>

namespace differential {
namespace {

std::uint64_t hash_of(std::span<const unsigned> words) {
  std::uint64_t hash = 0;
  for (const unsigned word : words) {
    hash = (hash ^ word) * 0x100000001b3 + (hash >> 40);
  }
  return hash;
}

} // namespace

void write_kernel(const std::string& path, const kernel& made) {
  std::ofstream file(path);
  const auto& [n, m, a, b, c] = made.arguments;
  file << "// dimensions " << made.dimensions;
  for (const auto& [label, size] :
       {std::pair{" global", made.global_size}, {" local", made.local_size}}) {
    file << label << ' ' << size[0] << ' ' << size[1] << ' ' << size[2];
  }
  file << " n " << n << " m " << m << std::hex << " a " << std::bit_cast<std::uint32_t>(a) << " b "
       << std::bit_cast<std::uint32_t>(b) << " c " << std::bit_cast<std::uint64_t>(c) << '\n'
       << made.source;
  if (!file.flush()) {
    throw std::runtime_error("cannot write " + path);
  }
}

kernel read_kernel(const std::string& path) {
  std::ifstream file(path);
  kernel made{};
  std::string label;
  file >> label >> label >> made.dimensions;
  for (auto* size : {&made.global_size, &made.local_size}) {
    file >> label >> (*size)[0] >> (*size)[1] >> (*size)[2];
  }
  int n = 0;
  int m = 0;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  std::uint64_t c = 0;
  file >> label >> n >> label >> m >> std::hex >> label >> a >> label >> b >> label >> c;
  made.arguments = {n, m, std::bit_cast<float>(a), std::bit_cast<float>(b),
                    std::bit_cast<double>(c)};
  if (!std::getline(file, made.source, '\0')) {
    throw std::runtime_error(path + " is not a kernel's file");
  }
  return made;
}

std::vector<unsigned> make_input() {
  std::vector<unsigned> words(input_words);
  std::mt19937 random;
  for (std::size_t i = 0; i < input_words; ++i) {
    // Of two neighbours, one is even.
    words[i] = random() & ~(i & 1);
  }
  return words;
}

void print_result(const std::string& path, const std::string& variant,
                  std::span<const unsigned> output) {
  std::printf("%s %s %016lx %016lx\n", path.c_str(), variant.c_str(),
              hash_of(output.first(portable_words)), hash_of(output.subspan(portable_words)));
}

} // namespace differential
