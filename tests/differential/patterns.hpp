// The text that generated kernels are made of. The generator fills in each `$` and the letter after
// it. Every choice has one defined result on every device, but for what goes into `own`.
#pragma once

#include <string_view>

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a long text takes several lines.
namespace differential::patterns {

using text = std::string_view;

inline constexpr text prelude = R"(#include <kiln/abi/intrinsics.hpp>
#pragma clang fp contract(off)
using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long;
template <typename T, int N> using vec = T __attribute__((ext_vector_type(N)));
using pair = vec<u32, 2>; using u32x3 = vec<u32, 3>; using u32x4 = vec<u32, 4>; using f32x4 = vec<float, 4>;
template <typename T> static T lesser(T a, T b) { return a < b ? a : b; }
template <typename T> static T greater(T a, T b) { return a < b ? b : a; }
template <typename T> static T read(const u32* words, long index) {
  T value; __builtin_memcpy(&value, (const T*)words + index, sizeof value); return value;
}
template <typename To, typename From> static To as(From value) { return __builtin_bit_cast(To, value); }
enum order { relaxed, acquire = 2, release, acq_rel, seq_cst };
static u32 add(u32* to, u32 value, order how = relaxed) { return __atomic_fetch_add(to, value, how); }
static u32 swap_if(u32* at, u32 expected, u32 value, order success, order failure) {
  __atomic_compare_exchange_n(at, &expected, value, false, success, failure); return expected;
}
static u32 count_by_swaps(u32* at) {
  u32 seen = 0;
  while (!__atomic_compare_exchange_n(at, &seen, seen + 1, true, acq_rel, acquire)) {}
  return seen;
}
static void meet() { __kiln_device_barrier(); }
static void meet_lanes() { __kiln_device_sub_group_barrier(); }
struct record { u32 a; u16 b; u8 c, d; };
struct pixel { u8 r, g, b, a; };
struct shorts { short x, y, z; };
struct triple { u32 x, y, z; };
struct packed { u32 low : 5; int middle : 11; u64 high : 37; };
struct padded { u8 tag; double weight; packed bits; u16 marks[3]; u32x3 place; };
struct view { u32* __restrict__ words; u32 length; };
static padded turned(padded p, u32 by) { p.place = p.place.yzx + by; p.marks[by % 3] += p.tag; return p; }
static triple blend(triple first, const triple& second) { return {second.z, first.x ^ second.y, first.y}; }
static float corner(u32 index) {
  static constexpr u32 table[] = {0, 0x80000000, 0x3f800000, 0xbf800000, 0x7f800000, 0xff800000, 0x7fc00000,
    0xffc00123, 1, 0x807fffff, 0x00800000, 0x7f7fffff, 0x3f000000, 0xc0200000, 0x3f8ccccd, 0x4b800001};
  return as<float>(table[index % 16]);
}
template <typename T> static T tame(T value) { return value == value ? value : 3; }
static u32 raw(float value) { return as<u32>(value); }
static u32 raw(double value) { return as<pair>(value).x * 3 + as<pair>(value).y; }
template <typename T> static u32 bits(T value) { return value == value ? raw(value) : 77; }
)";

inline constexpr text signatures[] = {
    "void generated(const u32* in, u32* out, u32* shared,",
    "void generated(const u32* __restrict__ in, u32* __restrict__ out, u32* __restrict__ shared,"};

// u* are the same for a whole group, and change only where all its items are together. `zero` is
// too, but a compiler cannot know that.
inline constexpr text prologue = R"( int n, int m, float a, float b, double c) {
  const u64 x = __kiln_device_global_id(0), y = __kiln_device_global_id(1), z = __kiln_device_global_id(2);
  const u64 width = __kiln_device_global_size(0), height = __kiln_device_global_size(1);
  const u64 id = (z * height + y) * width + x, total = width * height * __kiln_device_global_size(2);
  const u32 zero = in[id] & in[id + 1] & 1;
  u32 v0 = id, v1 = n, v2 = in[id], v3 = 7, u0 = n, u1 = m, own = 0;
  u64 wide = id; float real = m; double exact = 1; bool flag = false; u8 tiny = x;
  u32 first[5] = {}, second[5] = {1, 2, 3, 4, 5}, large[40] = {}; record records[3] = {}; pair two = {1, 2};
  float f0 = a, f1 = corner(id); double d0 = c;
  u32x3 three = {v0, 2, 3}; u32x4 four = {1, v2, 3, v0}; f32x4 reals = {1, 2, (float)tiny, 4};
  padded thing = {1, 2, {3, -4, 5}, {6, 7, 8}, three}; triple trio = {1, v0, v2};
  out[60416 + id] = m;
)";

