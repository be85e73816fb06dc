// Kernels that are written in CUDA C++.
#include "fixture.hpp"

#include <sycl/ext/kiln/formula.hpp>

#include <cmath>

namespace {

kiln::codelet cuda(const std::string& text, kiln::codelet_options options = {}) {
  return kiln::codelet::from_source(text, options.cuda());
}

struct cuda_fixture : text_fixture {
  /// Runs `body` in one block. Each `CHECK(condition)` in it must hold in every thread.
  void check_in_block(std::size_t threads, const std::string& body,
                      const std::string& before = "") {
    const auto code =
        cuda(before +
             "\n#define CHECK(...) if (!(__VA_ARGS__)) atomicMax(failed, __LINE__)\n"
             "__global__ void test(int* failed, int zero) { const int i = threadIdx.x;\n#line 1\n" +
             body + "}");
    BOOST_TEST(code.log() == "");
    run(threads, threads, code.kernel("test"), cells, 0);
    BOOST_TEST(cell() == 0, "a check failed on line " << cell());
  }

  bool has_warps() const {
    return std::ranges::count(queue.get_device().get_info<sycl::info::device::sub_group_sizes>(),
                              32U) != 0;
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(cuda_text, cuda_fixture)

BOOST_AUTO_TEST_CASE(a_texts_own_overload_leaves_the_others) {
  check_in_block(1, R"(CHECK(min(1.f, 2.f) == 3 && min(16777217 + zero, 16777219) == 16777217);
                       double sum = 0;
                       CHECK(atomicAdd(&sum, 1.0) == 7 && atomicAdd(failed, 0) == 0);)",
                 R"(inline __device__ float min(float a, float b) { return a + b; }
                    __device__ double atomicAdd(double*, double) { return 7; })");
}

BOOST_AUTO_TEST_CASE(an_integer_division_never_traps) {
  check_in_block(2, R"(volatile int unused = 7 / (i + zero);
                       unused = (-2147483647 - 1 + zero) / (zero - 1);
                       CHECK((7 + i) / (zero - 1) == -7 - i && (7 + i) % (zero - 1) == 0);)");
}

BOOST_AUTO_TEST_CASE(a_constant_shift_past_the_width_is_refused) {
  check_contains(message_of(sycl::errc::build,
                            [&] { check_in_block(1, "CHECK((1u << warpSize) - 1 == ~0u);"); }),
                 "shift count");
}

BOOST_AUTO_TEST_CASE(a_formula_may_be_part_of_the_text) {
  check_in_block(1, "double x = 4 + zero, slope; CHECK(root(&x, &slope) == 2 && slope == 0.25);",
                 kiln::formula("min(sqrt(x), 3)").source("root", {"x"}, {"x"}));
}

BOOST_AUTO_TEST_CASE(the_last_dimension_is_x) {
  const auto code = cuda(R"(
    __device__ unsigned digits(dim3 v) { return v.x + 10 * v.y + 100 * v.z; }
    extern "C" __global__ void __launch_bounds__(24) place(uint4* __restrict__ out) {
      const uint3 at = make_uint3(blockIdx.x * blockDim.x + threadIdx.x,
                                  blockIdx.y * blockDim.y + threadIdx.y, threadIdx.z);
      out[(at.z * 6 + at.y) * 12 + at.x] =
          make_uint4(digits(threadIdx), digits(blockIdx), digits(blockDim), digits(gridDim));
    })");
  auto* out = array<unsigned>(4 * 2 * 6 * 12);
  kiln::launch(queue, sycl::nd_range<3>({2, 6, 12}, {2, 3, 4}), code.kernel("place"), out).wait();
  const unsigned* one = out + 4 * ((1 * 6 + 5) * 12 + 9);
  BOOST_TEST(std::vector(one, one + 4) == (std::vector{121U, 12U, 234U, 123U}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(static_and_dynamic_shared_memory_and_constants_work_together) {
  const auto code = cuda(R"(
    __constant__ float weights[4];
    __constant__ const int one = 1;
    __device__ int offsets[] = {0, 1000};
    template <class T> __device__ T* dynamic() { extern __shared__ __align__(16) char bytes[]; return (T*)bytes; }
    template <class T> __global__ void sum(const T* in, T* out, int n) {
      static volatile __shared__ T extra;
      T* tile = dynamic<T>();
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      tile[threadIdx.x] = i < n ? __ldg(in + i) : 0;
      if (threadIdx.x == 0) extra = weights[blockIdx.x] + offsets[blockIdx.x] * one;
      for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) tile[threadIdx.x] += tile[threadIdx.x + half];
      }
      if (threadIdx.x == 0) out[blockIdx.x] = tile[0] + extra;
    })",
                         kiln::codelet_options{}.constant("weights", std::array{0.5F, 0.25F}));
  float* in = array<float>(100, 0, 1);
  float* out = array<float>(2);
  run(128, 64, code.kernel("sum<float>"), in, out, 100, kiln::local_memory(64 * sizeof(float)));
  BOOST_TEST(out[0] == 2016.5F);
  BOOST_TEST(out[1] == 3934.25F);
  queue
      .submit([&](sycl::handler& group) {
        kiln::launch(group, sycl::nd_range<1>(64, 64), code.kernel("sum<float>"), in, out, 4,
                     sycl::local_accessor<float>(64, group));
      })
      .wait();
  BOOST_TEST(out[0] == 6.5F);
  check_contains(message_of(sycl::errc::memory_allocation,
                            [&] {
                              run(64, 64, code.kernel("sum<float>"), in, out, 4,
                                  kiln::local_memory(1 << 30));
                            }),
                 "bytes of local memory");
}

BOOST_AUTO_TEST_CASE(atomics_and_counting_barriers_see_every_thread) {
  check_in_block(48, R"(
    __shared__ struct { int sum, least, swapped; unsigned up, down, bits; unsigned long long wide; float f; double d; unsigned short two[2]; } s;
    if (i == 0) s = {};
    __syncthreads();
    atomicAdd(&s.sum, i), atomicSub(&s.sum, 1), atomicMin(&s.least, -i), atomicOr(&s.bits, 1 << i % 8);
    atomicInc(&s.up, 9), atomicDec(&s.down, 9), atomicAdd(&s.wide, 1ULL << 33);
    atomicAdd(&s.f, 0.5f), atomicAdd_block(&s.d, 0.25);
    __threadfence_block();
    CHECK(__syncthreads_count(atomicCAS(&s.swapped, 0, i + 1) == 0) == 1);
    CHECK(__syncthreads_count(atomicCAS(&s.two[1], 0, 7) == 0) == 1);
    CHECK(s.sum == 1080 && s.least == -47 && s.bits == 255 && s.up == 8 && s.down == 2);
    CHECK(s.wide == 48ULL << 33 && s.f == 24 && s.d == 12 && s.two[0] == 0 && s.two[1] == 7);
    CHECK(__syncthreads_or(i == 47) & !__syncthreads_and(i != 47));)");
}

BOOST_AUTO_TEST_CASE(threads_leave_a_loop_of_barriers_one_by_one) {
  const auto code = cuda(R"(__global__ void halve(int* sums) {
    __shared__ int parts[64];
    const int i = threadIdx.x;
    parts[i] = blockIdx.x * 64 + i;
    __syncthreads();
    for (int half = 32; half > 0; half /= 2) {
      if (i >= half) return;
      parts[i] += parts[i + half];
      __syncthreads();
    }
    sums[blockIdx.x] = parts[0];
  })");
  int* sums = array<int>(2);
  run(128, 64, code.kernel("halve"), sums);
  BOOST_TEST(sums[0] == 63 * 64 / 2);
  BOOST_TEST(sums[1] == 63 * 64 / 2 + 64 * 64);
}

BOOST_AUTO_TEST_CASE(a_failure_ends_the_threads_that_wait_for_it) {
  const auto code = cuda(R"(__global__ void count(int* out, int limit) {
    __shared__ int next;
    if (threadIdx.x == 0) next = 0;
    if (threadIdx.x >= 48) return;
    for (int seen = 0, turn = 0; seen < 100 && turn < 1000; ++turn) {
      __syncthreads();
      seen = next;
      __syncthreads();
      if (threadIdx.x == 0) { assert(seen < limit); next = seen + 1; }
    }
    out[threadIdx.x] = 1;
  })");
  kiln::launch(queue, sycl::nd_range<1>(64, 64), code.kernel("count"), cells, 40);
  check_contains(failure(), "seen < limit");
  // On NVIDIA the rest of the block goes on, which is why the loop has a bound.
  if (queue.get_device().is_cpu()) {
    BOOST_TEST(cell(1) == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_counting_barrier_needs_no_thread_that_has_returned) {
  check_in_block(64, R"(
    if (i < 32) return;
    CHECK(__syncthreads_count(i % 2) == 16);
    CHECK(__syncthreads_count(i < 35) == 3);)");
}

BOOST_AUTO_TEST_CASE(warps_have_32_lanes_or_the_kernel_is_refused,
                     *boost::unit_test::label("warps")) {
  const char* body = R"(const int lane = i % 32, first = i - lane;
    CHECK(__shfl_sync(~0u, i, 35) == first + 3);
    CHECK(__shfl_sync(~0u, 0.5 * i, 1, 8) == 0.5 * (i / 8 * 8 + 1));
    CHECK(__shfl_up_sync(~0u, i, 3, 16) == (i % 16 < 3 ? i : i - 3));
    CHECK(__shfl_down_sync(~0u, (long long)i << 32, 5) == (long long)(lane < 27 ? i + 5 : i) << 32);
    CHECK(__shfl_xor_sync(~0u, float(i), 8, 8) == (lane & 8 ? i - 8 : i));
    CHECK(__ballot_sync(~0u, i % 4 == 1) == 0x22222222);
    CHECK(__any_sync(~0u, i == 40) == (first == 32) & __all_sync(~0u, i != 40) == (first != 32));
    CHECK(__match_any_sync(~0u, i / 4) == 15u << lane / 4 * 4);
    CHECK(__reduce_add_sync(~0u, i) == 32 * first + 496);
    if (lane % 2 == 0) {
      CHECK(__shfl_down_sync(0x55555555, i, 2) == (lane < 30 ? i + 2 : i));
      CHECK(__ballot_sync(0x55555555, lane < 8) == 0x55);
    }
    __shared__ int tile[96];
    for (int round = 0; round <= first; round += 32) {
      tile[i] = i + round;
      __syncwarp();
      CHECK(tile[i ^ 31] == (i ^ 31) + round);
      __syncwarp();
    }
    CHECK(__ballot_sync(~0u, 1) == ~0u);
    if (lane >= 20) return;
    CHECK(__ballot_sync(~0u, 1) == 0xfffff);)";
  const std::string quiet = "#pragma clang diagnostic ignored \"-Wparentheses\"";
  if (has_warps()) {
    check_in_block(96, body, quiet);
  } else {
    check_contains(
        message_of(sycl::errc::kernel_not_supported, [&] { check_in_block(96, body, quiet); }),
        "kernel 'test' needs sub-groups of 32");
  }
}

BOOST_AUTO_TEST_CASE(a_codelet_that_uses_warps_needs_a_kernel_with_them) {
  const auto slot = cuda("__device__ int other(int x) { return __shfl_xor_sync(~0u, x, 16); }");
  const auto code = cuda(R"(__device__ int other(int);
    template <int Lanes> [[sycl::reqd_sub_group_size(Lanes)]] __global__ void f(int* cells) {
      cells[threadIdx.x] = other(threadIdx.x); })");
  if (has_warps()) {
    run(32, 32, kiln::link(code.kernel("f<32>"), slot), cells);
    BOOST_TEST(cell(1) == 17);
  }
  check_contains(message_of(sycl::errc::kernel_not_supported,
                            [&] { run(32, 32, kiln::link(code.kernel("f<1>"), slot), cells); }),
                 "needs sub-groups of");
}

BOOST_AUTO_TEST_CASE(integer_intrinsics_and_conversions_give_the_guides_values) {
  check_in_block(
      1, R"(const unsigned u = 0x80000010u + zero; const float z = zero; const double d = zero;
    CHECK(__popc(u) == 2 && __clz(zero) == 32 && __clzll(u) == 32 && __ffs(u) == 5 && __ffs(zero) == 0);
    CHECK(__brev(u) == 0x08000001 && __byte_perm(u, 0x44332211, 0x7053) == 0x44102280);
    CHECK(__mul24(u | 0x800000, 2) == -16777184 && __umulhi(u, 4) == 2 && __mulhi(u, 4) == -2);
    CHECK(__umul64hi(~0ULL + zero, 6) == 5 && __mul64hi(zero - 1, 6) == -1);
    CHECK(__funnelshift_l(u, 1, 33) == 3 && __funnelshift_rc(u, 7, 40) == 7 && __sad(zero - 2, 3, 1) == 6);
    CHECK(__hadd(zero - 3, 0) == -2 && __rhadd(zero + 3, 0) == 2 && __dp4a(int(u), 0x02000003, 1) == -207);
    CHECK(min(zero - 1, 2u) == 2 && max(z, 1.5) == 1.5 && abs(zero - 2) == 2);
    CHECK(__float2int_rn(z + 2.5f) == 2 && __float2int_ru(z + 2.1f) == 3 && __float2int_rd(z - 2.1f) == -3);
    CHECK(__float2int_rz(z + 1e20f) == 0x7fffffff && __float2uint_rn(z - 5) == 0 && __float2int_rn(z / z) == 0);
    CHECK(__int2float_ru(zero + 16777217) == 16777218.f && __int2float_rz(zero - 16777219) == -16777218.f);
    CHECK(__ull2double_rd(~0ULL + zero) == 0x1p64 - 2048 && __uint2float_rn(~0u + zero) == 0x1p32f);
    CHECK(__double2float_rz(d + 1e300) == __FLT_MAX__ && __double2float_ru(d + 1e-300) == 0x1p-149f);
    CHECK(__float_as_int(z + 1) == 0x3f800000 && __hiloint2double(__double2hiint(d - 2), 0) == -2);
    static_assert(alignof(float4) == 16 && sizeof(float3) == 12 && alignof(double2) == 16);
    static_assert(alignof(char4) == 4 && alignof(double4) == 16 && alignof(short2) == 4);)");
}

BOOST_AUTO_TEST_CASE(cudas_own_maths_functions_are_accurate) {
  check_in_block(1, R"(const float z = zero; const double d = zero;
    const auto near = [](double x, double y, double error) { return fabs(x - y) <= error * fabs(y); };
    CHECK(near(rsqrt(d + 4), 0.5, 1e-15) && near(rsqrtf(z + 4), 0.5, 1e-6) && sinpi(d + 1) == 0);
    CHECK(near(erfinv(d + 0.3), 0.27246271472675434, 1e-15) && near(erfinv(d - 0.9), -1.1630871536766743, 2e-15));
    CHECK(near(erfc(erfcinv(d + 1e-200)), 1e-200, 1e-12) && isinf(erfinv(d + 1)) && isnan(erfinv(d + 2)));
    CHECK(near(normcdf(d - 10), 7.619853024160526e-24, 3e-15) && near(normcdfinv(d + 0.975), 1.959963984540054, 2e-15));
    CHECK(near(norm3df(z + 2, 3, 6), 7, 1e-6) && near(rcbrt(d + 8), 0.5, 1e-15) && pow(z + 2, 3) == 8);
    CHECK(near(__expf(z + 1), M_E, 1e-5) && near(__fdividef(z + 1, 4), 0.25, 1e-6) && __saturatef(z + 3) == 1);
    float sine, cosine; sincos(z, &sine, &cosine); CHECK(sine == 0 && cosine == 1);
    const float x = z + 1 + 0x1p-12f;
    CHECK(__fadd_rn(__fmul_rn(x, x), -1) == 0x1p-11f && __fmaf_rn(x, x, -1) == 0x1p-11f + 0x1p-24f);)");
}

BOOST_AUTO_TEST_CASE(halves_round_as_asked) {
  check_in_block(4, R"(const float z = zero; const half one = z + 1;
    CHECK(__half_as_ushort(__float2half_ru(z + 1.0001f)) == 0x3c01 && __half_as_ushort(__float2half_rz(z - 1e9f)) == 0xfbff);
    CHECK(__half2float(one + one * half(0.5f)) == 1.5f && __hlt(-one, one) && __half2int_ru(hsqrt(one + one)) == 2);
    CHECK(__half_as_ushort(__hfma(half(z + 0x1p-11f), half(1 + 0x1p-10f), one)) == 0x3c01);
    CHECK(__high2float(__hmul2(__floats2half2_rn(z, 3), __half2half2(one + one))) == 6);
    for (int bits = i; bits < 0x7bff; bits += 4) {
      const float low = __short_as_half(bits), high = __short_as_half(bits + 1), middle = (low + high) / 2;
      CHECK(low == ldexpf(bits < 0x400 ? 2 * bits : 0x400 + bits % 0x400, bits / 0x400 - 25));
      CHECK(__half_as_short(low) == bits && __half_as_ushort(-middle) == 0x8000 + bits + bits % 2);
      CHECK(__half_as_short(middle * (1 + 1e-12)) == bits + 1 && __half_as_short(nextafterf(middle, 0)) == bits);
    }
    CHECK(__hisinf(half(z + 65520)) == 1 && __hisnan(half(z / z)) && half(z + 1e-30f) == half(0));
    __shared__ half sums[2]; sums[i % 2] = 0; __syncthreads();
    atomicAdd(&sums[1], one); __syncthreads();
    CHECK(sums[0] == half(0) && sums[1] == half(4));)",
                 "#include <cuda_fp16.h>");
}

