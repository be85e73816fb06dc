// Times the JIT on kernels that hold one construct 30 times and 300 times, and prints the ratio.
// Each kernel's results are checked against the same steps on the host.
//
// usage: bench_large_kernels [CONSTRUCT]...
#include <sycl/ext/kiln.hpp>

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <random>
#include <span>

namespace {

constexpr unsigned few = 30;
constexpr unsigned many = 300;
constexpr unsigned items = 256;
constexpr unsigned group_size = 64;
constexpr unsigned elements = (many + 1) * items;

struct particle {
  float x, y, z;
  unsigned kind;

  bool operator==(const particle&) const = default;
};

/// What a work-item's steps read and change. It owns every `items`th element of what is written.
struct state {
  const unsigned* in;
  unsigned* out;
  particle* particles;
  unsigned length; ///< `items`, which the JIT does not know.
  unsigned id;
  unsigned sum;
  unsigned index = id;
  float real = 0;
  const unsigned* cursor = in + in[id];
  std::array<unsigned, 16> history{};

  unsigned input(unsigned k) const { return in[std::size_t{id} + k]; }
  unsigned& cell(unsigned k) const { return out[std::size_t{id} + k * items]; }
};

/// What one work-item does alone.
#define ALONE(title, ...)                                                                          \
  struct title {                                                                                   \
    static constexpr const char* name = #title;                                                    \
    static void step(state& s, [[maybe_unused]] unsigned k) { __VA_ARGS__; }                       \
  }

using counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;

ALONE(arithmetic, s.sum = s.sum * 3 + s.input(k));
ALONE(ring_index, s.index = (s.index + 1) % s.length; s.sum += s.in[s.index]);
ALONE(gathers, s.index = s.in[s.index + k]; s.sum += s.index);
ALONE(cursors, s.sum += *s.cursor; s.cursor += *s.cursor);
ALONE(stores, s.cell(k) = s.sum + k);
ALONE(updates, s.out[s.id + k * s.length] += s.input(k));
ALONE(structures, particle p = s.particles[s.id + k * items]; p.x += p.y; p.z -= p.x;
      p.kind += s.sum; s.particles[s.id + (k + 1) * items] = p);
ALONE(selects, s.sum = s.sum % 128 > s.in[k] ? s.sum - 1 : s.sum * 3);
ALONE(branches, if (s.input(k) > s.sum % 128) { s.cell(k) = ++s.sum; });
ALONE(uniform_branches, if (s.length > s.in[k] * 3) { s.cell(k) = s.sum += s.input(k); });
ALONE(loops, for (unsigned j = 0; j < s.in[k]; ++j) { s.sum += s.input(j); });
ALONE(divergent_loops, for (unsigned j = k; j < s.id + k; j += 64) { s.sum += s.in[j]; });
ALONE(divisions, s.index = s.index / (s.length + k) + s.id * k; s.sum += s.index);
ALONE(private_arrays, s.history[s.input(k) % 16] = s.sum; s.sum += s.history[s.sum % 16]);
ALONE(atomics, s.sum += counter(s.cell(k)).fetch_add(s.sum));
ALONE(assertions, assert(s.input(k) < items); s.sum += s.input(k));
ALONE(maths, s.real = sycl::sin(s.real) / 2 + sycl::exp(static_cast<float>(s.input(k)) / 128));

/// What a work-item gets for its `value` from the others, and the same from `all` their values.
#define TOGETHER(title, among_sub_group, in_kernel, ...)                                           \
  struct title {                                                                                   \
    static constexpr const char* name = #title;                                                    \
    static constexpr bool is_among_sub_group = among_sub_group;                                    \
    static unsigned exchange(sycl::nd_item<1> item, [[maybe_unused]] unsigned* tile,               \
                             unsigned value, [[maybe_unused]] unsigned k) {                        \
      return in_kernel;                                                                            \
    }                                                                                              \
    static unsigned expected(std::span<const unsigned> all, [[maybe_unused]] unsigned own,         \
                             [[maybe_unused]] unsigned k) {                                        \
      return __VA_ARGS__;                                                                          \
    }                                                                                              \
  }

unsigned total(std::span<const unsigned> values) {
  return std::accumulate(values.begin(), values.end(), 0U);
}

unsigned rotate(sycl::nd_item<1> item, unsigned* tile, unsigned value, unsigned distance) {
  tile[item.get_local_id(0)] = value;
  sycl::group_barrier(item.get_group());
  value = tile[(item.get_local_id(0) + distance) % group_size];
  sycl::group_barrier(item.get_group());
  return value;
}

/// True for some groups and not for others.
bool takes_part(std::size_t group, unsigned k) { return (group + k) * k % 7 < 4; }

TOGETHER(shuffles, true, sycl::permute_group_by_xor(item.get_sub_group(), value, k % 4),
         all[own % all.size() ^ k % 4]);
TOGETHER(sub_group_sums, true, sycl::reduce_over_group(item.get_sub_group(), value, sycl::plus<>()),
         total(all));
TOGETHER(group_sums, false, sycl::reduce_over_group(item.get_group(), value, sycl::plus<>()),
         total(all));
TOGETHER(group_scans, false,
         sycl::inclusive_scan_over_group(item.get_group(), value, sycl::plus<>()),
         total(all.first(own % group_size + 1)));
TOGETHER(barriers, false, rotate(item, tile, value, k), all[(own + k) % group_size]);
TOGETHER(optional_barriers, false,
         takes_part(item.get_group(0), k) ? rotate(item, tile, value, k) : 1,
         takes_part(own / group_size, k) ? all[(own + k) % group_size] : 1);

template <typename Construct>
concept runs_alone = requires { &Construct::step; };

template <typename Construct>
void step(state& s, sycl::nd_item<1> item, unsigned* tile, unsigned k) {
  if constexpr (runs_alone<Construct>) {
    Construct::step(s, k);
  } else {
    s.sum += Construct::exchange(item, tile, s.sum + k, k) / 2;
  }
}

template <typename Construct, unsigned... K>
void repeat(state& s, sycl::nd_item<1> item, unsigned* tile,
            std::integer_sequence<unsigned, K...>) {
  // Clang nests a fold expression no deeper than 256.
  [[maybe_unused]] const int done[] = {(step<Construct>(s, item, tile, K), 0)...};
}

template <typename Construct>
void step_on_host(std::span<state> states, unsigned sub_group_size, unsigned k) {
  if constexpr (runs_alone<Construct>) {
    std::ranges::for_each(states, [k](state& s) { Construct::step(s, k); });
  } else {
    const unsigned size = Construct::is_among_sub_group ? sub_group_size : group_size;
    std::vector<unsigned> values(items);
    std::ranges::transform(states, values.begin(), [k](const state& s) { return s.sum + k; });
    for (state& s : states) {
      s.sum +=
          Construct::expected(std::span(values).subspan(s.id / size * size, size), s.id, k) / 2;
    }
  }
}

struct memory {
  std::array<unsigned, elements> in;
  std::array<unsigned, elements> out{};
  std::array<particle, elements> particles;
  std::array<unsigned, items> sums{};
  std::array<float, items> reals{};
  unsigned sub_group_size = 0;

