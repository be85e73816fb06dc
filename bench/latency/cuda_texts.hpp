// Ten CUDA texts, timed from the string to the result and then by themselves.
#pragma once

#include "checked_rows.hpp"

#include <cmath>
#include <string>
#include <vector>

namespace bench::texts {

inline constexpr int side = 4096;
inline constexpr int count = side * side;
inline constexpr int group = 256;
/// The output that is checked.
inline constexpr int probe = 200;

inline float input(int i) { return static_cast<float>(i % 1009 * 7 % 101) / 101; }

template <typename Term>
double sum_of(int terms, Term term) {
  double sum = 0;
  for (int k = 0; k < terms; ++k) {
    sum += term(k);
  }
  return sum;
}

struct text {
  const char* name;
  int groups;
  /// Of `run(const float* in, float* out, int side)`, in which `t` and `i` are the thread's
  /// indices.
  const char* body;
  double (*expected)();

  std::string source() const {
    return std::string("extern \"C\" __global__ void run(const float* in, float* out, int side) {"
                       "const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;") +
           body + "}";
  }
};

inline const text all[] = {
    {"scale", count / group, "out[i] = 2.5f * in[i] + 1;", [] { return 2.5 * input(probe) + 1; }},
    {"stencil", count / group, R"(
      const int x = i % side, y = i / side;
      out[i] = (x > 0 ? in[i - 1] : 0) + (x + 1 < side ? in[i + 1] : 0) + (y > 0 ? in[i - side] : 0) +
               (y + 1 < side ? in[i + side] : 0) - 3 * in[i];)",
     [] { return input(probe - 1) + input(probe + 1) + input(probe + side) - 3.0 * input(probe); }},
    {"row_sums", side, R"(
      __shared__ float sums[8];
      float sum = 0;
      for (int k = t; k < side; k += blockDim.x) sum += in[blockIdx.x * side + k];
      for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
      if (t % 32 == 0) sums[t / 32] = sum;
      __syncthreads();
      if (t == 0) {
        for (int w = 1; w < 8; ++w) sum += sums[w];
        out[blockIdx.x] = sum;
      })",
     [] { return sum_of(side, [](int k) { return input(probe * side + k); }); }},
    {"scan", count / group, R"(
      __shared__ float sums[8];
      float sum = in[i];
      for (int d = 1; d < 32; d *= 2) {
        const float before = __shfl_up_sync(~0u, sum, d);
        if (t % 32 >= d) sum += before;
      }
      if (t % 32 == 31) sums[t / 32] = sum;
      __syncthreads();
      for (int w = 0; w < t / 32; ++w) sum += sums[w];
      out[i] = sum;)",
     [] { return sum_of(probe + 1, input); }},
    {"transpose", count / 1024, R"(
      __shared__ float tile[32][33];
      const int x = blockIdx.x % (side / 32) * 32, y = blockIdx.x / (side / 32) * 32;
      for (int r = t / 32; r < 32; r += 8) tile[r][t % 32] = in[(y + r) * side + x + t % 32];
      __syncthreads();
      for (int r = t / 32; r < 32; r += 8) out[(x + r) * side + y + t % 32] = tile[t % 32][r];)",
     []() -> double { return input(probe * side); }},
    {"matrix_product", count / 16 / group, R"(
      __shared__ float a[16][16], b[16][16];
      const int n = side / 4, x = t % 16, y = t / 16;
      const int column = blockIdx.x % (n / 16) * 16 + x, row = blockIdx.x / (n / 16) * 16 + y;
      float sum = 0;
      for (int k = 0; k < n; k += 16) {
        a[y][x] = in[row * n + k + x];
        b[y][x] = in[(k + y) * n + column];
        __syncthreads();
        for (int j = 0; j < 16; ++j) sum += a[y][j] * b[j][x];
        __syncthreads();
      }
      out[row * n + column] = sum;)",
     [] { return sum_of(side / 4, [](int k) { return input(k) * input(k * side / 4 + probe); }); }},
    {"histograms", side / 4, R"(
      __shared__ unsigned bins[256];
      bins[t] = 0;
      __syncthreads();
      for (int k = t; k < 4 * side; k += blockDim.x)
        atomicAdd(&bins[(int)(in[blockIdx.x * 4 * side + k] * 256)], 1u);
      __syncthreads();
      out[i] = bins[t];)",
     [] {
       return sum_of(4 * side, [](int k) { return static_cast<int>(input(k) * 256) == probe; });
     }},
    {"pair_sums", 1024, R"(
      float sum = 0;
      for (int k = 0; k < side; ++k) {
        const float distance = in[i] - in[k];
        sum += rsqrtf(distance * distance + 0.25f);
      }
      out[i] = sum;)",
     [] {
       return sum_of(side, [](int k) { return 1 / std::hypot(input(probe) - input(k), 0.5); });
     }},
    {"double_maths", count / group, R"(
      const double x = in[i];
      out[i] = exp(-x) * sin(3 * x) + log(1 + x) / sqrt(2 + x);)",
     [] {
       const double x = input(probe);
       return std::exp(-x) * std::sin(3 * x) + std::log(1 + x) / std::sqrt(2 + x);
     }},
    {"collatz", count / 4 / group, R"(
      int steps = 0;
      for (unsigned long long x = i + 1; x != 1; ++steps) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
      out[i] = steps;)",
     [] {
       double steps = 0;
       for (int x = probe + 1; x != 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) {
         ++steps;
       }
       return steps;
     }}};

/// `Gpu` is made from the input. `compile` returns what `launch` takes, and `result` waits.
template <typename Gpu>
int time_all() {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) {
    values[i] = input(i);
  }
  Gpu gpu(values);
  checked_rows rows;
  double to_results = 0;
  for (const text& each : all) {
    const auto is_right = [&] { return std::abs(gpu.result() / each.expected() - 1) < 1e-4; };
    const double start = now();
    const auto kernel = gpu.compile(each.source());
    gpu.launch(kernel, each.groups);
    gpu.result();
    to_results += now() - start;
    if (&each == all) {
      report("to_the_first_result", to_results);
    }
    rows.require(each.name, is_right());
    constexpr int launches = 100;
    const auto run = [&] {
      for (int launch = 0; launch < launches; ++launch) {
        gpu.launch(kernel, each.groups);
      }
      gpu.result();
    };
    rows.time(each.name, 12, run, is_right, launches);
  }
  report("to_all_ten_results", to_results);
  return rows.status();
}

} // namespace bench::texts
