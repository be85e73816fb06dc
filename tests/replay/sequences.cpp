// Runs random sequences of kernels plainly, as a graph and as a fused graph, and compares the bits.
// usage: fused_sequences FIRST_SEED COUNT
#include "../support/in_threads.hpp"

#include <sycl/ext/kiln.hpp>

#include <cstdio>
#include <numeric>
#include <random>

namespace {

namespace kiln = sycl::ext::kiln;

constexpr std::size_t array_count = 3;
constexpr std::size_t longest_range = 4096;
/// An operand starts at most 4 ranges into its array, and reaches at most 4 further.
constexpr std::size_t reach = 4;
constexpr std::size_t room = 2 * reach * longest_range + 2;

struct operands {
  std::size_t n;
  float* to;
  const float* from;
  const int* order; ///< A permutation of the range.
  float factor;
  int shift;  ///< From 0 to 2.
  int stride; ///< From 1 to 3.
};

struct step_kind {
  const char* name;
  /// Whether `to` may be `from`. They never overlap in another way, so no step races with itself.
  bool works_in_place;
  void (*submit)(sycl::queue&, const operands&);
};

#define EACH(...)                                                                                  \
  [](sycl::queue& queue, const operands& given) {                                                  \
    queue.parallel_for(given.n, [o = given](sycl::id<1> id) {                                      \
      const std::size_t i = id;                                                                    \
      __VA_ARGS__;                                                                                 \
    });                                                                                            \
  }

std::size_t divisor_of(std::size_t n) { return std::gcd<std::size_t>(n, 40); }

// The first `element_wise_kinds` are drawn more often, so that long runs of them fuse.
constexpr std::size_t element_wise_kinds = 8;
const step_kind kinds[] = {
    {"scale", true, EACH(o.to[i] = o.factor * o.from[i])},
    {"add", true, EACH(o.to[i] += o.from[i])},
    {"axpy", true, EACH(o.to[i] = o.factor * o.from[i] + o.to[i])},
    {"negate", true, EACH(o.to[i] = -o.from[i])},
    {"set", true, EACH(o.to[i] = 0.3F)},
    {"sine", true, EACH(o.to[i] = sycl::sin(o.from[i]))},
    {"if_positive", true, EACH(if (o.from[i] > 0) o.to[i] = o.factor)},
    {"as_integer", true, EACH(reinterpret_cast<std::uint32_t*>(o.to)[i] ^= 0x155)},
    {"shifted", false, EACH(o.to[i] += o.from[i + o.shift])},
    {"neighbours", false, EACH(o.to[i] = o.from[i] - o.from[i + 1])},
    {"read_reversed", false, EACH(o.to[i] = o.from[o.n - 1 - i])},
    {"both_reversed", true, EACH(o.to[o.n - 1 - i] += o.from[o.n - 1 - i])},
    {"strided", true, EACH(const int at = int(i) * o.stride + o.shift; o.to[at] += o.from[at])},
    {"halved", false, EACH(o.to[i] = o.from[i / 2])},
    {"wrapped", false, EACH(o.to[i] = o.from[(i + o.shift) % o.n])},
    {"narrowed", false, EACH(o.to[i] = o.from[std::uint8_t(i)])},
    {"clamped", false, EACH(o.to[i] = o.from[sycl::max(int(i) - o.shift, 0)])},
    {"interior", true, EACH(if (i > 0 && int(i) + o.shift < int(o.n)) o.to[i] -= o.from[i])},
    {"first_few", false, EACH(if (i <= std::size_t(o.shift)) o.to[i] = o.from[o.n - 1 + i])},
    {"only_first", false, EACH(if (i == 0) o.to[o.shift] = o.from[o.stride - 1])},
    {"row", false, EACH(for (int j = 0; j <= o.shift; ++j) o.to[i] += o.from[i * o.stride + j])},
    {"first", false, EACH(o.to[i] *= sycl::cos(o.from[o.shift]))},
    {"either", false, EACH(o.to[i] = (i % 3 != 0 ? o.from : o.to)[i] / 2)},
    {"bytes", true, EACH(reinterpret_cast<std::uint8_t*>(o.to)[4 * i + o.shift % 2] += 3)},
    {"gather", false, EACH(o.to[i] = o.from[o.order[i]])},
    {"scatter", false, EACH(o.to[o.order[i]] = o.from[i])},
    {"atomic", false,
     EACH(sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
              reinterpret_cast<int*>(o.to)[o.order[i] / 4]) ^= o.from[i] > 0 ? 1 : 2)},
    {"groups", true,
     [](sycl::queue& queue, const operands& o) {
       queue.parallel_for(sycl::nd_range<1>(o.n, divisor_of(o.n)), [=](sycl::nd_item<1> item) {
         const auto i = item.get_group(0) * item.get_local_range(0) + item.get_local_id(0);
         o.to[i] = o.from[i] + static_cast<float>(item.get_local_id(0));
       });
     }},
    {"in_group", false,
     [](sycl::queue& queue, const operands& o) {
       queue.parallel_for(sycl::nd_range<1>(o.n, divisor_of(o.n)), [=](sycl::nd_item<1> item) {
         o.to[item.get_global_id(0)] += o.from[item.get_group(0) + item.get_local_id(0)];
       });
     }},
    {"grid", false,
     [](sycl::queue& queue, const operands& o) {
       const sycl::range<2> extent(o.n / divisor_of(o.n), divisor_of(o.n));
       const sycl::id<2> pitch = o.shift == 0 ? sycl::id<2>(1, extent[0]) : sycl::id<2>(extent[1], 1);
       queue.parallel_for(extent, [=](sycl::item<2> item) {
         o.to[item.get_linear_id()] += o.from[item[0] * pitch[0] + item[1] * pitch[1]];
       });
     }},
    {"sum", false,
     [](sycl::queue& queue, const operands& o) {
       queue.parallel_for(o.n, sycl::reduction(o.to, sycl::plus<>()), [=](sycl::id<1> i, auto& sum) {
         sum += o.from[i + o.shift / 2] / longest_range;
       });
     }},
    {"task", true,
     [](sycl::queue& queue, const operands& o) {
       queue.single_task([=] { o.to[0] += o.from[o.shift]; });
     }},
    {"copy", false, [](sycl::queue& queue, const operands& o) { queue.copy(o.from, o.to, o.n); }},
    {"fill", true, [](sycl::queue& queue, const operands& o) { queue.fill(o.to, o.factor, o.n); }}};