inline constexpr text group_prologue = R"(
  const u64 lx = __kiln_device_local_id(0), row = __kiln_device_local_size(0);
  const u64 rows = __kiln_device_local_size(1), size = row * rows * __kiln_device_local_size(2);
  const u64 lid = (__kiln_device_local_id(2) * rows + __kiln_device_local_id(1)) * row + lx;
  const u64 group = (__kiln_device_group_id(2) * (height / rows) + __kiln_device_group_id(1)) * (width / row) + __kiln_device_group_id(0);
  const u64 leader = lid - lid % __kiln_device_sub_group_size();
  u1 += __kiln_device_group_id(0) + __kiln_device_group_id(1);
)";

inline constexpr text epilogue = R"(
  out[id] = v0 + v1 * 3 + v2 * 5 + v3 * 7 + u0 + u1 + flag + tiny + two.x - two.y;
  out[total + id] = wide + (wide >> 32) + (int)real + (int)exact;
  out[53248 + id] = bits(f0) + bits(f1) * 3 + bits(d0) * 5 + bits(reals.x) + bits(reals.w) * 7;
  out[54272 + id] = three.z + four.x - four.w + trio.y + thing.place.z + thing.marks[1] + thing.bits.middle;
  out[61440 + id] = own;
}
)";

/// From 0 to 255.
inline constexpr text small_uniforms[] = {
    "n", "m", "$k", "(int)(u0 & 63)", "(int)(u1 % 5)", "(int)(in[m] >> 28)"};

/// From 0 to below `input_words / 2`, and mostly regular.
inline constexpr text indices[] = {"($t)$i",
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
                                   "($t)$i / 32 * $u + ($t)$i % 32",
                                   "(($t)$i * 2 + 64) % 96",
                                   "(($t)$i - 32) / 16 & 255",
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
                                   "(u8)($i + 224)",
                                   "(signed char)($i * 2 + 96) + 128",
                                   "((long)(int)($i + 0x7fffffe0) >> 24) + 128",
                                   "($t)y * ($t)width + $u",
                                   "(int)id % n * (m % 2 + 1) + (int)id / n * m % 2000",
                                   "(int)id / n * (int)(zero + 1) + $u",
                                   "$u",
                                   "$v % 1000"};

inline constexpr text simple_conditions[] = {"flag", "$v & 4", "$i < $u"};

inline constexpr text conditions[] = {
    "$e < $e",
    "$e & 1",
    "$e % 7 == 0",
    "(int)$i < $u",
    "$i >= $u",
    "$i == $u",
    "$i < $p",
    "($i & 31) > $k",
    "(int)$i - 16 <= $p",
    "flag",
    "(u32)$i - $k < $u",
    "(int)$i - $u < 0",
    "$a != $u",
    "$a > $a",
    "$u > $u",
    "y & 1",
    "$c && $c",
    "$c || $c",
    "real < $u",
    "y + 1 < height",
    "(int)$e < 0",
    "$f < $f",
    "$f != $f",
    "__builtin_isnormal($f)",
    "__builtin_isinf($f)",
    "[](double value) { return value > 0 && value < __builtin_inf(); }($d)",
    "!($f >= $g)"};

inline constexpr text simple_expressions[] = {"$v", "$v",   "$i",        "$u",
                                              "u0", "tiny", "wide >> 7", "$p"};

inline constexpr text expressions[] = {
    "$e + $e",
    "$e - $e",
    "$e * $e",
    "$e ^ $e",
    "$e >> ($e & 31)",
    "$e / ($e | 1)",
    "(int)$e % (int)(($e & 1023) + 1)",
    "(int)$e / n",
    "$e % $p",
    "wide / ($e | 1)",
    "(u64)$e * $u % ((u64)$e + 1)",
    "(long)(int)$e / (long)($u + 1)",
    "raw((float)(wide << ($e & 63))) + raw((double)(long)(wide << ($e & 63)))",
    "(long)((double)(int)$e * 123456.75) >> 9",
    "(u64)((float)$e * 4e9f) >> 30",
    "[](pixel p) { return p.r * 3 + (p.g ^ p.a) - (signed char)p.b; }(read<pixel>(in, $a))",
    "[](shorts s) { return s.x * s.y + s.z; }(read<shorts>(in, $a))",
    "read<triple>(in, x + $u).x ^ read<triple>(in, x + $u).z",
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
    "(long)((int)$i - $u) >> 33",
    "bits($f)",
    "bits($d)",
    "four[$e & 3]",
    "three[$e % 3]",
    "thing.bits.high >> 3",
    "turned(thing, $e).place.y",
    "($c ? trio : read<triple>(in, $u)).z",
    "as<vec<u16, 8>>(four)[$e & 7]",
    "as<vec<u64, 2>>((u32x4)__builtin_shufflevector(four, four, 2, 0, -1, -1)).x >> 9"};

