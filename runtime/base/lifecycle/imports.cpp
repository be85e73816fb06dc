// Tells which of Kiln's functions the program was linked to call.
#include "base/lifecycle/imports.hpp"

#include <algorithm>
#include <link.h>
#include <span>
#include <vector>

namespace kiln {
namespace {

/// The object's table of dynamic names, or nothing unless it needs libkiln.
std::string_view names_in(const dl_phdr_info& object) {
  const std::span segments(object.dlpi_phdr, object.dlpi_phnum);
  const auto dynamic = std::ranges::find(segments, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
  if (dynamic == segments.end()) {
    return {};
  }
  ElfW(Addr) start = 0;
  std::size_t bytes = 0;
  std::vector<std::size_t> needed;
  for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) {
      // The loader relocates the entries only where it can write them.
      start = entry->d_un.d_ptr + (entry->d_un.d_ptr < object.dlpi_addr ? object.dlpi_addr : 0);
    } else if (entry->d_tag == DT_STRSZ) {
      bytes = entry->d_un.d_val;
    } else if (entry->d_tag == DT_NEEDED) {
      needed.push_back(entry->d_un.d_val);
    }
  }
  const std::string_view names(reinterpret_cast<const char*>(start), bytes);
  return std::ranges::any_of(
             needed, [&](std::size_t at) { return names.substr(at).starts_with("libkiln"); })
             ? names
             : "";
}

} // namespace

bool program_imports(std::initializer_list<std::string_view> parts) {
  return dl_iterate_phdr(
             [](dl_phdr_info* object, std::size_t, void* wanted) -> int {
               const std::string_view names = names_in(*object);
               return std::ranges::any_of(*static_cast<decltype(parts)*>(wanted),
                                          [&](auto part) { return names.find(part) != names.npos; })
                          ? 1
                          : 0;
             },
             &parts) != 0;
}

} // namespace kiln