#undef EACH

struct step {
  const step_kind* kind;
  operands given;
};

class runner {
public:
  runner() {
    for (float*& array : arrays_) {
      array = sycl::malloc_device<float>(room, queue_);
    }
    std::mt19937 random(1);
    std::generate(start_.begin(), start_.end(),
                  [&] { return static_cast<float>(random() % 4001) / 1999 - 1; });
  }
  ~runner() {
    for (void* memory : arrays_) {
      sycl::free(memory, queue_);
    }
    sycl::free(order_, queue_);
  }

  bool agrees(std::uint64_t seed) {
    const std::vector<step> steps = draw(seed);
    const auto submit = [&] {
      for (const auto& [kind, given] : steps) {
        kind->submit(queue_, given);
      }
    };
    const kiln::graph apart = kiln::record(queue_, submit, kiln::graph_options().fuse(false));
    const kiln::graph fused = kiln::record(queue_, submit);
    kernels += apart.kernel_count();
    fused_kernels += fused.kernel_count();
    fused_sequences += fused.kernel_count() < apart.kernel_count() ? 1 : 0;
    const std::string expected = bytes_after(submit);
    const bool is_apart_right = bytes_after([&] { apart.launch(); }) == expected;
    if (is_apart_right && bytes_after([&] { fused.launch(); }) == expected) {
      return true;
    }
    std::printf("seed %llu: the %s graph gives other bits\n", static_cast<unsigned long long>(seed),
                is_apart_right ? "fused" : "unfused");
    for (const auto& [kind, o] : steps) {
      std::printf("  %s over %zu, to %s from %s, shift %d, stride %d\n", kind->name, o.n,
                  name_of(o.to).c_str(), name_of(o.from).c_str(), o.shift, o.stride);
    }
    return false;
  }