/// Numbers that are constants once the arguments are folded.
inline constexpr text known_floats[] = {"a",
                                        "a",
                                        "b",
                                        "b",
                                        "-a",
                                        "(float)c",
                                        "(float)(n % 3 - 1)",
                                        "(m & 1 ? -1.0f : 1.0f)",
                                        "a * tame(b)",
                                        "a / a"};

inline constexpr text simple_floats[] = {"f0", "f1", "$g", "corner($v)", "corner($i + $k)"};

/// Which NaN one of these gives is not defined, and nor is the sign of fmin's or fmax's zero.
inline constexpr text floats[] = {"$f + $f",
                                  "$f - $f",
                                  "$f * $f",
                                  "$f / $f",
                                  "-$f",
                                  "$c ? $f : $f",
                                  "lesser($f, $f)",
                                  "greater($f, $f)",
                                  "__builtin_fminf($f, $f) + 0.0f",
                                  "__builtin_fmaxf($f, $f) + 0.0f",
                                  "__builtin_fmaf($f, $f, $f)",
                                  "__builtin_sqrtf($f)",
                                  "__builtin_fabsf($f)",
                                  "__builtin_floorf($f)",
                                  "__builtin_rintf($f)",
                                  "__builtin_copysignf($f, tame($f))",
                                  "(int)$e",
                                  "$d"};

inline constexpr text doubles[] = {"d0",
                                   "c",
                                   "$f",
                                   "d0 * $f",
                                   "$f / c",
                                   "c - $f",
                                   "__builtin_sqrt(d0 + c)",
                                   "__builtin_fmax(d0, c) + 0.0"};

/// Results of which every bit must survive folding. No operation gets two NaNs, since a compiler
/// may choose between them.
inline constexpr text own_results[] = {
    "tame($h) + $g",
    "$h - tame($g)",
    "tame($g) - $h",
    "$h * tame($g)",
    "tame($h) * $g",
    "-$h * tame($g)",
    "$h / tame($g)",
    "$g / tame($h)",
    "$h * tame(c)",
    "$g",
    "__builtin_sqrtf($g)",
    "__builtin_fminf(tame($h), $g)",
    "__builtin_fmaxf($h, tame($g))",
    "__builtin_fmaxf(tame($g), $h)",
    "__builtin_fmin((double)tame($h), c)",
    "__builtin_expf($g)",
    "__builtin_log(c)",
    "__builtin_sinf($g)",
    "__builtin_tgammaf($g)",
    "__builtin_atan2f(tame($h), tame($g))",
    "[&] { _Pragma(\"clang fp contract(on)\") return tame(a) * tame(b) + tame($h); }()"};

inline constexpr text assignments[] = {
    "$v = $e;",
    "$v += $e;",
    "$v += $e;",
    "$v ^= $e;",
    "wide = wide * 33 + $e;",
    "flag = $c;",
    "tiny += $e;",
    "switch ($e & 7) { case 0: ++v0; break; case 2: case 3: v1 += $e; break; case 5: --v3; }",
    "for (int k = $i; k < $u * 9; k += width) $v += in[k];",
    "for (int k = id; k < (int)total * 2 - $u; k += total) out[k < (int)total ? 2048 + k : 3072 + "
    "k - total] += $e;",
    "for (u32 k = $i - $u; k + 300 < 300 + (u64)$u * 9; k += width) out[2048 + id] += in[k + 300];",
    "for (int k = (int)x - $u; (u64)(k + 256) < width + 300; k += width) out[2048 + id] ^= in[k + "
    "256];",
    "for (u64 k = x; k < 1024; k += 64) if (k < (u64)$u * 3) $v = $v * 3 + in[k];",
    "for (int k = x % 128; k < 1024; k += 128) if (k + m < $u * 3) $v = $v * 3 + in[k];",
    "real = real * 0.5f + ($e & 1023);",
    "exact = exact / 3 + (int)$e / 4;",
    "first[$e % 5] += $e; $v += first[m % 5];",
    "second[$u % 5] = $e; $v += second[$e % 5];",
    "{ u32 t[8]; for (int k = 0; k < 8; ++k) { u32 h = in[id + k] + $v; for (int j = 0; j < 6; "
    "++j) "
    "h = (h ^ h >> 7) * 9 + j; t[k * 3 % 8] = h; } for (int k = 0; k < 8; ++k) $v = $v * 3 + t[k]; "
    "}",
    "large[$e % 40] ^= $e; $v += large[n % 40];",
    "records[$e % 3] = read<record>(in, $a); $v += records[m % 3].c;",
    "two = two.yx * 3 + read<pair>(in, $a);",
    "for (int k = -$u; k < m; ++k) if ((int)$i + k >= 0 && (int)x + k < n) $v += in[x + k + 256];",
    "for (u64 k = $u; k != 0; --k) if ($i - k * 2 != $u) $v ^= in[id + k];",
    "{ u32 sum; flag = __builtin_add_overflow($e, $e, &sum); $v = sum; }"};

