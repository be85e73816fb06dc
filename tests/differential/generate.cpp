// Writes random kernels: control flow, index arithmetic, structures, vectors, corner values of
// floating point, barriers and atomics.
//
// usage: differential-generate FOLDER FIRST_SEED COUNT, which writes FOLDER/SEED.kernel
#include "kernel_file.hpp"
#include "patterns.hpp"

#include <cstdio>
#include <initializer_list>
#include <limits>
#include <random>

namespace differential {
namespace {

class writer {
public:
  explicit writer(std::uint64_t seed) : random_(seed) {}

  kernel run() {
    choose_launch();
    made_.arguments = {1 + below(chance(2) ? 9 : 200), 1 + below(70), corner<float>(),
                       corner<float>(), corner<double>()};
    made_.source = patterns::prelude;
    made_.source += expand(patterns::signatures, {});
    made_.source += patterns::prologue;
    if (has_groups_) {
      made_.source += patterns::group_prologue;
    }
    may_wait_ = has_groups_ && !chance(5);
    uses_sub_groups_ = may_wait_ && chance(4);
    budget_ = 2 + below(16);
    while (budget_ > 0) {
      made_.source += statement({});
    }
    made_.source += patterns::epilogue;
    return made_;
  }

private:
  struct context {
    bool is_together = true; ///< The whole group is here.
    bool may_wait = true;    ///< No item leaves the enclosing loops before the others.
    int depth = 0;
    std::string exit_label; ///< Set in a loop that items may leave one by one.
    std::vector<std::string> counters;
    std::vector<std::string> uniform_counters;
  };

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  bool chance(int one_in) { return below(one_in) == 0; }

  template <typename T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }

  template <typename T>
  T corner() {
    using limits = std::numeric_limits<T>;
    const T magnitude = pick<T>({0, 0, 1, 1, 2, 0.5, static_cast<T>(3.3), limits::infinity(),
                                 limits::quiet_NaN(), limits::denorm_min(), limits::max()});
    return chance(2) ? magnitude : -magnitude;
  }

  void choose_launch() {
    constexpr std::size_t deepest_group = 64; // NVIDIA's limit.
    has_groups_ = chance(2);
    made_.dimensions = pick({1, 1, 2, 2, 3});
    do {
      made_.global_size = {1, 1, 1};
      made_.local_size.fill(has_groups_ ? 1 : 0);
      for (int axis = 0; axis < made_.dimensions; ++axis) {
        if (has_groups_) {
          made_.local_size[axis] = pick({1, 2, 3, 4, 4, 7, 8, 8, 12, 16, 16, 32, 37, 64, 128});
          made_.global_size[axis] = made_.local_size[axis] * (1 + below(3));
        } else {
          made_.global_size[axis] = 1 + below(pick({5, 40, 150, axis == 0 ? 700 : 20}));
        }
      }
    } while (made_.global_size[0] * made_.global_size[1] * made_.global_size[2] > most_items ||
             made_.local_size[2] > deepest_group);
  }

  /// Picks a pattern, and fills in each `$` with what the letter after it names.
  template <std::size_t Count>
  std::string expand(const std::string_view (&choices)[Count], const context& at) {
    const std::string_view pattern = choices[below(Count)];
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      text += pattern[i] == '$' ? part(pattern[++i], at) : std::string(1, pattern[i]);
    }
    return text;
  }

  std::string part(char kind, const context& at) {
    switch (kind) {
    case 'k':
      return std::to_string(below(9));
    case 'p':
      return std::to_string(pick({1, 2, 3, 4, 8, 16, 31, 32, 33, 63, 64, 127, 255, 256}));
    case 'v':
      return "v" + std::to_string(below(4));
    case 't':
      return index_type_;
    case 'i':
      return has_groups_ ? expand({"x", "id", "id", "lx", "lid", "y"}, at)
                         : expand({"x", "x", "id", "id", "y"}, at);
    case 'u':
      return small_uniform(at);
    case 'a':
      index_type_ = pick({"int", "u32", "long", "u64"});
      return "(" + index(at) + ")";
    case 'c':
      return "(" + nested(patterns::conditions, patterns::simple_conditions, at) + ")";
    case 'f':
      return "(float)(" + nested(patterns::floats, patterns::simple_floats, at) + ")";
    case 'g':
      return "(" + expand(patterns::known_floats, at) + ")";
    case 'h':
      // Never a literal in just one variant: LLVM's arithmetic keeps a NaN that NVIDIA's replaces.
      return expand({"corner($v + zero)", "corner($i + $k + zero)"}, at);
    case 'd':
      return "(double)(" + expand(patterns::doubles, at) + ")";
    case 'r':
      return expand(patterns::own_results, at);
    case 's':
      return expand({"shared", "out + 40960 + group * size"}, at);
    case 'b':
      return block(at);
    default:
      return "(u32)(" + nested(patterns::expressions, patterns::simple_expressions, at) + ")";
    }
  }

  std::string small_uniform(const context& at) {
    if (!at.uniform_counters.empty() && chance(2)) {
      return at.uniform_counters[below(at.uniform_counters.size())];
    }
    return expand(patterns::small_uniforms, at);
  }

  std::string index(const context& at) {
    if (!at.counters.empty() && chance(3)) {
      return "(" + index_type_ + ")" + at.counters[below(at.counters.size())] + " + (" +
             index_type_ + ")x";
    }
    return expand(patterns::indices, at);
  }

  /// One of `compound`, or of `simple` so that the nesting ends.
  std::string nested(const auto& compound, const auto& simple, const context& at) {
    if (nesting_ > 2 || chance(5)) {
      return expand(simple, at);
    }
    ++nesting_;
    std::string text = expand(compound, at);
    --nesting_;
    return text;
  }