  memory() {
    std::ranges::generate(in, [i = 0U]() mutable { return ++i * 37 % 101; });
    particles.fill({1, 2, 3, 4});
  }
};

template <typename Construct>
bool is_right(const memory& result, unsigned salt, unsigned copies) {
  const auto wanted = std::make_unique<memory>();
  std::vector<state> states;
  states.reserve(items);
  for (unsigned id = 0; id < items; ++id) {
    states.push_back({wanted->in.data(), wanted->out.data(), wanted->particles.data(), items, id,
                      salt + wanted->in[id]});
  }
  for (unsigned k = 0; k < copies; ++k) {
    step_on_host<Construct>(states, result.sub_group_size, k);
  }
  return result.out == wanted->out && result.particles == wanted->particles &&
         std::ranges::all_of(states, [&](const state& s) {
           return result.sums[s.id] == s.sum && std::abs(result.reals[s.id] - s.real) < 1e-4F;
         });
}

/// The processor time of a first launch, of which the kernel's own run is a negligible part.
template <typename Construct, unsigned Copies>
double jit_seconds(sycl::queue& queue) {
  auto* const data = new (sycl::malloc_shared<memory>(1, queue)) memory;
  // A new constant keeps every cache from having seen the kernel.
  const unsigned salt = std::random_device()();
  const sycl::ext::kiln::specialized<unsigned> start(salt);

  const std::clock_t before = std::clock();
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<unsigned> tile(group_size, group);
    group.parallel_for(sycl::nd_range<1>(items, group_size), [=](sycl::nd_item<1> item) {
      const unsigned id = item.get_global_id(0);
      const unsigned length = item.get_global_range(0);
      state s{data->in.data(),     data->out.data(), data->particles.data(), length, id,
              start + data->in[id]};
      repeat<Construct>(s, item, &tile[0], std::make_integer_sequence<unsigned, Copies>());
      data->sums[id] = s.sum;
      data->reals[id] = s.real;
      if (id == 0) {
        data->sub_group_size = item.get_sub_group().get_max_local_range()[0];
      }
    });
  });
  queue.wait_and_throw();
  const std::clock_t after = std::clock();

  if (!is_right<Construct>(*data, salt, Copies)) {
    std::fprintf(stderr, "%u copies of %s give a wrong result\n", Copies, Construct::name);
    std::exit(1);
  }
  sycl::free(data, queue);
  return static_cast<double>(after - before) / CLOCKS_PER_SEC;
}

template <typename Construct>
void measure(sycl::queue& queue, const std::vector<std::string>& wanted) {
  if (!wanted.empty() && std::ranges::count(wanted, Construct::name) == 0) {
    return;
  }
  const double small = jit_seconds<Construct, few>(queue);
  const double large = jit_seconds<Construct, many>(queue);
  std::printf("%s\tfew\t%.6g\n%s\tmany\t%.6g\n", Construct::name, small, Construct::name, large);
  std::fprintf(stderr, "%s: %.1f times as long\n", Construct::name, large / small);
}

template <typename... Construct>
void measure_each(const std::vector<std::string>& wanted) {
  sycl::queue queue;
  jit_seconds<arithmetic, 1>(queue); // Loads LLVM.
  (measure<Construct>(queue, wanted), ...);
}

} // namespace

int main(int argc, char** argv) {
  measure_each<arithmetic, ring_index, gathers, cursors, stores, updates, structures, selects,
               branches, uniform_branches, loops, divergent_loops, divisions, private_arrays,
               atomics, assertions, maths, shuffles, sub_group_sums, group_sums, group_scans,
               barriers, optional_barriers>({argv + 1, argv + argc});
}
