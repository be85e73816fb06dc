// Kernels that Python calls, and graphs of such calls.
#include "launches.hpp"

#include "arguments.hpp"
#include "gil.hpp"

#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace kiln::python {
namespace {

using namespace nb::literals;

struct recording {
  queue_ref target;
  std::list<launch_arguments> launches;
};
/// The one that this thread is making.
thread_local recording* open_recording = nullptr;

struct extent {
  std::array<std::size_t, 3> sizes{};
  int dimensions = 0;
};

extent extent_of(nb::handle given, const char* name) {
  extent found;
  const auto add = [&](nb::handle size) {
    if (found.dimensions == 3 || PyIndex_Check(size.ptr()) == 0 ||
        !nb::try_cast(size, found.sizes[found.dimensions])) {
      throw nb::value_error(nb::str("the {} size must be one to three whole numbers, not {!r}")
                                .format(name, given)
                                .c_str());
    }
    ++found.dimensions;
  };
  if (nb::isinstance<nb::tuple>(given) || nb::isinstance<nb::list>(given)) {
    for (const nb::handle size : given) {
      add(size);
    }
  }
  if (found.dimensions == 0) {
    add(given);
  }
  return found;
}

class kernel {
public:
  kernel(const ext::codelet& source, const std::string& name,
         const std::vector<ext::codelet>& linked)
      : code(linked.empty() ? source.kernel(name) : ext::link(source.kernel(name), linked)) {
    for (const ext::kernel_parameter& each : code.parameters()) {
      parameters_.emplace_back(code, each, parameters_.size());
    }
  }

  void call(const nb::args& given, const nb::kwargs& options) const {
    if (given.size() < 2) {
      throw nb::type_error("a kernel takes its global size, its local size and then its arguments");
    }
    const extent global = extent_of(given[0], "global");
    const extent local = extent_of(given[1], "local");
    if (global.dimensions != local.dimensions) {
      throw nb::value_error("the global and the local size differ in their number of dimensions");
    }
    std::array<std::byte, 2048> room;
    std::pmr::monotonic_buffer_resource scratch(room.data(), room.size());
    std::pmr::vector<PyObject*> values(given.size() - 2, &scratch);
    for (std::size_t index = 0; index < values.size(); ++index) {
      values[index] = PyTuple_GetItem(given.ptr(), static_cast<Py_ssize_t>(index) + 2);
    }
    queue_ref target;
    std::size_t local_bytes = 0;
    read_options(options, target, local_bytes);
    target = choose_queue(std::move(target), values);

    // Even if the launch is refused, a recording may get copies of its arrays.
    std::optional<launch_arguments> held;
    const launch_arguments& arguments =
        open_recording != nullptr
            ? open_recording->launches.emplace_back(target, parameters_, values, local_bytes)
            : held.emplace(target, parameters_, values, local_bytes, &scratch);
    if (held) {
      arguments.claim_arrays();
    }
    sycl::event done = without_gil([&] {
      constexpr std::array<std::size_t, 3> no_offset{};
      return arguments.submit(
          {&code, global.dimensions, global.sizes.data(), local.sizes.data(), no_offset.data()});
    });
    if (open_recording != nullptr) {
      return;
    }
    arguments.note_use(target->last_graph); // Keeping `done` would cost an event of the driver's.
    if (arguments.must_be_awaited()) {
      target->wait();
    } else if (arguments.has_foreign_arrays()) {
      target->keep(std::move(done), arguments.share_foreign_arrays());
    }
  }

  const ext::kernel code;

private:
  static void read_options(const nb::kwargs& options, queue_ref& target, std::size_t& local_bytes) {
    for (const auto [key, value] : options) {
      const std::string name = nb::str(key).c_str();
      if (!(name == "queue" && (value.is_none() || nb::try_cast(value, target))) &&
          !(name == "local_memory" && nb::try_cast(value, local_bytes))) {
        throw nb::type_error(nb::str("a launch takes queue=Queue and local_memory=int, not {}={!r}")
                                 .format(key, value)
                                 .c_str());
      }
    }
  }