  std::string block(context at) {
    ++at.depth;
    std::string text = "{\n";
    for (int count = 1 + below(3); count > 0; --count) {
      text += statement(at);
    }
    return text + "}";
  }

  std::string statement(const context& at) {
    --budget_;
    const int kind = below(at.depth < 3 && budget_ > 0 ? 10 : 6);
    if (kind >= 8) {
      return loop(at) + "\n";
    }
    if (kind >= 6) {
      return branch(at) + "\n";
    }
    if (kind >= 4 && may_wait_ && at.is_together && at.may_wait) {
      return collective(at) + "\n";
    }
    if (kind == 5 && !at.exit_label.empty()) {
      return expand({"if $c break;", "if $c continue;", "if $c { $v ^= $e; break; }"}, at) +
             (chance(3) ? " if " + part('c', at) + " goto " + at.exit_label + ";\n" : "\n");
    }
    if (kind == 4 && !may_wait_ && chance(2)) {
      return expand({"if $c { out[id] = $e; return; }\n"}, at);
    }
    if (kind == 3 && at.is_together && at.may_wait && chance(2)) {
      return expand({"u0 = u0 * 5 + $u;\n", "u1 ^= in[u0 & 255];\n"}, at);
    }
    if (kind == 1 && chance(4)) {
      return (at.depth == 0 && chance(2) ? arrival(at) : expand(patterns::orderings, at)) + "\n";
    }
    return (kind == 0 ? expand(patterns::stores, at) : assignment(at)) + "\n";
  }

  std::string assignment(const context& at) {
    switch (below(7)) {
    case 0:
      return expand(patterns::structure_assignments, at);
    case 1:
      return expand(patterns::vector_assignments, at);
    case 2:
    case 3:
      return expand(patterns::real_assignments, at);
    default:
      return expand(patterns::assignments, at);
    }
  }

  /// No item may run this twice.
  std::string arrival(const context& at) {
    constexpr int most_arrivals = 4;
    if (arrivals_ == most_arrivals) {
      return "";
    }
    const std::string slots = "out + " + std::to_string(55296 + 1026 * arrivals_++);
    const std::string value = part('e', at);
    return "[&](u32* __restrict__ slots, u32* __restrict__ count) { slots[id] = " + value +
           "; if (" + expand(patterns::arrivals, at) +
           " == total - 1) for (u64 i = 0; i < total; ++i) count[1] = count[1] * 3 + slots[i]; }" +
           "(" + slots + ", " + slots + " + 1024);";
  }

  std::string collective(const context& at) {
    return uses_sub_groups_ && chance(2) ? expand(patterns::sub_group_exchanges, at)
                                         : expand(patterns::group_exchanges, at);
  }

  std::string branch(context at) {
    if (chance(3)) {
      return expand(
          {"if ($u > $u) $b", "if (u0 & 1) $b else $b", "if (($u + zero) & 1) $b else $b"}, at);
    }
    at.is_together = false;
    if (chance(8)) {
      // A loop with two entries.
      const std::string label = "middle" + std::to_string(names_++);
      at.exit_label.clear();
      return "{ int left = " + part('e', at) + " % 3; if " + part('c', at) + " goto " + label +
             "; do { " + assignment(at) + label + ": " + block(at) + " } while (left-- > 0); }";
    }
    return expand(
        {"if $c $b", "if $c $b", "if $c $b else $b", "if $c $b else if $c $b",
         "switch ($e % 5) { case 0: $b case 1: $b break; case 3: $b break; default: $v++; }"},
        at);
  }

  std::string loop(context at) {
    const std::string i = "i" + std::to_string(names_++);
    const std::string type = pick({"int", "int", "u32", "u64"});
    std::string start = "0";
    std::string step = "1";
    std::string limit;
    const int kind = below(4);
    if (kind < 2) {
      limit = expand({"$u % 4", "$u % 7 + 1", "$u % 3 + zero"}, at);
      at.uniform_counters.push_back("(int)" + i);
    } else if (kind == 2) {
      start = part('i', at);
      step = expand({"n + 40", "64", "width + 50"}, at);
      limit = expand({"$u", "$u + 70"}, at);
    } else {
      limit = expand({"$e % 5", "$i % 3"}, at);
    }
    at.counters.push_back(i);
    at.is_together &= kind < 2;
    at.may_wait &= at.is_together && chance(2);
    const bool names_exit = !at.may_wait && (at.exit_label.empty() || chance(2));
    if (names_exit) {
      at.exit_label = "after_" + i;
    }
    return "for (" + type + " " + i + " = " + start + ", end = " + limit + "; " + i + " < end; " +
           i + " += " + step + ") " + block(at) + (names_exit ? " after_" + i + ":;" : "");
  }

  std::mt19937_64 random_;
  kernel made_{};
  bool has_groups_ = false;
  bool may_wait_ = false;
  bool uses_sub_groups_ = false;
  int arrivals_ = 0;
  int budget_ = 0;
  int nesting_ = 0;
  int names_ = 0;
  std::string index_type_;
};

} // namespace
} // namespace differential

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: differential-generate FOLDER FIRST_SEED COUNT\n", stderr);
    return 2;
  }
  const std::uint64_t first = std::stoull(argv[2]);
  for (std::uint64_t seed = first; seed < first + std::stoull(argv[3]); ++seed) {
    write_kernel(std::string(argv[1]) + "/" + std::to_string(seed) + ".kernel",
                 differential::writer(seed).run());
  }
}
