// Runs generated kernels on the default device, and prints a hash of each one's output.
//
// usage: differential FIRST_SEED COUNT, or differential SEED to print a kernel
#include "kernel_generator.hpp"

#include <sycl/ext/kiln.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <random>
#include <vector>

SYCL_EXTERNAL void generated(const unsigned* in, unsigned* out, unsigned* shared, int n, int m);

namespace {

namespace kiln = sycl::ext::kiln;
using namespace differential;

template <int Dimensions>
sycl::range<Dimensions> to_range(const std::array<std::size_t, 3>& by_axis) {
  if constexpr (Dimensions == 1) {
    return {by_axis[0]};
  } else if constexpr (Dimensions == 2) {
    return {by_axis[1], by_axis[0]};
  } else {
    return {by_axis[2], by_axis[1], by_axis[0]};
  }
}

template <int Dimensions>
void launch(sycl::queue& queue, const kernel& made, const unsigned* in, unsigned* out) {
  const auto code = kiln::codelet::from_source(made.source);
  const auto global = to_range<Dimensions>(made.global_size);
  const int n = made.n;
  const int m = made.m;
  queue.submit([&](sycl::handler& group) {
    if (made.local_size[0] == 0) {
      const auto body = [=](sycl::item<Dimensions>) { generated(in, out, nullptr, n, m); };
      group.parallel_for(global, kiln::link(body, code));
      return;
    }
    const sycl::local_accessor<unsigned> shared(local_words, group);
    const auto body = [=](sycl::nd_item<Dimensions>) { generated(in, out, &shared[0], n, m); };
    group.parallel_for(sycl::nd_range<Dimensions>(global, to_range<Dimensions>(made.local_size)),
                       kiln::link(body, code));
  });
}

void run(std::uint64_t first, std::uint64_t count) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  auto* in = sycl::malloc_device<unsigned>(input_words, queue);
  auto* out = sycl::malloc_device<unsigned>(output_words, queue);
  std::vector<unsigned> words(output_words);
  std::mt19937 random;
  for (std::size_t i = 0; i < input_words; ++i) {
    // Of two neighbours, one is even.
    words[i] = random() & ~(i & 1);
  }
  queue.copy(words.data(), in, input_words).wait();

  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const kernel made = generate(seed);
    std::printf("%lu %s ", seed, made.uses_sub_groups ? "sub-groups" : "portable");
    std::fflush(stdout);
    queue.memset(out, 0, output_words * sizeof(unsigned));
    constexpr std::array launches{launch<1>, launch<2>, launch<3>};
    launches[made.dimensions - 1](queue, made, in, out);
    queue.copy(out, words.data(), output_words).wait_and_throw();
    std::uint64_t hash = 0;
    for (const unsigned word : words) {
      hash = (hash ^ word) * 0x100000001b3 + (hash >> 40);
    }
    std::printf("%016lx\n", hash);
  }
  sycl::free(in, queue);
  sycl::free(out, queue);
}

} // namespace

int main(int argc, char** argv) {
  if (argc == 3) {
    run(std::stoull(argv[1]), std::stoull(argv[2]));
  } else if (argc == 2) {
    const kernel made = generate(std::stoull(argv[1]));
    const auto& [global, local] = std::pair{made.global_size, made.local_size};
    std::printf("// global %zu %zu %zu, local %zu %zu %zu, n %d, m %d%s", global[0], global[1],
                global[2], local[0], local[1], local[2], made.n, made.m, made.source.c_str());
  } else {
    std::fputs("usage: differential FIRST_SEED COUNT, or differential SEED\n", stderr);
    return 2;
  }
}
