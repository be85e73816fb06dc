// Submits a program's steps to SYCL, with only the dependencies that SYCL asks of a user.
#undef NDEBUG
#include "graphs/plan.hpp"

#include <sycl/sycl.hpp>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <optional>

namespace graphs {
namespace {

/// A part of an array as a kernel or a host task holds it: through an accessor, or a pointer.
template <typename Accessor>
struct window {
  Accessor elements;
  value* pointer = nullptr;

  auto& operator[](std::size_t i) const { return pointer != nullptr ? pointer[i] : elements[i]; }
};

void rethrow_unless_planned(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    const std::string_view text = thrown.what();
    if (text != "as planned" && text.find("assert") == std::string_view::npos) {
      throw;
    }
  }
}

class runner {
public:
  explicit runner(const plan& program) : program_(program), state_(start_of(program)) {
    for (std::size_t index = 0; index < program.queues.size(); ++index) {
      queues_.push_back(make_queue(index));
    }
    for (std::size_t index = 0; index < program.arrays.size(); ++index) {
      std::vector<value>& contents = state_.arrays[index];
      array& made = arrays_.emplace_back();
      if (const storage kind = program.arrays[index].kind; kind == storage::buffer) {
        made.buffer.emplace(contents.data(), sycl::range(contents.size()));
      } else {
        using enum sycl::usm::alloc;
        made.pointer = sycl::malloc<value>(contents.size(), queues_[0],
                                           kind == storage::device   ? device
                                           : kind == storage::shared ? shared
                                                                     : host);
        queues_[0].copy(contents.data(), made.pointer, contents.size()).wait();
      }
    }
  }

  outcome run() && {
    for (const step& next : program_.steps) {
      events_.push_back(take(next));
    }
    // A buffer's destructor alone must bring its contents back.
    sub_buffers_.clear();
    for (array& next : arrays_) {
      next.buffer.reset();
    }
    sycl::event::wait_and_throw(events_);
    for (std::size_t index = 0; index < arrays_.size(); ++index) {
      if (value* pointer = arrays_[index].pointer) {
        queues_[0].copy(pointer, state_.arrays[index].data(), program_.arrays[index].size).wait();
        sycl::free(pointer, queues_[0]);
      }
    }
    state_.errors = *errors_;
    return std::move(state_);
  }

private:
  struct array {
    std::optional<sycl::buffer<value>> buffer;
    value* pointer = nullptr;
  };

  sycl::queue make_queue(std::size_t index) const {
    static const std::vector<sycl::device> devices = sycl::device::get_devices();
    const queue_plan& wanted = program_.queues[index];
    const auto count = [errors = errors_](const sycl::exception_list& all) {
      *errors += all.size();
      std::ranges::for_each(all, rethrow_unless_planned);
    };
    // From the last, so that unified shared memory is on a GPU if there is one.
    return sycl::queue(devices.rbegin()[wanted.device % devices.size()], count,
                       wanted.is_in_order ? sycl::property_list(sycl::property::queue::in_order())
                                          : sycl::property_list());
  }

  /// The earlier steps that use the same unified shared memory, unless both only read it or an
  /// in-order queue orders them anyway.
  std::vector<sycl::event> dependencies_of(const step& next, bool is_queued = true) const {
    std::vector<sycl::event> found;
    for (std::size_t index = 0; index < events_.size(); ++index) {
      const step& before = program_.steps[index];
      const auto overlap = [&](const part& earlier, const part& own) {
        return earlier.array == own.array && arrays_[own.array].pointer != nullptr &&
               earlier.first < own.first + next.count && own.first < earlier.first + before.count;
      };
      const bool is_implied = is_queued && before.queue == next.queue &&
                              program_.queues[next.queue].is_in_order &&
                              index >= first_steps_[next.queue];
      if (!is_implied && (overlap(before.out, next.out) || overlap(before.out, next.in) ||
                          overlap(before.in, next.out))) {
        found.push_back(events_[index]);
      }
    }
    return found;
  }

  /// `group` is a handler, or nothing for the host.
  template <typename Accessor, typename... Group>
  window<Accessor> open(const step& next, const part& where, Group&... group) {
    array& whole = arrays_[where.array];
    if (!whole.buffer) {
      return {{}, whole.pointer + where.first};
    }
    if (next.uses_sub_buffers) {
      return {
          Accessor(sub_buffers_.emplace_back(*whole.buffer, where.first, next.count), group...)};
    }
    return {Accessor(*whole.buffer, group..., sycl::range(next.count), sycl::id(where.first))};
  }

  template <sycl::target Target = sycl::target::device>
  auto open_both(const step& next, sycl::handler& group) {
    using sycl::access_mode;
    return std::pair(
        open<sycl::accessor<value, 1, access_mode::read_write, Target>>(next, next.out, group),
        open<sycl::accessor<value, 1, access_mode::read, Target>>(next, next.in, group));
  }

  bool is_on_device_only(const step& next) const {
    return program_.arrays[next.out.array].kind == storage::device ||
           program_.arrays[next.in.array].kind == storage::device;
  }

