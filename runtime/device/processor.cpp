// Reads the processor's description from cpuid and from the kernel.
#include "device/processor.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cpuid.h>
#include <cstdio>
#include <cstring>
#include <memory>
#include <unistd.h>

namespace kiln::runtime {
namespace {

struct registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

/// A hypervisor traps each cpuid, so leaves are checked against limits that are read once.
class cpuid_reader {
public:
  const registers basic = read(0, 0);

  registers operator()(unsigned leaf, unsigned subleaf = 0) const {
    const unsigned limit = leaf >= first_extended_leaf ? last_extended_leaf_ : basic.eax;
    return leaf <= limit ? read(leaf, subleaf) : registers{};
  }

private:
  static registers read(unsigned leaf, unsigned subleaf) {
    registers out;
    __cpuid_count(leaf, subleaf, out.eax, out.ebx, out.ecx, out.edx);
    return out;
  }

  static constexpr unsigned first_extended_leaf = 0x80000000;
  unsigned last_extended_leaf_ = read(first_extended_leaf, 0).eax;
};

std::string trimmed_text(const void* bytes, std::size_t size) {
  const auto* characters = static_cast<const char*>(bytes);
  std::string text(characters, strnlen(characters, size));
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

/// The register files that the operating system saves.
unsigned enabled_state(const registers& features) {
  unsigned low = 0;
  if ((features.ecx & bit_OSXSAVE) != 0) {
    asm("xgetbv" : "=a"(low) : "c"(0) : "edx");
  }
  return low;
}

void identify(processor& cpu) {
  const cpuid_reader cpuid;
  const std::array vendor{cpuid.basic.ebx, cpuid.basic.edx, cpuid.basic.ecx};
  cpu.vendor = trimmed_text(vendor.data(), sizeof vendor);
  if (cpu.vendor == "AuthenticAMD") {
    cpu.vendor = "AMD";
    cpu.vendor_id = 0x1022;
  } else if (cpu.vendor == "GenuineIntel") {
    cpu.vendor = "Intel";
    cpu.vendor_id = 0x8086;
  }
  const std::array brand{cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004)};
  cpu.name = trimmed_text(brand.data(), sizeof brand);

  const registers features = cpuid(1);
  const registers newer = cpuid(7);
  const registers newest = cpuid(7, 1);
  const registers extended = cpuid(0x80000001);
  const unsigned state = enabled_state(features);
  constexpr unsigned avx_state = 0x6;
  constexpr unsigned avx512_state = 0xe6;
  if ((newer.ebx & bit_AVX512BW) != 0 && (state & avx512_state) == avx512_state) {
    cpu.vector_bytes = 64;
  } else if ((features.ecx & bit_AVX) != 0 && (state & avx_state) == avx_state) {
    cpu.vector_bytes = 32;
  }
  cpu.identity = concat("x86-64 ", cpu.vendor);
  for (const unsigned word :
       {features.eax, features.ecx, features.edx, newer.ebx, newer.ecx, newer.edx, newest.eax,
        newest.edx, extended.ecx, extended.edx, state}) {
    cpu.identity += concat(' ', word);
  }
}

/// The first number that `format` finds on a line of a file, or zero.
double scan_file(const char* path, const char* format) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path, "re"), std::fclose);
  double value = 0;
  char line[256];
  while (file && std::fgets(line, sizeof line, file.get()) != nullptr &&
         std::sscanf(line, format, &value) != 1) {
  }
  return value;
}

/// The kernel knows the cache that one core uses. On AMD, sysconf may add up the whole socket's.
std::uint64_t last_cache_bytes() {
  for (const int index : {3, 2}) {
    const std::string path = concat("/sys/devices/system/cpu/cpu0/cache/index", index, "/size");
    if (const double kibibytes = scan_file(path.c_str(), "%lfK"); kibibytes > 0) {
      return static_cast<std::uint64_t>(kibibytes) << 10;
    }
  }
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
}

} // namespace

const processor& this_processor() {
  // Never destroyed: kernels may be launched while the process exits.
  static const processor* const described = [] {
    auto* cpu = new processor;
    identify(*cpu);
    if (cpu->name.empty()) {
      cpu->name = concat(cpu->vendor, " processor");
    }
    cpu->sub_group_size = cpu->vector_bytes / sizeof(float);
    cpu->cache_bytes = last_cache_bytes();
    return cpu;
  }();
  return *described;
}

std::uint32_t clock_megahertz() {
  const double kilohertz =
      scan_file("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "%lf");
  return kilohertz > 0 ? kilohertz / 1000 : scan_file("/proc/cpuinfo", "cpu MHz : %lf");
}

} // namespace kiln::runtime
