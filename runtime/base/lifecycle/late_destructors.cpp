// Loads a library so that the program's static destructors can still use it.
#include "base/lifecycle/late_destructors.hpp"

#include "base/files.hpp"
#include "base/lifecycle/hook_list.hpp"
#include "base/text.hpp"

#include <array>
#include <cstddef>
#include <dlfcn.h>
#include <link.h>
#include <span>
#include <sys/mman.h>

namespace kiln {
namespace {

struct destructor {
  void (*destroy)(void*);
  void* object;
};

constinit hook_list<destructor> destructors;
constinit hook_list<Elf64_Addr> redirected_libraries;

/// Takes the place of `__cxa_atexit`.
int register_late(void (*destroy)(void*), void* object, void* /*binary*/) {
  destructors.add({destroy, object});
  return 0;
}

[[gnu::destructor, clang::no_sanitize("function")]] void run_late_destructors() {
  for (const auto* next = destructors.newest(); next != nullptr; next = next->older) {
    next->hook.destroy(next->hook.object);
  }
}

/// The loader has made whole pages of `read_only` read-only.
void overwrite(Elf64_Addr slot, Elf64_Addr base, const Elf64_Phdr& read_only) {
  const Elf64_Addr page = sysconf(_SC_PAGESIZE);
  const Elf64_Addr begin = (base + read_only.p_vaddr) / page;
  const Elf64_Addr end = (base + read_only.p_vaddr + read_only.p_memsz) / page;
  const bool is_protected = begin <= slot / page && slot / page < end;
  void* start = reinterpret_cast<void*>(slot / page * page);
  if (is_protected && mprotect(start, page, PROT_READ | PROT_WRITE) != 0) {
    return;
  }
  *reinterpret_cast<decltype(&register_late)*>(slot) = register_late;
  if (is_protected) {
    mprotect(start, page, PROT_READ);
  }
}

void redirect_registrations(const dl_phdr_info& binary) {
  Elf64_Phdr read_only{};
  std::array<Elf64_Xword, DT_NUM> value{};
  std::size_t relative_count = 0; // These come first, name no symbol, and are most of LLVM's.
  for (const Elf64_Phdr& segment : std::span(binary.dlpi_phdr, binary.dlpi_phnum)) {
    if (segment.p_type == PT_GNU_RELRO) {
      read_only = segment;
    } else if (segment.p_type == PT_DYNAMIC && (segment.p_flags & PF_W) != 0) {
      // In a writable segment, the loader has turned the offsets into addresses.
      for (const auto* entry = reinterpret_cast<Elf64_Dyn*>(binary.dlpi_addr + segment.p_vaddr);
           entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag < DT_NUM) {
          value[entry->d_tag] = entry->d_un.d_val;
        } else if (entry->d_tag == DT_RELACOUNT) {
          relative_count = entry->d_un.d_val;
        }
      }
    }
  }
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(value[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(value[DT_STRTAB]);
  const auto table = [&](int start, int bytes) {
    return std::span(reinterpret_cast<const Elf64_Rela*>(value[start]),
                     value[bytes] / sizeof(Elf64_Rela));
  };
  for (const auto relocations :
       {table(DT_JMPREL, DT_PLTRELSZ), table(DT_RELA, DT_RELASZ).subspan(relative_count)}) {
    for (const Elf64_Rela& relocation : relocations) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) {
        continue;
      }
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx == SHN_UNDEF &&
          std::string_view(names + symbol.st_name) == "__cxa_atexit") {
        overwrite(binary.dlpi_addr + relocation.r_offset, binary.dlpi_addr, read_only);
      }
    }
  }
}

thread_local const std::string* opening_stub = nullptr;

/// Runs inside `dlopen`, when the new libraries are relocated and none has run a constructor. They
/// are the ones that the loader lists after the stub.
void redirect_new_libraries() {
  bool is_new = false;
  const auto visit = [](dl_phdr_info* binary, std::size_t, void* state) {
    bool& follows_stub = *static_cast<bool*>(state);
    if (follows_stub) {
      redirect_registrations(*binary);
      redirected_libraries.add(binary->dlpi_addr);
    }
    follows_stub = follows_stub || binary->dlpi_name == *opening_stub;
    return 0;
  };
  dl_iterate_phdr(visit, &is_new);
}

