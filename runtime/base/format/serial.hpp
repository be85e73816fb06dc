// Writes values as bytes and reads them back, from one list of fields per type.
//
// Integers, enumerations and bools are little-endian at their own width. Strings and vectors start
// with a 32-bit length. A struct is its fields in the order that `layout<T>::visit` lists them.
#pragma once

#include "base/format/hash.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kiln::format {

static_assert(std::endian::native == std::endian::little);

/// Specialise with `static void visit(auto& archive, auto& value) { archive(value.a, value.b); }`.
template <typename T>
struct layout;

template <typename T, std::size_t Size>
struct layout<std::array<T, Size>> {
  static void visit(auto& archive, auto& elements) {
    for (auto& element : elements) {
      archive(element);
    }
  }
};

class writer {
public:
  template <typename... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  std::string bytes;

private:
  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      const std::string_view text = value;
      put(static_cast<std::uint32_t>(text.size()));
      bytes += text;
    } else {
      layout<T>::visit(*this, value);
    }
  }

  template <typename T>
  void put(const std::vector<T>& elements) {
    put(static_cast<std::uint32_t>(elements.size()));
    for (const T& element : elements) {
      put(element);
    }
  }
};

/// Safe on any bytes: past the end it yields zeros and stops being `finished`.
class reader {
public:
  explicit reader(std::string_view bytes) : rest_(bytes) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  /// Whether the values read so far took up exactly the bytes given.
  bool finished() const { return !overrun_ && rest_.empty(); }

private:
  std::string_view take(std::size_t size) {
    overrun_ = overrun_ || size > rest_.size();
    const std::string_view taken = overrun_ ? std::string_view{} : rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint32_t length() {
    std::uint32_t size = 0;
    get(size);
    return size;
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      const std::string_view taken = take(1);
      value = !taken.empty() && taken[0] != 0;
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = T{};
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      value = take(length());
    } else {
      layout<T>::visit(*this, value);
    }
  }

  template <typename T>
  void get(std::vector<T>& elements) {
    elements.clear();
    for (std::uint32_t left = length(); left > 0 && !overrun_; --left) {
      get(elements.emplace_back());
    }
  }

  std::string_view rest_;
  bool overrun_ = false;
};

template <typename... Values>
std::string serialize(const Values&... values) {
  writer out;
  out(values...);
  return std::move(out.bytes);
}

template <typename... Values>
[[nodiscard]] bool deserialize(std::string_view bytes, Values&... values) {
  reader in(bytes);
  in(values...);
  return in.finished();
}

template <typename... Values>
digest hash_values(const Values&... values) {
  return hash_bytes(serialize(values...));
}

} // namespace kiln::format
