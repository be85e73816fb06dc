// A structured dtype of NumPy's, described so that the library checks it as it does a C++ type.
#include "structure.hpp"

#include <sycl/ext/kiln/arguments.hpp>

namespace kiln::python {
namespace {

namespace nb = nanobind;
using kiln_abi::scalar_kind;
using kiln_abi::scalar_run;

/// Its name stands in messages.
struct structured_dtype {};

scalar_kind scalar_of(char kind) {
  using enum scalar_kind;
  return kind == 'b'                  ? boolean
         : kind == 'i'                ? signed_integer
         : kind == 'u'                ? unsigned_integer
         : kind == 'f' || kind == 'c' ? floating
                                      : none;
}

void add_scalars(nb::handle dtype, std::uint64_t offset, std::vector<scalar_run>& runs) {
  const nb::object item = dtype.attr("base"); // Of a member that is an array.
  if (const nb::object fields = item.attr("fields"); !fields.is_none()) {
    for (const nb::handle field : fields.attr("values")()) {
      add_scalars(field[0], offset + nb::cast<std::uint64_t>(field[1]), runs);
    }
  } else if (const char kind = nb::cast<char>(item.attr("kind"));
             scalar_of(kind) != scalar_kind::none) {
    const std::uint32_t size =
        nb::cast<std::uint32_t>(item.attr("itemsize")) / (kind == 'c' ? 2 : 1);
    const std::uint64_t count = nb::cast<std::uint64_t>(dtype.attr("itemsize")) / size;
    runs.push_back({offset, count, size, scalar_of(kind)});
    if ((kind == 'i' || kind == 'u') && size == sizeof(void*)) { // NumPy has no pointers.
      runs.push_back({offset, count, size, scalar_kind::address});
    }
  }
}

template <typename Passed>
structure::description describe(nb::handle dtype) {
  structure::description type{sycl::detail::argument_type_of<Passed>};
  type.element_size = nb::cast<std::size_t>(dtype.attr("itemsize"));
  type.list_scalars = [](const kiln_abi::argument_type& self, kiln_abi::scalar_sink& sink) {
    for (const scalar_run& run : static_cast<const structure::description&>(self).scalars) {
      sink.add(sink, run);
    }
  };
  add_scalars(dtype, 0, type.scalars);
  return type;
}

} // namespace

const structure& structure::of(nb::handle dtype) {
  static nb::dict& known = *new nb::dict;
  if (!known.contains(dtype)) {
    known[dtype] = nb::capsule(
        new structure{describe<structured_dtype*>(dtype), describe<structured_dtype>(dtype),
                      describe<sycl::ext::kiln::specialized<structured_dtype>>(dtype)});
  }
  return *static_cast<const structure*>(nb::cast<nb::capsule>(known[dtype]).data());
}

} // namespace kiln::python
