// Maps one of the JIT's ELF objects into the process and links it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::host {

/// Owns the mapping, which is never writable and executable at once.
class loaded_object {
public:
  /// Throws sycl::exception if the object is damaged, foreign or needs a symbol that is missing.
  explicit loaded_object(std::string_view elf);

  /// The address of a global symbol. Throws sycl::exception if there is none.
  void* find(std::string_view name) const;

  std::span<const std::byte> code() const { return {memory_.get(), code_bytes_}; }
  /// By index in the file; null for a section that is not loaded.
  std::span<std::byte* const> sections() const { return sections_; }

private:
  class linker;
  struct unmapper {
    std::size_t bytes;
    void operator()(std::byte* start) const;
  };

  std::unique_ptr<std::byte, unmapper> memory_{nullptr, unmapper{0}};
  std::size_t code_bytes_ = 0;
  std::vector<std::byte*> sections_;
  std::vector<std::pair<std::string, void*>> globals_;
};

} // namespace kiln::host