inline constexpr text real_assignments[] = {"f0 = $f;",
                                            "f1 = $f;",
                                            "d0 = $d;",
                                            "own = own * 31 + raw($r);",
                                            "own = own * 31 + raw($r);",
                                            "own = own * 31 + raw($r);"};

inline constexpr text structure_assignments[] = {
    "thing = turned(thing, $e);",
    "thing.bits.middle = $e; thing.bits.high += $e; $v += thing.bits.low;",
    "{ padded copy = thing; copy.tag = $e; if $c thing = turned(copy, $u); }",
    "{ padded some[2] = {thing, turned(thing, $e)}; thing = some[$e & 1]; }",
    "trio = blend(trio, read<triple>(in, $u + x));",
    "{ triple other = {$e, $e, $e}; trio = $c ? blend(other, trio) : other; }",
    "{ triple part; part.y = $e; triple copy = part; $v += copy.y; }",
    "[](triple* __restrict__ to, const triple* __restrict__ from) { to->y += from->x; to->z ^= "
    "from->y; }(&trio, (const triple*)in + $u);"};

/// Most leave lanes unused or undefined.
inline constexpr text vector_assignments[] = {
    "three = three.zxy * $e + four.xyw;",
    "four.xz = three.zy + $e;",
    "thing.place = three ^ $e;",
    "four = as<u32x4>(as<vec<u8, 16>>(four) + (u8)$e);",
    "four = as<u32x4>(as<vec<u64, 2>>(four) * wide).wzyx;",
    "four += as<u32x4>(four.yzwx > $e);",
    "reals = __builtin_convertvector(four & 255, f32x4) - reals * 0.5f;",
    "{ u32x4 some = __builtin_shufflevector(four, four, 3, -1, 1, -1) + $e; $v += some.x ^ some.z; "
    "}",
    "{ u32x4 some; some.y = $e; four += as<u32x4>(as<vec<u16, 8>>(some) >> 1).yyyy; }",
    "four ^= as<u32x4>(reals + reals.yxxx).xxxx + u32x4{0, 1, 2, $e};",
    "two += as<pair>(as<vec<u64, 2>>((u32x4)__builtin_shufflevector(three, three, 1, 2, 0, "
    "-1)).x);",
    "$v += as<u32>(__builtin_convertvector(four, vec<u8, 4>));"};

/// Each item writes only places of its own, except through atomics that commute.
inline constexpr text stores[] = {
    "out[2048 + id] += $e;",
    "out[3072 + (u32)id] = $e;",
    "out[5119 - (int)id] ^= $e;",
    "out[5120 + id * 3 + $u % 3] = $e;",
    "((u8*)(out + 8192))[id] = $e;",
    "((triple*)(out + 9216))[id] = {$e, $e, $e};",
    "out[12288 + (id + n) % total] = $e;",
    "out[13312 + ($e & 3) * total + id] = $e;",
    "((u64*)(out + 17408))[id] = wide;",
    "out[19456 + (x * height + y) * (total / width / height) + z] = $e;",
    "((pair*)(out + 20480))[id] = pair{$e, $e};",
    "__atomic_fetch_add(out + 22528 + $u, $e, __ATOMIC_RELAXED);",
    "__atomic_fetch_max(out + 23000 + $u, $e, __ATOMIC_RELAXED);",
    "__atomic_fetch_xor(out + 24000 + $a, $e, __ATOMIC_RELAXED);",
    "add(out + 33000, add(out + 33001, 3));",
    "((triple*)(out + 43008))[id] = trio;",
    "((u32x4*)(out + 49152))[id] = four;",
    "((pixel*)(out + 33024))[id] = {(u8)$e, tiny, (u8)$e, 7};",
    "((shorts*)(out + 38144))[id] = {(short)$e, (short)$u, (short)$e};",
    "((pair*)(out + 47104))[id] += read<pair>(in, id + $u) * $e;",
    "((u32x4*)(out + 34048))[id] ^= read<u32x4>(in, id) * u32x4{1, (u32)n, 3, (u32)m} >> 3;",
    "{ u32* __restrict__ mine = out + 46080 + id; *mine += $e; }"};

