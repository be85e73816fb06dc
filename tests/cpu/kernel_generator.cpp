// Writes kernels with random control flow, index arithmetic, private arrays, barriers and atomics.
#include "kernel_generator.hpp"

#include <initializer_list>
#include <random>
#include <string_view>
#include <vector>

namespace differential {
namespace {

// u* are the same for a whole group, and change only where all its items are together. `zero` is
// too, but a compiler cannot know that.
constexpr std::string_view prologue = R"(
#include <kiln/abi/intrinsics.hpp>
#pragma clang fp contract(off)
using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long;
template <typename T> static T lesser(T a, T b) { return a < b ? a : b; }
template <typename T> static T greater(T a, T b) { return a < b ? b : a; }
template <typename T> static T read(const u32* words, long index) {
  T value; __builtin_memcpy(&value, (const T*)words + index, sizeof value); return value;
}
static u32 add(u32* to, u32 value) { return __atomic_fetch_add(to, value, __ATOMIC_RELAXED); }
static void meet() { __kiln_device_barrier(); }
struct record { u32 a; u16 b; u8 c, d; };
struct triple { u32 x, y, z; };
using pair = u32 __attribute__((ext_vector_type(2)));
void generated(const u32* in, u32* out, u32* shared, int n, int m) {
  const u64 x = __kiln_device_global_id(0), y = __kiln_device_global_id(1), z = __kiln_device_global_id(2);
  const u64 width = __kiln_device_global_size(0), height = __kiln_device_global_size(1);
  const u64 id = (z * height + y) * width + x, total = width * height * __kiln_device_global_size(2);
  const u32 zero = in[id] & in[id + 1] & 1;
  u32 v0 = id, v1 = n, v2 = in[id], v3 = 7, u0 = n, u1 = m;
  u64 wide = id; float real = m; double exact = 1; bool flag = false; u8 tiny = x;
  u32 first[5] = {}, second[5] = {1, 2, 3, 4, 5}, large[40] = {}; record records[3] = {}; pair two = {1, 2};
)";

constexpr std::string_view group_prologue = R"(
  const u64 lx = __kiln_device_local_id(0), row = __kiln_device_local_size(0);
  const u64 rows = __kiln_device_local_size(1), size = row * rows * __kiln_device_local_size(2);
  const u64 lid = (__kiln_device_local_id(2) * rows + __kiln_device_local_id(1)) * row + lx;
  u1 += __kiln_device_group_id(0) + __kiln_device_group_id(1);
)";

constexpr std::string_view epilogue = R"(
  out[id] = v0 + v1 * 3 + v2 * 5 + v3 * 7 + u0 + u1 + flag + tiny + two.x - two.y;
  out[total + id] = wide + (wide >> 32) + (int)real + (int)exact;
}
)";

class writer {
public:
  explicit writer(std::uint64_t seed) : random_(seed) {}