BOOST_AUTO_TEST_CASE(a_text_may_bring_its_own_half_through_inline_ptx) {
  check_in_block(1, R"(CHECK(__float2half_ru(zero + 1.0001f).x == 0x3c01);
    int low, high; double whole;
    asm volatile("mov.b64 { %0, %1 }, %2;" : "=r"(low), "=r"(high) : "d"(zero - 2.0));
    asm("mov.b64 %0, {%2,%1};" : "=d"(whole) : "r"(high), "r"(low));
    CHECK(low == 0 && high == int(0xc0000000) && whole == -2);
    CHECK(umin(1, 2) == 9);)",
                 R"(typedef unsigned long long uint64_t;
    __device__ unsigned umin(unsigned, unsigned) { return 9; }
    struct __align__(2) __half { unsigned short x; };
    __device__ __half __float2half_ru(float f) {
      __half h;
      asm("{cvt.rp.f16.f32 %0, %1;}" : "=h"(h.x) : "f"(f));
      return h;
    })");
}

BOOST_AUTO_TEST_CASE(a_shift_by_the_width_or_more_leaves_no_bit) {
  check_in_block(64, R"(const unsigned below = ~0u >> (32 - i % 32);
    CHECK(__popc(below) == i % 32 && (1u << i == 0) == (i >= 32));
    CHECK(-8 >> (i + 32) == -1 && 1ull << (64 + zero) == 0 && down<32>(i + 1) == 0);)",
                 R"(#pragma clang diagnostic ignored "-Wshift-count-overflow"
template <int N> __device__ unsigned down(unsigned x) { return x >> N; })");
}