  static queue_ref choose_queue(queue_ref named, std::span<PyObject* const> values) {
    if (open_recording != nullptr && named && named != open_recording->target) {
      throw nb::value_error("a graph records the launches of one queue, and this names another");
    }
    if (open_recording != nullptr || named) {
      return named ? std::move(named) : open_recording->target;
    }
    const auto own =
        std::ranges::find_if(values, [](PyObject* value) { return nb::isinstance<memory>(value); });
    return own != values.end() ? nb::cast<memory&>(nb::handle(*own)).user : default_queue();
  }

  std::vector<parameter> parameters_;
};

class graph {
public:
  graph(const nb::callable& step, const queue_ref& target, bool fuses)
      : kept_(std::make_shared<recording>(target ? target : default_queue())),
        commands_(without_gil([&] {
          return ext::record(
              kept_->target->commands, [&] { record(*kept_, step); },
              ext::graph_options().fuse(fuses));
        })) {}

  void update(const nb::callable& step) {
    const auto lock = lock_beside_gil(mutex_);
    auto next = std::make_shared<recording>(kept_->target);
    without_gil([&] { commands_.update([&] { record(*next, step); }); });
    kept_ = std::move(next);
  }

  void launch() const {
    if (open_recording != nullptr) {
      throw nb::value_error(
          "a graph cannot be launched while another is recorded; call its function");
    }
    auto lock = lock_beside_gil(mutex_);
    const std::shared_ptr<recording> used = kept_;
    std::ranges::for_each(used->launches, &launch_arguments::claim_arrays);
    std::ranges::for_each(used->launches, &launch_arguments::follow_streams);
    sycl::event done = without_gil([&] { return commands_.launch(); });
    lock.unlock();
    if (std::ranges::any_of(used->launches, &launch_arguments::must_be_awaited)) {
      used->target->wait();
      return;
    }
    used->target->last_graph = done;
    for (const launch_arguments& each : used->launches) {
      each.note_use(done);
      if (each.has_foreign_arrays()) {
        used->target->keep(done, each.share_foreign_arrays());
      }
    }
  }

  std::size_t kernel_count() const { return commands_.kernel_count(); }

private:
  static void record(recording& into, const nb::callable& step) {
    const nb::gil_scoped_acquire locked;
    recording* const outer = std::exchange(open_recording, &into);
    const auto close = [outer](recording*) { open_recording = outer; };
    const std::unique_ptr<recording, decltype(close)> even_on_failure(&into, close);
    step();
  }

  /// Keeps `kept_` the arrays of `commands_`, while another thread updates them.
  mutable std::recursive_mutex mutex_;
  std::shared_ptr<recording> kept_;
  ext::graph commands_;
};

} // namespace

void bind_launches(nb::module_& module) {
  nb::class_<specialized>(module, "specialized").def(nb::init<nb::object>(), "value"_a);
  nb::class_<kernel>(module, "Launcher")
      .def("__init__",
           [](kernel* self, const ext::codelet& source, const std::string& name,
              const std::vector<ext::codelet>& linked) {
             const released_gil unlocked;
             new (self) kernel(source, name, linked);
           })
      .def("__call__", &kernel::call)
      .def_prop_ro("name", [](const kernel& self) { return self.code.name(); })
      .def_prop_ro("_parameters", [](const kernel& self) {
        std::vector<std::tuple<std::string, std::string, std::size_t>> all;
        for (const auto& [name, type, size] : self.code.parameters()) {
          all.emplace_back(name, type, size);
        }
        return all;
      });
  nb::class_<graph>(module, "Graph")
      .def(nb::init<const nb::callable&, const queue_ref&, bool>(), "step"_a,
           "queue"_a = nb::none(), nb::kw_only(), "fuse"_a = true)
      .def("launch", &graph::launch)
      .def("update", &graph::update, "step"_a)
      .def_prop_ro("kernel_count", &graph::kernel_count);
}

} // namespace kiln::python
