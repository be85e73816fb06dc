// The device library's polynomials, lowest term first. Written by fit-polynomials.py.
#pragma once

namespace kiln::devicelib {

template <typename T>
struct coefficients;

template <>
struct coefficients<float> {
  /// exp(r) = 1 + r + r^2 P(r)
  static constexpr float exp[] = {0x1.fffffep-2F, 0x1.5554aep-3F, 0x1.555724p-5F, 0x1.1228e8p-7F,
                                  0x1.6b635cp-10F};
  /// exp2(r) = 1 + r P(r)
  static constexpr float exp2[] = {0x1.62e43p-1F, 0x1.ebfbd8p-3F,  0x1.c6af78p-5F,
                                   0x1.3b30bp-7F, 0x1.5f0a66p-10F, 0x1.3f906cp-13F};
  /// log(1 + f) = f + f^2 P(f)
  static constexpr float log[] = {-0x1.fffff6p-2F, 0x1.5556fap-2F, -0x1.0005c4p-2F, 0x1.98d2e8p-3F,
                                  -0x1.532f9p-3F,  0x1.3156dap-3F, -0x1.26150cp-3F, 0x1.69412cp-4F};
  /// 1 / cbrt(1 + f) = P(f), as a first guess
  static constexpr float cbrt[] = {0x1.fffccap-1F, -0x1.54e704p-2F, 0x1.cba5dcp-3F, -0x1.828282p-3F,
                                   0x1.056508p-3F};
  /// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2)
  static constexpr float long_log[] = {0x1.999a04p-2F, 0x1.245122p-2F, 0x1.dfdaf2p-3F};
  /// sin(r) = r + r^3 P(r^2)
  static constexpr float sin[] = {-0x1.555544p-3F, 0x1.1106dcp-7F, -0x1.992746p-13F};
  /// cos(r) = 1 + r^2 P(r^2)
  static constexpr float cos[] = {-0x1p-1F, 0x1.55554ap-5F, -0x1.6c0c26p-10F, 0x1.99e6cp-16F};
  /// sin(pi r) = r P(r^2)
  static constexpr float sinpi[] = {0x1.921fb6p+1F, -0x1.4abbeep+2F, 0x1.466be6p+1F,
                                    -0x1.2f7c3ep-1F};
  /// cos(pi r) = 1 + r^2 P(r^2)
  static constexpr float cospi[] = {-0x1.3bd3ccp+2F, 0x1.03c1b6p+2F, -0x1.55b684p+0F,
                                    0x1.d61e28p-3F};
  /// atan(t) = t + t^3 P(t^2)
  static constexpr float atan[] = {-0x1.5554d6p-2F, 0x1.9977dep-3F, -0x1.23022cp-3F, 0x1.b49da6p-4F,
                                   -0x1.34c87p-4F,  0x1.60b174p-5F, -0x1.0a9736p-6F, 0x1.7bafep-9F};
  /// asin(s) = s + s^3 P(s^2)
  static constexpr float asin[] = {0x1.5555cap-3F, 0x1.3301acp-4F, 0x1.74808cp-5F, 0x1.8c2538p-6F,
                                   0x1.59652cp-5F};
  /// erfc(x)^(-1/8) = 1 + x P(x) / 8
  static constexpr float erf[] = {0x1.20dd74p+0F,   0x1.6eb21p-1F,  0x1.91e7a4p-3F,
                                  0x1.c1f826p-6F,   0x1.38059ap-7F, 0x1.c42654p-9F,
                                  -0x1.47e9e4p-11F, 0x1.1352a8p-12F};
  /// (1 + 2 x) exp(x^2) erfc(x) = 1 + v P(2 v - 1), where v = x / (x + 3)
  static constexpr float erfc[] = {0x1.03148ep-1F,   -0x1.8df4ccp-1F, 0x1.5d3fap-1F,
                                   -0x1.b0fd78p-2F,  0x1.79a904p-3F,  -0x1.869b82p-5F,
                                   -0x1.7d2a06p-12F, 0x1.396e08p-8F,  -0x1.5795cap-12F};
};

template <>
struct coefficients<double> {
  /// exp(r) = 1 + r + r^2 P(r)
  static constexpr double exp[] = {
      0x1.0000000000005p-1,  0x1.555555555553dp-3,  0x1.55555555520f4p-5,  0x1.1111111118213p-7,
      0x1.6c16c17f39981p-10, 0x1.a01a01798ab29p-13, 0x1.a019a677bf8e8p-16, 0x1.71de7e3f1bf17p-19,
      0x1.28a2c0e91cee8p-22, 0x1.ae7b03344ef6ap-26};
  /// exp2(r) = 1 + r P(r)
  static constexpr double exp2[] = {
      0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a5p-3,  0x1.c6b08d704a122p-5,  0x1.3b2ab6fb9ffb3p-7,
      0x1.5d87fe78a111cp-10, 0x1.4309130f139cbp-13, 0x1.ffcbfc595bcf6p-17, 0x1.62bfc71ea7788p-20,
      0x1.b5253f6036401p-24, 0x1.e61c1058a1947p-28, 0x1.e9471c875b804p-32};
  /// 2 atanh(s) = 2 s + s^3 P(s^2)
  static constexpr double log[] = {0x1.5555555555595p-1, 0x1.999999997f26cp-2, 0x1.249249427c47dp-2,
                                   0x1.c71c51a26870dp-3, 0x1.746652b1500b2p-3, 0x1.399fd376aebe3p-3,
                                   0x1.2f17efa94bb3cp-3};
  /// 1 / cbrt(1 + f) = P(f), as a first guess
  static constexpr double cbrt[] = {0x1.fffcca51b8726p-1, -0x1.54e702148dc37p-2,
                                    0x1.cba5b4e347bb2p-3, -0x1.8282b89332d9cp-3,
                                    0x1.0566198aaeb62p-3};
  /// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2)
  static constexpr double long_log[] = {
      0x1.9999999999b48p-2, 0x1.2492492455679p-2, 0x1.c71c72306f502p-3, 0x1.745ce8f051fa9p-3,
      0x1.3b1f14b1a9783p-3, 0x1.0f7c6f79aa941p-3, 0x1.0e614a7ab0ceap-3};
  /// sin(r) = r + r^3 P(r^2)
  static constexpr double sin[] = {-0x1.5555555555548p-3,  0x1.111111110f721p-7,
                                   -0x1.a01a019be5602p-13, 0x1.71de3550670d7p-19,
                                   -0x1.ae5e46b576e3fp-26, 0x1.5d89a8b92af4p-33};
  /// cos(r) = 1 + r^2 P(r^2)
  static constexpr double cos[] = {-0x1p-1,
                                   0x1.555555555554bp-5,
                                   -0x1.6c16c16c1500ap-10,
                                   0x1.a01a019c8c5e2p-16,
                                   -0x1.27e4f7ee2b497p-22,
                                   0x1.1ee9d887654d2p-29,
                                   -0x1.8fa4534553e9bp-37};
  /// sin(pi r) = r P(r^2)
  static constexpr double sinpi[] = {
      0x1.921fb54442d18p+1, -0x1.4abbce625be09p+2, 0x1.466bc67754fe4p+1, -0x1.32d2ccdfe644ap-1,
      0x1.50782d5b6b2d1p-4, -0x1.e2fe733e88a92p-8, 0x1.e356905f06f74p-12};
  /// cos(pi r) = 1 + r^2 P(r^2)
  static constexpr double cospi[] = {
      -0x1.3bd3cc9be45dep+2, 0x1.03c1f081b5a65p+2, -0x1.55d3c7e3c2d7bp+0, 0x1.e1f5067b057f8p-3,
      -0x1.a6d1e6b52f412p-6, 0x1.f9c840cb5747p-10, -0x1.b14b5b3de0d19p-14};
  /// atan(t) = t + t^3 P(t^2)
  static constexpr double atan[] = {
      -0x1.5555555555437p-2,  0x1.9999999982c77p-3,  -0x1.2492491f65ed2p-3, 0x1.c71c709294a1cp-4,
      -0x1.745d01847cd36p-4,  0x1.3b12ac303b998p-4,  -0x1.11086ddbb7e71p-4, 0x1.e1763470373bfp-5,
      -0x1.ad2b81889b8aap-5,  0x1.7eceeea5eb232p-5,  -0x1.4f161e5fa6c0bp-5, 0x1.16c4dff94aaabp-5,
      -0x1.a6503e0b3938cp-6,  0x1.15541e143a5aep-6,  -0x1.2bb1d6a0a8843p-7, 0x1.f6a73b4bcca0cp-9,
      -0x1.2f1a33ae7e8acp-10, 0x1.cfface9f2fdfep-13, -0x1.50c141e35a9dep-16};
  /// asin(s) = s + s^3 P(s^2)
  static constexpr double asin[] = {
      0x1.555555555538fp-3, 0x1.333333336e26dp-4, 0x1.6db6db42dc67cp-5,  0x1.f1c72c11eeafep-6,
      0x1.6e89f85557e58p-6, 0x1.1c6ba0146a008p-6, 0x1.c70301f298704p-7,  0x1.8e9fc26940bb2p-7,
      0x1.ad039c008b9f5p-8, 0x1.3f20bef217577p-6, -0x1.08868a923d7cdp-6, 0x1.04fbc67cdbda1p-5};
  /// erfc(x)^(-1/8) = 1 + x P(x) / 8
  static constexpr double erf[] = {
      0x1.20dd750429b6cp+0,   0x1.6eb167b8303d6p-1,   0x1.9209b30f5b059p-3,   0x1.bd065ad8e2313p-6,
      0x1.4d2ccba1f5e98p-7,   0x1.68816ffbea573p-9,   -0x1.e37d70fec2513p-13, 0x1.12c2b4eb8aeaep-13,
      0x1.b9790a0f1e263p-15,  -0x1.bdb7d4f79c6b3p-16, 0x1.41f6a3fbeef4p-18,   0x1.95d395eded16bp-19,
      -0x1.67fd42ca4c019p-19, 0x1.40a00b6e2463fp-20,  -0x1.898470876fabdp-22, 0x1.64e630fb98ffap-24,
      -0x1.e13cdc60048a8p-27, 0x1.d79b408217ca7p-30,  -0x1.3dab84918b1ep-33,  0x1.06e026f456069p-37,
      -0x1.90027c46f5266p-43};
  /// (1 + 2 x) exp(x^2) erfc(x) = 1 + v P(2 v - 1), where v = x / (x + 3)
  static constexpr double erfc[] = {
      0x1.03148b5f9261dp-1,   -0x1.8df4cdbd61a8bp-1,  0x1.5d40a2324c5ep-1,   -0x1.b0fdddbee4edbp-2,
      0x1.79703b437f19bp-3,   -0x1.86984b2d97506p-5,  0x1.2387226b475c6p-13, 0x1.426c14e52e7d5p-8,
      -0x1.2b789a02e52cfp-10, -0x1.b58ab4fca2f6cp-12, 0x1.b2032ec89bc87p-13, 0x1.6abece29cb228p-15,
      -0x1.17b9af559081ep-15, -0x1.cb6e94732aebap-18, 0x1.69baae5f1dc5ep-18, 0x1.9c1b2531da317p-20,
      -0x1.c142b695386ecp-21, -0x1.8d6238c98725p-22,  0x1.d0b562e577ad8p-24, 0x1.3b7054dfbf616p-24,
      -0x1.1bcbdedd6f5d4p-27, -0x1.17b97c711b1bp-27};
};

} // namespace kiln::devicelib