/// Where `dlopen` looks, from here, for a name with no folder.
std::string own_search_path() {
  Dl_info self{};
  void* library = nullptr;
  Dl_serinfo size{};
  dladdr1(&destructors, &self, &library, RTLD_DL_LINKMAP);
  dlinfo(library, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  dlinfo(library, RTLD_DI_SERINFO, room.data());
  std::string folders;
  for (const Dl_serpath& folder : std::span(&room[0].dls_serpath[0], size.dls_cnt)) {
    folders += concat(folders.empty() ? "" : ":", folder.dls_name);
  }
  return folders;
}

/// A shared object with no code, which needs the library at `path` and asks for its one constructor
/// to be run first. Nothing else gives control between relocation and construction.
std::string stub_for(const std::string& path) {
  struct image {
    Elf64_Ehdr header;
    std::array<Elf64_Phdr, 3> segments;
    std::array<Elf64_Dyn, 9> dynamic;
    Elf64_Sym no_symbol;
    void (*constructor)();
  };
  const std::string names = concat('\0', path, '\0', own_search_path(), '\0');
  const std::size_t bytes = sizeof(image) + names.size();
  constexpr std::size_t dynamic = offsetof(image, dynamic);
  constexpr std::uint32_t access = PF_R | PF_W;
  const image stub{
      {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
       .e_type = ET_DYN,
       .e_machine = EM_X86_64,
       .e_version = EV_CURRENT,
       .e_phoff = offsetof(image, segments),
       .e_ehsize = sizeof(Elf64_Ehdr),
       .e_phentsize = sizeof(Elf64_Phdr),
       .e_phnum = 3},
      {{{PT_LOAD, access, 0, 0, 0, bytes, bytes, 4096},
        {PT_DYNAMIC, access, dynamic, dynamic, dynamic, sizeof stub.dynamic, sizeof stub.dynamic,
         8},
        {PT_GNU_STACK, access}}},
      {{{DT_NEEDED, {1}},
        {DT_RUNPATH, {path.size() + 2}},
        {DT_STRTAB, {sizeof(image)}},
        {DT_STRSZ, {names.size()}},
        {DT_SYMTAB, {offsetof(image, no_symbol)}},
        {DT_INIT_ARRAY, {offsetof(image, constructor)}},
        {DT_INIT_ARRAYSZ, {sizeof stub.constructor}},
        {DT_FLAGS_1, {DF_1_INITFIRST}},
        {DT_NULL}}},
      {},
      redirect_new_libraries};
  return std::string(reinterpret_cast<const char*>(&stub), sizeof stub) + names;
}

} // namespace

bool has_late_destructors(const void* address) {
  Dl_info symbol{};
  dladdr(address, &symbol);
  for (const auto* next = redirected_libraries.newest(); next != nullptr; next = next->older) {
    if (next->hook == reinterpret_cast<Elf64_Addr>(symbol.dli_fbase)) {
      return true;
    }
  }
  return false;
}

void* open_with_late_destructors(const std::string& path, int flags) {
  descriptor file(memfd_create("kiln-stub", MFD_CLOEXEC));
  // Not /proc/self, which a debugger would take for its own.
  const std::string name = concat("/proc/", getpid(), "/fd/", file.get());
  opening_stub = &name;
  void* stub = file && write_all(file, stub_for(path)) ? dlopen(name.c_str(), flags) : nullptr;
  void* library = dlopen(path.c_str(), flags | RTLD_NODELETE);
  if (stub != nullptr && (flags & RTLD_DEEPBIND) != 0) {
    // The deep scope is the stub's own, so it stays. Its open file keeps its name from the next.
    new descriptor(std::move(file));
  } else if (stub != nullptr) {
    dlclose(stub);
  }
  return library;
}

} // namespace kiln