  kernel run() {
    choose_launch();
    made_.n = 1 + below(chance(2) ? 9 : 200);
    made_.m = 1 + below(70);
    made_.source = prologue;
    if (has_groups_) {
      made_.source += group_prologue;
    }
    may_wait_ = has_groups_ && !chance(5);
    made_.uses_sub_groups = may_wait_ && chance(4);
    budget_ = 2 + below(14);
    while (budget_ > 0) {
      made_.source += statement({});
    }
    made_.source += epilogue;
    return made_;
  }

private:
  using choices = std::initializer_list<std::string_view>;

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
  std::string expand(choices patterns, const context& at) {
    const std::string_view pattern = pick(patterns);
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
      return "(" + condition(at) + ")";
    case 'b':
      return block(at);
    default:
      return "(u32)(" + expression(at) + ")";
    }
  }

  /// From 0 to 255.
  std::string small_uniform(const context& at) {
    if (!at.uniform_counters.empty() && chance(2)) {
      return at.uniform_counters[below(at.uniform_counters.size())];
    }
    return expand({"n", "m", "$k", "(int)(u0 & 63)", "(int)(u1 % 5)", "(int)(in[m] >> 28)"}, at);
  }

  /// From 0 to below `input_words / 2`, and mostly regular.
  std::string index(const context& at) {
    if (!at.counters.empty() && chance(3)) {
      return "(" + index_type_ + ")" + at.counters[below(at.counters.size())] + " + (" +
             index_type_ + ")x";
    }
    return expand({"($t)$i",
                   "($t)$i + $u",
                   "($t)$i * 2 + $k",
                   "($t)$i * 3 + $u",
                   "($t)$i * 5",
                   "($t)total - 1 - ($t)id",
                   "3000 - ($t)id * 2",
                   "($t)$i % n",
                   "($t)$i / m",
                   "($t)$i % $p",
                   "($t)$i / $p",
                   "(($t)$i + $u) % ($t)width",
                   "($t)$i ^ $u",
                   "($t)$i & $u",
                   "($t)$i | $p",
                   "(($t)$i - $u) & $p",
                   "($t)$i >> ($u & 7)",
                   "(($t)$i + $k) & ~($t)31",
                   "lesser<$t>(($t)$i + $k, n)",
                   "greater<$t>($i, $u)",
                   "greater<int>((int)$i - $k, 0)",
                   "x > 0 ? ($t)x - 1 : ($t)width - 1",
                   "x + 1 == width ? 0 : ($t)x + 1",
                   "(u8)($i + $u)",
                   "(signed char)($i + $u) + 128",
                   "($t)y * ($t)width + $u",
                   "$u",
                   "$v % 1000"},
                  at);
  }

  std::string condition(const context& at) {
    if (nesting_ > 2) {
      return expand({"flag", "$v & 4", "$i < $u"}, at);
    }
    ++nesting_;
    std::string text =
        expand({"$e < $e", "$e & 1", "$e % 7 == 0", "(int)$i < $u", "$i >= $u", "$i == $u", "flag",
                "(u32)$i - $k < $u", "(int)$i - $u < 0", "$a != $u", "$a > $a", "$u > $u", "y & 1",
                "$c && $c", "$c || $c", "real < $u", "y + 1 < height", "(int)$e < 0"},
               at);
    --nesting_;
    return text;
  }

  std::string expression(const context& at) {
    if (nesting_ > 2 || chance(4)) {
      return expand({"$v", "$v", "$i", "$u", "u0", "tiny", "wide >> 7", "$p"}, at);
    }
    ++nesting_;
    std::string text = expand({"$e + $e",
                               "$e - $e",
                               "$e * $e",
                               "$e ^ $e",
                               "$e >> ($e & 31)",
                               "$e / ($e | 1)",
                               "(int)$e % (int)(($e & 1023) + 1)",
                               "(int)$e / n",
                               "$e % $p",
                               "wide / ($e | 1)",
                               "$a",
                               "$c ? $e : $e",
                               "lesser($e, $e)",
                               "__builtin_popcount($e)",
                               "in[$a]",
                               "in[$a]",
                               "in[$a]",
                               "read<u8>(in, $a)",
                               "read<u16>(in, $a)",
                               "read<u64>(in, $a) >> 9",
                               "read<triple>(in, $u + x).y",
                               "x >= 3 ? in[(u32)x - 3] : 5",
                               "(int)id >= n ? in[(int)id - n] : 1",
                               "first[$e % 5]",
                               "second[$u % 5]",
                               "large[$e % 40]",
                               "records[$e % 3].b",
                               "records[$u % 3].a",
                               "two[$e & 1]",
                               "($c ? first : second)[$u % 5]",
                               "(u64)((u32)$i - $u) >> 20",
                               "(long)((int)$i - $u) >> 33"},
                              at);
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
    return (kind == 0 ? store(at) : assignment(at)) + "\n";
  }

  std::string assignment(const context& at) {
    return expand({"$v = $e;", "$v += $e;", "$v += $e;", "$v ^= $e;", "wide = wide * 33 + $e;",
                   "flag = $c;", "tiny += $e;", "real = real * 0.5f + ($e & 1023);",
                   "exact = exact / 3 + (int)$e / 4;", "first[$e % 5] += $e; $v += first[m % 5];",
                   "second[$u % 5] = $e; $v += second[$e % 5];",
                   "large[$e % 40] ^= $e; $v += large[n % 40];",
                   "records[$e % 3] = read<record>(in, $a); $v += records[m % 3].c;",
                   "two = two.yx * 3 + read<pair>(in, $a);",
                   "{ u32 sum; flag = __builtin_add_overflow($e, $e, &sum); $v = sum; }"},
                  at);
  }

  /// Each item writes only places of its own, except through atomics that commute.
  std::string store(const context& at) {
    return expand({"out[2048 + id] += $e;", "out[3072 + (u32)id] = $e;",
                   "out[5119 - (int)id] ^= $e;", "out[5120 + id * 3 + $u % 3] = $e;",
                   "((u8*)(out + 8192))[id] = $e;", "((triple*)(out + 9216))[id] = {$e, $e, $e};",
                   "out[12288 + (id + n) % total] = $e;",
                   "out[13312 + ($e & 3) * total + id] = $e;", "((u64*)(out + 17408))[id] = wide;",
                   "out[19456 + (x * height + y) * (total / width / height) + z] = $e;",
                   "((pair*)(out + 20480))[id] = pair{$e, $e};",
                   "__atomic_fetch_add(out + 22528 + $u, $e, __ATOMIC_RELAXED);",
                   "__atomic_fetch_max(out + 23000 + $u, $e, __ATOMIC_RELAXED);",
                   "__atomic_fetch_xor(out + 24000 + $a, $e, __ATOMIC_RELAXED);",
                   "add(out + 33000, add(out + 33001, 3));"},
                  at);
  }

  std::string collective(const context& at) {
    if (made_.uses_sub_groups && chance(2)) {
      return expand({"{ u32 got = __kiln_device_sub_group_shuffle32($e, (lid ^ 1) % "
                     "__kiln_device_sub_group_size());"
                     " if ((lid ^ 1) < size) $v += got; }",
                     "wide += __kiln_device_sub_group_shuffle64(wide * $e, 0);",
                     "$v += __kiln_device_sub_group_ballot($c);",
                     "for (u32 turn = lid / __kiln_device_sub_group_size() % 3; turn > 0; --turn)"
                     " $v += __kiln_device_sub_group_shuffle32($e, 0);"},
                    at);
    }
    return expand(
        {"shared[lid] = $e; meet(); $v += shared[(lid + $u) % size]; meet();",
         "shared[size - 1 - lid] = $e; meet(); if $c $v ^= shared[$e % size]; meet();",
         "if (lid == 0) shared[1500] = $e; meet(); u0 += shared[1500]; meet();",
         "shared[lid] = 0; meet(); add(shared + $a % size, $e); meet(); v0 += shared[lid]; meet();",
         "meet();"},
        at);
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
  int budget_ = 0;
  int nesting_ = 0;
  int names_ = 0;
  std::string index_type_;
};

} // namespace

kernel generate(std::uint64_t seed) { return writer(seed).run(); }

} // namespace differential
