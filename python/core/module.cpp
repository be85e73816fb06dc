// kiln._core: the module, its exceptions, and codelets and formulas.
#include "gil.hpp"
#include "launches.hpp"
#include "memory.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <sycl/ext/kiln/formula.hpp>

namespace kiln::python {
namespace {

namespace ext = sycl::ext::kiln;
using names = std::vector<std::string>;
using texts = std::map<std::string, std::string>;
using unlocked = nb::call_guard<released_gil>;

void bind_exceptions(nb::module_& module) {
  const auto define = [&](const std::string& name, PyObject* base) {
    PyObject* type = PyErr_NewException(("kiln." + name).c_str(), base, nullptr);
    module.attr(name.c_str()) = nb::handle(type);
    return type;
  };
  static PyObject* const error = define("Error", PyExc_RuntimeError);
  static const std::map<std::error_code, PyObject*> types{
      {sycl::errc::build, define("BuildError", error)},
      {sycl::errc::kernel, define("KernelError", error)},
      {sycl::errc::kernel_argument, PyExc_TypeError},
      {sycl::errc::invalid, PyExc_ValueError},
      {sycl::errc::nd_range, PyExc_ValueError},
      {sycl::errc::memory_allocation, PyExc_MemoryError}};
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const sycl::exception& failure) {
      const auto found = types.find(failure.code());
      PyErr_Format(found != types.end() ? found->second : error, "%s", failure.what());
    }
  });
}

ext::codelet compile(const std::string& text, const std::string& name, bool is_cuda, bool is_fast,
                     const texts& defines, const texts& headers, const names& flags) {
  ext::codelet_options options;
  options.name(name);
  if (is_cuda) {
    options.cuda();
  }
  if (is_fast) {
    options.fast_math();
  }
  for (const auto& [macro, value] : defines) {
    options.define(macro, value);
  }
  for (const auto& [file, contents] : headers) {
    options.header(file, contents);
  }
  for (const std::string& flag : flags) {
    options.flag(flag);
  }
  return ext::codelet::from_source(text, options);
}

void bind_codelets(nb::module_& module) {
  nb::class_<ext::codelet>(module, "Codelet")
      .def_static("compile", compile, unlocked())
      .def_static("load", ext::codelet::from_file, unlocked())
      .def("save", &ext::codelet::save, unlocked())
      .def("log", &ext::codelet::log)
      .def("kernel_names", &ext::codelet::kernel_names);
}

/// Its values; each axis's points, least and greatest; whether it is periodic.
using spline =
    std::tuple<std::vector<double>, std::vector<std::tuple<std::size_t, double, double>>, bool>;
using box = std::array<std::array<double, 3>, 3>;

void parse(ext::formula* self, const std::string& text, const std::optional<box>& edges,
           const std::map<std::string, spline>& splines) {
  ext::formula_options options;
  if (edges) {
    options.box((*edges)[0], (*edges)[1], (*edges)[2]);
  }
  for (const auto& [name, table] : splines) {
    const auto& [values, ranges, is_periodic] = table;
    std::vector<ext::tabulated_function::axis> axes;
    for (const auto& [points, least, greatest] : ranges) {
      axes.push_back({points, least, greatest});
    }
    options.function(name, ext::tabulated_function::continuous(values, axes, is_periodic));
  }
  new (self) ext::formula(text, options);
}

void bind_formulas(nb::module_& module) {
  using nb::arg;
  nb::class_<ext::formula>(module, "Expression")
      .def("__init__", parse, arg(), arg().none(), arg())
      .def("names", &ext::formula::names)
      .def("evaluate", &ext::formula::evaluate)
      .def("derivative", &ext::formula::derivative)
      .def("text",
           [](const ext::formula& self, const std::string& name, const names& inputs,
              const names& by, bool is_float) {
             return is_float ? self.source<float>(name, inputs, by) : self.source(name, inputs, by);
           })
      .def(
          "codelet",
          [](const ext::formula& self, const std::string& name, const names& inputs,
             const names& by, bool is_float) {
            return is_float ? self.codelet<float>(name, inputs, by)
                            : self.codelet(name, inputs, by);
          },
          unlocked());
}

} // namespace
} // namespace kiln::python

NB_MODULE(_core, module) { // NOLINT(performance-unnecessary-value-param)
  using namespace kiln::python;
  nb::set_leak_warnings(false); // The default queue lives until the process ends.
  bind_exceptions(module);
  bind_queues(module);
  bind_memory(module);
  bind_codelets(module);
  bind_formulas(module);
  bind_launches(module);
}