  static inline std::atomic<std::size_t> kernels = 0;
  static inline std::atomic<std::size_t> fused_kernels = 0;
  static inline std::atomic<std::size_t> fused_sequences = 0;

private:
  std::vector<step> draw(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto below = [&](std::size_t limit) { return random() % limit; };
    const auto one_of = [&](std::initializer_list<std::size_t> values) {
      return values.begin()[below(values.size())];
    };
    const std::size_t n = one_of({1, 7, 320, 1000, longest_range});
    std::vector<int> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    queue_.copy(order.data(), order_, n).wait();

    const auto place = [&] {
      float* array = arrays_[below(array_count)];
      return array + (below(4) != 0 ? 0 : one_of({1, n - 1, n, reach * n + 2}));
    };
    std::vector<step> steps;
    for (const std::size_t count = 2 + below(5); steps.size() < count;) {
      const step_kind& kind = kinds[below(below(3) == 0 ? element_wise_kinds : std::size(kinds))];
      const operands o{n,
                       place(),
                       place(),
                       order_,
                       static_cast<float>(below(9)) / 4 - 1,
                       static_cast<int>(below(3)),
                       static_cast<int>(1 + below(3))};
      const auto distance =
          reinterpret_cast<std::intptr_t>(o.to) - reinterpret_cast<std::intptr_t>(o.from);
      if (distance == 0 ? kind.works_in_place
                        : std::abs(distance) / sizeof(float) >= reach * n + 2) {
        steps.push_back({&kind, o});
      }
    }
    return steps;
  }

  std::string bytes_after(const std::function<void()>& run) {
    for (std::size_t index = 0; index < array_count; ++index) {
      queue_.copy(start_.data() + index * room, arrays_[index], room);
    }
    run();
    run();
    std::string bytes(start_.size() * sizeof(float), '\0');
    for (std::size_t index = 0; index < array_count; ++index) {
      queue_.memcpy(&bytes[index * room * sizeof(float)], arrays_[index], room * sizeof(float));
    }
    queue_.wait_and_throw();
    return bytes;
  }

  std::string name_of(const float* operand) const {
    const auto* const array = std::find_if(arrays_.begin(), arrays_.end(), [&](const float* start) {
      return std::less_equal()(start, operand) && std::less()(operand, start + room);
    });
    return static_cast<char>('a' + (array - arrays_.begin())) +
           (" + " + std::to_string(operand - *array));
  }

  sycl::queue queue_{sycl::property::queue::in_order()};
  std::array<float*, array_count> arrays_{};
  int* order_ = sycl::malloc_device<int>(longest_range, queue_);
  std::vector<float> start_ = std::vector<float>(array_count * room);
};

} // namespace

int main(int argc, char** argv) {
  const std::uint64_t count = argc == 3 ? std::strtoull(argv[2], nullptr, 10) : 0;
  if (count == 0) {
    std::fputs("usage: fused_sequences FIRST_SEED COUNT\n", stderr);
    return 2;
  }
  const std::uint64_t first = std::strtoull(argv[1], nullptr, 10);
  std::atomic<bool> all_agree = true;
  in_threads<runner>(count, [&](runner& sequences, std::size_t index) {
    if (all_agree && !sequences.agrees(first + index)) {
      all_agree = false;
    }
  });
  if (!all_agree) {
    return 1;
  }
  std::printf("%s sequences agree; %zu of them fused, and %zu kernels became %zu\n", argv[2],
              runner::fused_sequences.load(), runner::kernels.load(), runner::fused_kernels.load());
  // Most do, so this many without one means that fusion is broken.
  return count >= 20 && runner::fused_sequences == 0 ? 1 : 0;
}
