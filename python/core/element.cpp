// The type of an array's elements, between NumPy's, DLPack's and Kiln's descriptions.
#include "element.hpp"

#include <sycl/ext/kiln/arguments.hpp>

#include <complex>
#include <map>

namespace kiln::python {
namespace {

using nanobind::dlpack::dtype_code;

constexpr std::pair<char, dtype_code> dlpack_codes[] = {{'b', dtype_code::Bool},
                                                        {'i', dtype_code::Int},
                                                        {'u', dtype_code::UInt},
                                                        {'f', dtype_code::Float},
                                                        {'c', dtype_code::Complex}};

/// Such as bfloat16. Its name stands in messages.
struct other_element {};

using type_table = std::map<std::pair<char, std::size_t>, kiln_abi::argument_type>;

template <typename... Types>
void add(type_table& table, char kind) {
  (table.emplace(std::pair{kind, sizeof(Types)}, sycl::detail::argument_type_of<Types*>), ...);
}

} // namespace

std::optional<element> element::of(const buffer_view& array) {
  constexpr std::pair<char, std::string_view> letters[] = {
      {'b', "?"}, {'i', "bhilqn"}, {'u', "BHILQN"}, {'f', "efd"}, {'c', "Z"}, {'V', "T"}};
  const std::string_view text = array.format != nullptr ? array.format : "B";
  const std::size_t first = text.find_first_not_of("@=<");
  // A structure's format also has its members' names, between colons.
  bool is_name = false;
  for (const char letter : text) {
    is_name ^= letter == ':';
    if (!is_name && std::string_view(">!O").find(letter) != std::string_view::npos) {
      return std::nullopt;
    }
  }
  for (const auto& [kind, codes] : letters) {
    if (first != std::string_view::npos && codes.find(text[first]) != std::string_view::npos) {
      const nanobind::handle owner(array.obj);
      return kind == 'V' && nanobind::hasattr(owner, "dtype")
                 ? of_numpy(owner.attr("dtype"))
                 : element{kind, static_cast<std::size_t>(array.itemsize)};
    }
  }
  return std::nullopt;
}

element element::of_numpy(nanobind::handle dtype) {
  const char kind = nanobind::cast<char>(dtype.attr("kind"));
  return {kind, nanobind::cast<std::size_t>(dtype.attr("itemsize")),
          kind == 'V' ? &structure::of(dtype) : nullptr};
}

element element::of(nanobind::dlpack::dtype type) {
  const auto* found = std::ranges::find(dlpack_codes, static_cast<dtype_code>(type.code),
                                        &std::pair<char, dtype_code>::second);
  return {found != std::end(dlpack_codes) && type.lanes == 1 ? found->first : 'V',
          std::size_t{type.bits} * type.lanes / 8};
}

std::optional<nanobind::dlpack::dtype> element::to_dlpack() const {
  const auto* found = std::ranges::find(dlpack_codes, kind, &std::pair<char, dtype_code>::first);
  if (found == std::end(dlpack_codes)) {
    return std::nullopt;
  }
  return {{static_cast<std::uint8_t>(found->second), static_cast<std::uint8_t>(8 * bytes), 1}};
}

const kiln_abi::argument_type& element::pointer_type() const {
  if (members != nullptr) {
    return members->pointer;
  }
  static type_table& types = *[] {
    auto* table = new type_table;
    add<bool>(*table, 'b');
    add<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(*table, 'i');
    add<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(*table, 'u');
    add<sycl::half, float, double>(*table, 'f');
    add<std::complex<float>, std::complex<double>>(*table, 'c');
    return table;
  }();
  const auto [found, is_new] =
      types.try_emplace({kind, bytes}, sycl::detail::argument_type_of<other_element*>);
  if (is_new) {
    found->second.element_size = bytes;
  }
  return found->second;
}

} // namespace kiln::python
