// Lays out an object's sections, resolves its symbols and applies its relocations.
#include "host/native/loaded_object.hpp"

#include "base/error.hpp"
#include "host/native/relocation.hpp"
#include "host/native/symbols.hpp"

#include <cerrno>
#include <cstring>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

namespace kiln::host {
namespace {

[[noreturn]] void reject(std::string_view why) {
  fail(errc::build, "cannot load a kernel's native code: ", why);
}

std::size_t align_up(std::size_t value, std::size_t alignment) {
  return alignment > 1 ? (value + alignment - 1) / alignment * alignment : value;
}

} // namespace

/// The mapping holds code, then a stub for each symbol, then from a new page constants and a
/// pointer to each symbol. Kernels have no writable data.
class loaded_object::linker {
public:
  linker(loaded_object& object, std::string_view elf) : object_(object), elf_(elf) {}

  void link() {
    read_tables();
    map_sections();
    resolve_symbols();
    for (const Elf64_Shdr& header : headers_) {
      if (header.sh_type == SHT_RELA && section(header.sh_info) != nullptr) {
        relocate(header);
      }
    }
    protect();
  }

private:
  std::string_view bytes(std::size_t offset, std::size_t size) const {
    if (offset > elf_.size() || size > elf_.size() - offset) {
      reject("it is cut short");
    }
    return elf_.substr(offset, size);
  }

  template <typename Entry>
  std::vector<Entry> table(std::size_t offset, std::size_t size) const {
    const std::string_view source = bytes(offset, size);
    std::vector<Entry> entries(size / sizeof(Entry));
    source.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(Entry));
    return entries;
  }

  std::byte* section(std::size_t index) const {
    return index < headers_.size() ? object_.sections_[index] : nullptr;
  }

  void read_tables() {
    const Elf64_Ehdr file = table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).front();
    if (std::memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_ident[EI_CLASS] != ELFCLASS64 ||
        file.e_type != ET_REL || file.e_machine != elf_machine) {
      reject("it is not an ELF object for this processor");
    }
    headers_ = table<Elf64_Shdr>(file.e_shoff, file.e_shnum * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& header : headers_) {
      if (header.sh_type == SHT_SYMTAB && header.sh_link < headers_.size()) {
        symbols_ = table<Elf64_Sym>(header.sh_offset, header.sh_size);
        names_ = bytes(headers_[header.sh_link].sh_offset, headers_[header.sh_link].sh_size);
      }
    }
    if (symbols_.empty() || !names_.ends_with('\0')) {
      reject("it has no symbols");
    }
  }

  void map_sections() {
    constexpr std::size_t not_loaded = SIZE_MAX;
    std::vector<std::size_t> offsets(headers_.size(), not_loaded);
    std::size_t size = 0;
    const auto place = [&](Elf64_Xword flags) {
      for (std::size_t i = 0; i < headers_.size(); ++i) {
        if ((headers_[i].sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == flags) {
          offsets[i] = align_up(size, headers_[i].sh_addralign);
          if (__builtin_add_overflow(offsets[i], headers_[i].sh_size, &size) || size > INT32_MAX) {
            reject("it is larger than 2 GiB");
          }
        }
      }
    };
    place(SHF_ALLOC | SHF_EXECINSTR);
    stubs_ = align_up(size, stub_bytes);
    object_.code_bytes_ = stubs_ + symbols_.size() * stub_bytes;
    constants_ = size = align_up(object_.code_bytes_, sysconf(_SC_PAGESIZE));
    place(SHF_ALLOC);
    pointers_ = align_up(size, sizeof(void*));
    size = pointers_ + symbols_.size() * sizeof(void*);

    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
      fail(errc::memory_allocation, "cannot map a kernel's native code: ", std::strerror(errno));
    }
    object_.memory_ = {static_cast<std::byte*>(start), unmapper{size}};
    object_.sections_.resize(headers_.size());
    for (std::size_t i = 0; i < headers_.size(); ++i) {
      if (offsets[i] == not_loaded) {
        continue;
      }
      object_.sections_[i] = at(offsets[i]);
      if (headers_[i].sh_type != SHT_NOBITS) {
        const std::string_view content = bytes(headers_[i].sh_offset, headers_[i].sh_size);
        std::memcpy(at(offsets[i]), content.data(), content.size());
      }
    }
  }

  std::byte* at(std::size_t offset) const { return object_.memory_.get() + offset; }
  void** pointer_to(std::size_t symbol) const {
    return reinterpret_cast<void**>(at(pointers_)) + symbol;
  }
  std::byte* stub_for(std::size_t symbol) const { return at(stubs_ + symbol * stub_bytes); }

  void resolve_symbols() {
    for (std::size_t i = 1; i < symbols_.size(); ++i) {
      const Elf64_Sym& symbol = symbols_[i];
      const char* name = symbol.st_name < names_.size() ? names_.data() + symbol.st_name : "";
      if (symbol.st_shndx == SHN_UNDEF) {
        *pointer_to(i) = find_library_symbol(name);
        write_stub(stub_for(i), *pointer_to(i));
      } else if (std::byte* start = section(symbol.st_shndx)) {
        *pointer_to(i) = start + symbol.st_value;
        if (ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL) {
          object_.globals_.emplace_back(name, *pointer_to(i));
        }
      }
    }
  }

  void relocate(const Elf64_Shdr& header) {
    const std::size_t size = headers_[header.sh_info].sh_size;
    for (const Elf64_Rela& entry : table<Elf64_Rela>(header.sh_offset, header.sh_size)) {
      const std::size_t symbol = ELF64_R_SYM(entry.r_info);
      if (symbol >= symbols_.size() || entry.r_offset >= size) {
        reject("a relocation lies outside it");
      }
      void* address = *pointer_to(symbol);
      const relocation fix{
          .type = static_cast<std::uint32_t>(ELF64_R_TYPE(entry.r_info)),
          .place = {section(header.sh_info) + entry.r_offset, size - entry.r_offset},
          .symbol = address,
          .callee = symbols_[symbol].st_shndx == SHN_UNDEF ? stub_for(symbol) : address,
          .pointer = pointer_to(symbol),
          .addend = entry.r_addend};
      if (!apply(fix)) {
        reject(concat("a relocation of type ", fix.type, " cannot be applied"));
      }
    }
  }

  void protect() const {
    const std::size_t size = object_.memory_.get_deleter().bytes;
    if (mprotect(at(0), constants_, PROT_READ | PROT_EXEC) != 0 ||
        mprotect(at(constants_), size - constants_, PROT_READ) != 0) {
      reject(concat("the system refuses executable memory: ", std::strerror(errno)));
    }
    __builtin___clear_cache(reinterpret_cast<char*>(at(0)),
                            reinterpret_cast<char*>(at(object_.code_bytes_)));
  }

  loaded_object& object_;
  std::string_view elf_;
  std::vector<Elf64_Shdr> headers_;
  std::vector<Elf64_Sym> symbols_;
  std::string_view names_;
  std::size_t stubs_ = 0;
  std::size_t constants_ = 0;
  std::size_t pointers_ = 0;
};

loaded_object::loaded_object(std::string_view elf) { linker(*this, elf).link(); }

void loaded_object::unmapper::operator()(std::byte* start) const { munmap(start, bytes); }

void* loaded_object::find(std::string_view name) const {
  for (const auto& [global, address] : globals_) {
    if (global == name) {
      return address;
    }
  }
  reject(concat("it does not define ", name));
}

} // namespace kiln::host
