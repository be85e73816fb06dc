// What kiln++ --dpcpp adds: DPC++'s macros, and Clang's counterparts of its flags.
#include "dpcpp.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace kiln::driver {
namespace {

/// A flag that ends in `*` stands for all that start so. A replacement is any number of words.
struct rule {
  std::string_view flag;
  std::string_view text;
};

constexpr rule replacements[] = {
    // DPC++'s `fast` honours infinities and NaNs, and `fast=2` does not.
    {"-fp-model=fast", "-ffast-math -fno-finite-math-only"},
    {"-fp-model=fast=1", "-ffast-math -fno-finite-math-only"},
    {"-fp-model=fast=2", "-ffast-math"},
    {"-fp-model=precise", "-fno-fast-math -ffp-contract=on"},
    {"-fp-model=source", "-fno-fast-math -ffp-contract=on"},
    {"-fp-model=consistent", "-fno-fast-math -ffp-contract=off"},
    {"-fp-model=strict", "-fno-fast-math -ffp-contract=off"},
    {"-fma", "-ffp-contract=on"},
    {"-no-fma", "-ffp-contract=off"},

    {"-qopenmp", "-fopenmp"},
    {"-fiopenmp", "-fopenmp"},
    {"-qno-openmp", "-fno-openmp"},
    {"-qopenmp-simd", "-fopenmp-simd"},
    {"-fiopenmp-simd", "-fopenmp-simd"},
    {"-qno-openmp-simd", "-fno-openmp-simd"},

    {"-xHost", "-march=native"},
    {"-xhost", "-march=native"},
    {"-xHOST", "-march=native"},
    {"-xSSE2", "-march=x86-64"},
    {"-xSSE4.2", "-march=nehalem"},
    {"-xAVX", "-march=sandybridge"},
    {"-xCORE-AVX-I", "-march=ivybridge"},
    {"-xALDERLAKE", "-march=alderlake"},
    {"-xSKYLAKE-AVX512", "-march=skylake-avx512"},
    {"-xCASCADELAKE", "-march=cascadelake"},
    {"-xCORE-AVX2", "-march=haswell"},
    {"-xCORE-AVX512", "-march=skylake-avx512"},
    {"-xCOMMON-AVX512", "-march=x86-64-v4"},
    {"-xICELAKE-SERVER", "-march=icelake-server"},
    {"-xSAPPHIRERAPIDS", "-march=sapphirerapids"},
    {"-ipo", "-flto=thin"},
    {"-debug=none", ""},
    {"-debug=*", "-g"},
    {"-debug", "-g"},

    // Tuning, reports, and choices of a device's compiler, which Kiln makes at run time.
    {"-Xs*", ""},
    {"-ax*", ""},
    {"-qopt-*", ""},
    {"-qno-opt-*", ""},
    {"-fimf-*", ""},
    {"-ftarget-*", ""},
    {"-foffload-fp32-prec-*", ""},
    {"-fno-offload-fp32-prec-*", ""},
    {"--offload-arch=*", ""},
    {"--offload-compress*", ""},
    {"--cuda-gpu-arch=*", ""},
    {"--cuda-path=*", ""},
    {"--rocm-path=*", ""},
    {"-fp-speculation=*", ""},
    {"-Wno-sycl-*", ""},
    {"-Wsycl-*", ""},
    {"-Wno-incorrect-sub-group-size", ""},
    {"-flink-huge-device-code", ""},
    {"-fpreview-breaking-changes", ""},
    {"-Rno-debug-disables-optimization", ""},
    {"-Wno-debug-disables-optimization", ""},
    {"-Xcuda-ptxas=*", ""},
    {"-Xdevice-post-link=*", ""},
    {"-Xclang=-fsycl*", ""},
    {"-mllvm=-enable-global-offset*", ""},
    {"-fgpu-inline-threshold=*", ""},
    {"-fno-system-debug", ""},
    {"-vec-threshold*", ""},
    {"-fsycl-default-sub-group-size=32", ""},

    // Permissions that Kiln does not use.
    {"-ftz", ""},
    {"-no-ftz", ""},
    {"-fcuda-flush-denormals-to-zero", ""},
    {"-no-prec-div", ""},
    {"-no-prec-sqrt", ""},
    {"-fno-alias", ""},

    // Intel's own libraries.
    {"-static-intel", ""},
    {"-shared-intel", ""},
    {"-no-intel-lib*", ""},
    {"-limf", ""},
    {"-lsvml", ""},
    {"-lsycl", ""}};

/// A rule has the word after one of these behind an `=`.
constexpr std::string_view take_a_word[] = {"-Xs",
                                            "-Xspirv-translator",
                                            "-Xdevice-post-link",
                                            "-Xcuda-ptxas",
                                            "-Xclang",
                                            "-mllvm",
                                            "-fp-model",
                                            "--offload-arch",
                                            "-fsycl-default-sub-group-size"};

constexpr rule refusals[] = {
    {"-fp-model=*", "Kiln knows no such model"},
    {"-fsycl-default-sub-group-size=*",
     "the default is 32; give a kernel [[sycl::reqd_sub_group_size]]"},
    {"-qmkl*", "Kiln has no oneMKL"},
    {"-fintelfpga", "Kiln has no FPGA devices"},
    {"-fopenmp-targets=*", "Kiln does not offload OpenMP"},
    {"-save-temps*", "a device pass needs the source as it was before preprocessing"},
    {"--save-temps*", "a device pass needs the source as it was before preprocessing"}};

constexpr std::string_view debug_levels[] = {"none", "minimal", "full", "all", "extended"};

const rule* find_rule(const auto& rules, std::string_view flag) {
  const rule* found = std::ranges::find_if(rules, [&](const rule& candidate) {
    return candidate.flag.ends_with('*')
               ? flag.starts_with(candidate.flag.substr(0, candidate.flag.size() - 1))
               : flag == candidate.flag;
  });
  return found != std::end(rules) ? found : nullptr;
}

} // namespace

