// Launches a kernel that has reductions, as one nd_range kernel.
#pragma once

#include <sycl/work/invoke.hpp>
#include <sycl/work/reduction.hpp>
#include <sycl/work/reduction_tree.hpp>
#include <sycl/work/shared_accumulator.hpp>

namespace sycl::detail {

/// How a range is shared out: each work-group takes `chunk` consecutive points.
struct range_split {
  /// `elements` is how many partial results each work-item holds.
  range_split(std::size_t points, std::size_t elements, const device_limits& device) {
    // A CPU's group is one sub-group, which needs no barrier. There are several groups for each
    // compute unit, to even out the load, and few enough that finishing them costs little.
    constexpr std::size_t gpu_group_size = 256;
    constexpr std::size_t cpu_groups_per_unit = 16;
    constexpr std::size_t gpu_groups_per_unit = 32;
    constexpr std::size_t elements_per_point = 16;
    group_size =
        device.is_cpu ? device.sub_group_size : smaller(gpu_group_size, device.max_work_group_size);
    const auto steps_for = [&](std::size_t groups_per_unit) {
      const std::size_t items = group_size * groups_per_unit * device.compute_units;
      return (points + items - 1) / items;
    };
    std::size_t steps = steps_for(device.is_cpu ? cpu_groups_per_unit : gpu_groups_per_unit);
    if (!device.is_cpu) {
      // A long span is dear to finish, so its groups all run at once. A unit holds six of them.
      constexpr std::size_t resident_groups = 6;
      if (elements > elements_per_point)
        steps = steps_for(resident_groups);
      // A group that is shorter than this spends most of its time finishing. It may be longer for
      // as long as every unit still gets a few.
      constexpr std::size_t fewest_groups_per_unit = 4;
      constexpr std::size_t worthwhile = 32;
      if (steps < worthwhile)
        steps = smaller(worthwhile, steps_for(fewest_groups_per_unit));
      // What an unrolled loop leaves over runs with one load in flight.
      constexpr std::size_t unrolled = 8;
      if (steps > unrolled)
        steps = (steps + unrolled - 1) / unrolled * unrolled;
    }
    const std::size_t fewest_steps = 1 + elements / elements_per_point;
    chunk = group_size * (steps > fewest_steps ? steps : fewest_steps);
    groups = points == 0 ? 1 : (points + chunk - 1) / chunk;
  }