  sycl::event take(const step& next) {
    sycl::queue& queue = queues_[next.queue];
    sycl::event earlier = next.earlier < events_.size() ? events_[next.earlier] : sycl::event();
    if (next.kind == step_kind::wait_for_event) {
      earlier.wait();
    } else if (next.kind == step_kind::poll_event) {
      earlier.get_info<sycl::info::event::command_execution_status>();
      earlier.get_wait_list();
    } else if (next.kind == step_kind::wait_for_queue) {
      queue.wait_and_throw();
    } else if (next.kind == step_kind::replace_queue) {
      queue = make_queue(next.queue);
      first_steps_[next.queue] = events_.size();
    } else if (next.kind == step_kind::host_access && !is_on_device_only(next)) {
      sycl::event::wait(dependencies_of(next, false));
      const auto in = open<sycl::host_accessor<value, 1, sycl::access_mode::read>>(next, next.in);
      mix_all(open<sycl::host_accessor<value>>(next, next.out), in, next);
    } else {
      return queue.submit([&](sycl::handler& group) {
        group.depends_on(dependencies_of(next));
        add_action(next, group);
      });
    }
    return {};
  }

  template <typename Out, typename In>
  static void mix_all(const Out& out, const In& in, const step& next) {
    for (std::size_t i = 0; i < next.count; ++i) {
      out[i] = mix(out[i], in[i], next.constant);
    }
  }

  void add_action(const step& next, sycl::handler& group) {
    const bool fails = next.kind == step_kind::failing_task;
    if (fails || (next.kind == step_kind::host_task && !is_on_device_only(next))) {
      group.host_task([next, fails, both = open_both<sycl::target::host_task>(next, group)] {
        if (fails) {
          throw std::runtime_error("as planned");
        }
        mix_all(both.first, both.second, next);
      });
    } else if (next.kind == step_kind::copy || next.kind == step_kind::fill) {
      add_transfer(next, group);
    } else {
      add_kernel(next, group);
    }
  }

  void add_transfer(const step& next, sycl::handler& group) {
    const auto [out, in] = open_both(next, group);
    if (next.kind == step_kind::fill) {
      out.pointer != nullptr ? group.fill(out.pointer, next.constant, next.count)
                             : group.fill(out.elements, next.constant);
    } else if (in.pointer != nullptr) {
      out.pointer != nullptr ? group.copy(in.pointer, out.pointer, next.count)
                             : group.copy(in.pointer, out.elements);
    } else {
      out.pointer != nullptr ? group.copy(in.elements, out.pointer)
                             : group.copy(in.elements, out.elements);
    }
  }

  void add_kernel(const step& next, sycl::handler& group) {
    const auto [out, in] = open_both(next, group);
    const value constant = next.constant;
    const sycl::range all(next.count);
    const auto sum_into = [&](sycl::buffer<value> cell, auto body) {
      group.parallel_for(
          all, sycl::reduction(sub_buffers_.emplace_back(cell), group, sycl::plus<>()), body);
    };
    const auto add_input = [in](sycl::id<1> i, auto& sum) { sum += in[i]; };
    switch (next.kind) {
    case step_kind::loop:
      return group.parallel_for(all, [out, in, constant](std::size_t i) {
        for (value round = 0; round < rounds_of(constant); ++round) {
          out[i] = mix(out[i], in[i], round);
        }
      });
    case step_kind::groups:
      return group.parallel_for(
          sycl::nd_range<1>(all, grain),
          [out, in, constant,
           tile = sycl::local_accessor<value>(grain, group)](sycl::nd_item<1> at) {
            const std::size_t i = at.get_global_id(0);
            tile[i % grain] = in[i];
            sycl::group_barrier(at.get_group());
            out[i] = mix(out[i], tile[grain - 1 - i % grain], constant);
          });
    case step_kind::reduce:
      if (out.pointer != nullptr) {
        return group.parallel_for(all, sycl::reduction(out.pointer, sycl::plus<>()), add_input);
      }
      return sum_into({*arrays_[next.out.array].buffer, next.out.first, 1}, add_input);
    case step_kind::failing_kernel:
      return group.parallel_for(all, [out, count = next.count](std::size_t i) {
        assert(i >= count);
        out[i] = 0;
      });
    case step_kind::failing_reduction:
      return sum_into(sycl::range(1), [in](sycl::id<1> i, auto& sum) {
        assert(i != 0);
        sum += in[i];
      });
    default:
      return group.parallel_for(
          all, [out, in, constant](std::size_t i) { out[i] = mix(out[i], in[i], constant); });
    }
  }

  const plan& program_;
  outcome state_;
  std::shared_ptr<std::atomic<std::size_t>> errors_ = std::make_shared<std::atomic<std::size_t>>();
  std::vector<sycl::queue> queues_;
  /// For each queue, the first step since it was replaced.
  std::vector<std::size_t> first_steps_ = std::vector<std::size_t>(program_.queues.size());
  std::vector<array> arrays_;
  std::vector<sycl::buffer<value>> sub_buffers_;
  std::vector<sycl::event> events_;
};

} // namespace

outcome run_with_sycl(const plan& program) { return runner(program).run(); }

} // namespace graphs