BOOST_AUTO_TEST_CASE(fast_maths_keeps_the_order_of_sums_and_leaves_doubles_alone) {
  const auto code = cuda(R"(__global__ void test(int* result, float large, float small, double x) {
      const float lost = small - ((large + small) - large);
      *result = (lost == small) + 2 * (x / 49 == 1);
    })",
                         kiln::codelet_options{}.fast_math());
  run(1, 1, code.kernel("test"), cells, 0x1p30F, 1.F, 49.0);
  BOOST_TEST(cell() == 3);
}

BOOST_AUTO_TEST_CASE(other_ptx_runs_on_nvidia_and_fails_by_name_elsewhere) {
  constexpr std::uint32_t nvidia = 0x10de;
  const auto code = cuda(R"(__global__ void highest(int* x, int bits) {
    asm("bfind.u32 %0, %1;" : "=r"(*x) : "r"(bits));
  })");
  const auto launch = [&] { run(1, 1, code.kernel("highest"), cells, 37); };
  if (queue.get_device().get_info<sycl::info::device::vendor_id>() == nvidia) {
    launch();
    BOOST_TEST(cell() == 5);
  } else {
    check_contains(message_of(sycl::errc::build, launch), "asm(\"bfind.u32 %0, %1;\")");
  }
}

BOOST_AUTO_TEST_CASE(what_is_not_provided_fails_by_name) {
  const auto options = kiln::codelet_options{}.cuda();
  check_contains(diagnostics_for("#include <mma.h>", options), "'mma.h' file not found");
  check_contains(diagnostics_for("__global__ void f(float* x) { *x = tex1Dfetch(0, 0); }", options),
                 "'tex1Dfetch'");
  const auto code = cuda(R"(__constant__ int unset[2];
    __global__ void assembly(int* x) { asm("bsr %1, %0" : "=r"(*x) : "r"(x[1])); }
    __global__ void constant(int* x) { *x = unset[*x]; })");
  check_contains(message_of(sycl::errc::build, [&] { run(1, 1, code.kernel("assembly"), cells); }),
                 "asm(\"bsr %1, %0\")");
  check_contains(message_of(sycl::errc::build, [&] { run(1, 1, code.kernel("constant"), cells); }),
                 "'unset'");
}

BOOST_AUTO_TEST_SUITE_END()