bool is_dpcpp_name(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name == "icpx" || name == "dpcpp" || name == "clang++";
}

bool optimizes_by_default(std::string_view path) {
  return is_dpcpp_name(path) && !path.ends_with("clang++");
}

// The versions are recent enough for projects to take their current paths. __INTEL_LLVM_COMPILER is
// left out: it promises the pragmas of Intel's own compiler for the host.
std::vector<std::string> dpcpp_macros() {
  return {"-D__KILN_DPCPP__=1",
          "-DKILN_FILESYSTEM_HEADER=",
          "-DKILN_PARTIAL_GROUPS=",
          "-DKILN_WARP_SUB_GROUPS=",
          "-DKILN_WIDE_QUEUE=",
          "-D__SYCL_COMPILER_VERSION=20250101",
          "-D__LIBSYCL_MAJOR_VERSION=8",
          "-D__LIBSYCL_MINOR_VERSION=0",
          "-D__LIBSYCL_PATCH_VERSION=0",
          "-D__SYCL_UNNAMED_LAMBDA__=1",
          "-DSYCL_IMPLEMENTATION_INTEL=1",
          "-DSYCL_IMPLEMENTATION_ONEAPI=1"};
}

std::optional<translated_flag> translate_dpcpp_flag(std::string_view flag, std::string_view next) {
  translated_flag result{.takes_next =
                             std::ranges::count(take_a_word, flag) != 0 ||
                             flag.starts_with("-Xspirv-translator=") ||
                             (flag == "-debug" && std::ranges::count(debug_levels, next) != 0)};
  const std::string whole = result.takes_next ? concat(flag, "=", next) : std::string(flag);
  if (const rule* found = find_rule(replacements, whole)) {
    std::istringstream words{std::string(found->text)};
    for (std::string word; words >> word;) {
      result.replacement.push_back(word);
    }
    return result;
  }
  if (const rule* found = find_rule(refusals, whole)) {
    throw std::runtime_error(concat("'", whole, "' cannot be used with --dpcpp: ", found->text));
  }
  return std::nullopt;
}

} // namespace kiln::driver