  std::size_t group_size;
  std::size_t chunk;
  std::size_t groups;
};

/// Visits the points [begin, end) a row at a time, in loops whose counts all lanes share.
template <int Dimensions, typename Visit>
void walk_rows(const range<Dimensions>& extent, std::size_t begin, std::size_t end,
               const Visit& visit) {
  constexpr int last = Dimensions - 1;
  const std::size_t lanes = __kiln_device_local_size(0);
  const std::size_t lane = __kiln_device_local_id(0);
  while (begin < end) {
    id<Dimensions> point = delinearize(begin, extent);
    const std::size_t length =
        Dimensions == 1 ? end - begin : smaller(end - begin, extent[last] - point[last]);
    std::size_t column = point[last];
    for (std::size_t steps = length / lanes; steps > 0; --steps, column += lanes) {
      point[last] = column + lane;
      visit(point);
    }
    if (lane < length % lanes) {
      point[last] = column + lane;
      visit(point);
    }
    begin += length;
  }
}

/// Visits the points [begin, end) in strides of the group's size, with no division in the loop.
template <int Dimensions, typename Visit>
void walk_strides(const range<Dimensions>& extent, std::size_t begin, std::size_t end,
                  const Visit& visit) {
  const std::size_t size = __kiln_device_local_size(0);
  const std::size_t own = begin + __kiln_device_local_id(0);
  if (own >= end)
    return;
  id<Dimensions> point = delinearize(own, extent);
  const id<Dimensions> stride = delinearize(size, extent);
  const auto steps = static_cast<std::uint32_t>((end - own + size - 1) / size);
  for (std::uint32_t step = 0; step < steps; ++step) {
    visit(point);
    point += stride;
    for (int d = Dimensions - 1; d > 0; --d) {
      if (point[d] >= extent[d]) {
        point[d] -= extent[d];
        ++point[d - 1];
      }
    }
  }
}

/// Reducers are temporaries, and a kernel takes them by reference.
template <typename Kernel, int Dimensions, typename... Reducers>
void call_at_point(const Kernel& kernel, id<Dimensions> point, range<Dimensions> extent,
                   Reducers&&... reducers) {
  __kiln_device_visit(&point[0], &extent[0], Dimensions);
  using place = item<Dimensions, takes_offset_item<Kernel, Dimensions, Reducers...>()>;
  detail::call_kernel(kernel, factory::make<place>(point, extent), reducers...);
}

template <int Dimensions, typename Kernel, typename... Reducers>
void call_in_group(const Kernel& kernel, Reducers&&... reducers) {
  detail::call_kernel(kernel, factory::make<nd_item<Dimensions>>(nullptr), reducers...);
}

template <int Dimensions, typename Kernel, typename... Accumulators>
void reduce_range(const Kernel& kernel, const range<Dimensions>& extent, std::size_t chunk,
                  const reduction_tree& tree, Accumulators&&... accumulators) {
  const std::size_t begin = __kiln_device_group_id(0) * chunk;
  const std::size_t end = smaller(begin + chunk, extent.size());
  if (__kiln_device_is_cpu()) {
    detail::walk_rows(extent, begin, end, [&](const id<Dimensions>& point) {
      detail::call_at_point(kernel, point, extent, accumulators.reducer()...);
      (accumulators.rotate(), ...);
    });
    (accumulators.merge_rotated(), ...);
  } else {
    detail::walk_strides(extent, begin, end, [&](const id<Dimensions>& point) {
      detail::call_at_point(kernel, point, extent, accumulators.reducer()...);
    });
  }
  detail::finish_reductions(tree, accumulators...);
}

/// An empty nd_range runs as one idle group, because its variables may need their identities.
struct KILN_CAPTURE("specialized") idle_flag {
  bool value;
};

template <int Dimensions, typename Kernel, typename... Accumulators>
void reduce_nd_range(const Kernel& kernel, idle_flag idle, const reduction_tree& tree,
                     Accumulators&&... accumulators) {
  if (!idle.value)
    detail::call_in_group<Dimensions>(kernel, accumulators.reducer()...);
  detail::finish_reductions(tree, accumulators...);
}

template <typename Variable>
void note_if_scalar(handler& cgh, const Variable& variable) {
  if constexpr (Variable::extent == 1 && std::is_pointer_v<decltype(variable.target)>)
    note_result(cgh, variable.target, sizeof *variable.target);
}

template <typename... Variables>
reduction_tree reserve_tree(handler& cgh, std::size_t groups, const Variables&... variables) {
  (detail::note_if_scalar(cgh, variables), ...);
  reduction_tree tree(groups);
  tree.scratch = reserve_scratch(cgh, (tree.bytes_for<Variables>() + ...));
  return tree;
}

template <typename Name, int Dimensions, typename Body>
void launch_body(handler& cgh, const nd_range<Dimensions>& space, const Body& body) {
  set_nd_range_kernel(cgh, KILN_DESCRIBE_KERNEL(Name, nd_range, Dimensions, task_entry<Name, Body>),
                      &body, space);
}

template <typename Name, typename Body>
void launch_looping_body(handler& cgh, const range_split& split, std::size_t points,
                         const Body& body) {
  set_looping_kernel(cgh, KILN_DESCRIBE_KERNEL(Name, nd_range, 1, task_entry<Name, Body>), &body,
                     split.groups * split.group_size, split.group_size, points);
}

/// A kernel over an nd_range has its own uses for local memory, so only one over a range shares.
template <typename Variable, bool MayShare>
using range_accumulator = std::conditional_t<MayShare && Variable::suits_sharing,
                                             shared_accumulator<Variable>, accumulator<Variable>>;

/// They may take half of the local memory that every device has.
template <typename... Variables>
inline constexpr bool may_share =
    ((Variables::suits_sharing ? Variables::extent * sizeof(typename Variables::partial) : 0) +
     ...) <= std::size_t{16} * 1024;

template <typename Name, int Dimensions, typename Kernel, typename... Variables>
void launch_reductions(handler& cgh, const range<Dimensions>& extent, const Kernel& kernel,
                       const Variables&... variables) {
  const range_split split(extent.size(), (Variables::extent + ...), limits_of(cgh));
  const reduction_tree tree = detail::reserve_tree(cgh, split.groups, variables...);
  const std::size_t chunk = split.chunk;
  detail::launch_looping_body<kernel_name<Name, Kernel>>(cgh, split, extent.size(), [=] {
    detail::reduce_range(kernel, extent, chunk, tree,
                         range_accumulator<Variables, may_share<Variables...>>(variables)...);
  });
}

template <typename Name, int Dimensions, typename Kernel, typename... Variables>
void launch_reductions(handler& cgh, nd_range<Dimensions> space, const Kernel& kernel,
                       const Variables&... variables) {
  const idle_flag idle{space.get_global_range().size() == 0};
  if (idle.value) {
    const auto local =
        space.get_local_range().size() == 0 ? unit_range<Dimensions> : space.get_local_range();
    space = {local, local};
  }
  const reduction_tree tree =
      detail::reserve_tree(cgh, space.get_group_range().size(), variables...);
  detail::launch_body<kernel_name<Name, Kernel>>(cgh, space, [=] {
    detail::reduce_nd_range<Dimensions>(kernel, idle, tree, accumulator<Variables>(variables)...);
  });
}

/// Moves the kernel from the end of the arguments to their front.
template <typename Name, typename Space, std::size_t... I, typename... Args>
void launch_reordered(handler& cgh, const Space& space, std::index_sequence<I...>,
                      const Args&... args) {
  const void* const at[] = {__builtin_addressof(args)...};
  constexpr std::size_t last = sizeof...(I);
  detail::launch_reductions<Name>(cgh, space,
                                  *static_cast<const __type_pack_element<last, Args...>*>(at[last]),
                                  *static_cast<const __type_pack_element<I, Args...>*>(at[I])...);
}

template <typename Name, typename Space, typename First, typename Second, typename... Rest>
void parallel_for(handler& cgh, const Space& space, const First& first, const Second& second,
                  const Rest&... rest) {
  detail::launch_reordered<Name>(cgh, space, std::make_index_sequence<1 + sizeof...(Rest)>(), first,
                                 second, rest...);
}

} // namespace sycl::detail