/// On a word of the item's own, or one that never changes.
inline constexpr text orderings[] = {
    "__atomic_thread_fence(acquire);",
    "__atomic_thread_fence(release);",
    "__atomic_thread_fence(seq_cst);",
    "__atomic_signal_fence(acq_rel);",
    "$v += __atomic_load_n(in + $a, acquire);",
    "__atomic_store_n(out + 41984 + id, $e, release);",
    "$v += __atomic_load_n(out + 41984 + id, seq_cst);",
    "$v ^= __atomic_exchange_n(out + 41984 + id, $e, acq_rel);",
    "$v += add(out + 41984 + id, $e, acquire);",
    "$v += swap_if(out + 41984 + id, $e & 1, $e & 3, acquire, relaxed);",
    "$v += swap_if(out + 41984 + id, $e & 1, $e & 3, relaxed, acquire);"};

/// Each item writes its slot and counts itself, and the last to do so reads them all.
inline constexpr text arrivals[] = {"add(count, 1, acq_rel)", "add(count, 1, seq_cst)",
                                    "count_by_swaps(count)",
                                    "[=] { __atomic_thread_fence(release); u32 seen = add(count, "
                                    "1); __atomic_thread_fence(acquire); return seen; }()"};

inline constexpr text group_exchanges[] = {
    "shared[lid] = $e; meet(); $v += shared[(lid + $u) % size]; meet();",
    "shared[size - 1 - lid] = $e; meet(); if $c $v ^= shared[$e % size]; meet();",
    "if (lid == 0) shared[1500] = $e; meet(); u0 += shared[1500]; meet();",
    "shared[lid] = 0; meet(); add(shared + $a % size, $e); meet(); v0 += shared[lid]; meet();",
    "meet();",
    "[&](u32* __restrict__ tile) { tile[lid] = $e; meet(); u32 next = tile[(lid + 1) % size]; "
    "meet(); tile[lid] += next; meet(); $v += tile[(lid + 1) % size]; meet(); }($s);",
    "[&](u32* __restrict__ tile) { for (int turn = 0; turn < 2 + n % 3; ++turn) { if (lid == 0) "
    "*tile = $e + turn; meet(); $v += *tile; meet(); } }($s);",
    "[&](view tile) { tile.words[lid] = $e; meet(); if (lid == 0) tile.words[tile.length - 1] = "
    "$e; meet(); $v += tile.words[lid]; meet(); }({$s, (u32)size});",
    "{ u32* tile = $s; tile[lid] = $e; meet(); add(tile + (lid + 1) % size, $e, acq_rel); meet(); "
    "$v += tile[lid]; meet(); }"};

inline constexpr text sub_group_exchanges[] = {
    "{ u32 got = __kiln_device_sub_group_shuffle32($e, (lid ^ 1) % "
    "__kiln_device_sub_group_size());"
    " if ((lid ^ 1) < size) $v += got; }",
    "wide += __kiln_device_sub_group_shuffle64(wide * $e, 0);",
    "$v += __kiln_device_sub_group_ballot($c);",
    "for (u32 turn = lid / __kiln_device_sub_group_size() % 3; turn > 0; --turn)"
    " $v += __kiln_device_sub_group_shuffle32($e, 0);",
    "[&](u32* __restrict__ tile) { tile[lid] = $e; meet_lanes(); if (lid == leader) tile[lid ^ "
    "(lid + 1 < size && __kiln_device_sub_group_size() > 1)] = $e; meet_lanes(); $v += tile[lid]; "
    "meet(); }($s);",
    "[&](u32* __restrict__ tile) { for (int turn = 0; turn < 2 + m % 2; ++turn) { if (lid == "
    "leader) tile[leader] = $e + turn; $v += __kiln_device_sub_group_shuffle32($e, 0); $v += "
    "tile[leader]; $v += __kiln_device_sub_group_ballot($c); } meet(); }($s);"};

} // namespace differential::patterns
// NOLINTEND(bugprone-suspicious-missing-comma)
