// Decides which neighbouring launches can run as one, from their footprints and their arguments.
#include "launch/fusion_proof.hpp"

#include "program/replay_form.hpp"

namespace kiln::runtime {
namespace {

/// These bound the time to compile. A launch is by then a small part of the cost of the kernels.
constexpr std::size_t most_members = 32;
constexpr std::size_t most_instructions = 8000;
/// The JIT makes 64 values parameters, some of them the launch's. It knows nothing of a pointer
/// beyond those.
constexpr std::size_t most_arguments = 58;

const program::job& job_of(const prepared_launch& launch) { return *launch.code->replay->work; }

bool has_own_groups(const prepared_launch& launch) {
  return job_of(launch).kind == abi::launch_kind::nd_range;
}

std::string quoted(const prepared_launch& launch) { return concat("'", launch.code->name, "'"); }

/// Adds the launch's different pointers to `pointers`, and counts its other arguments.
std::size_t count_arguments(const prepared_launch& launch, const program::footprint& footprint,
                            std::set<const void*>& pointers) {
  std::size_t scalars = footprint.failure_sites.empty() ? 0 : 1;
  for (const auto [source, offset, size] : launch.code->artifact.parameters) {
    if (source != program::parameter_source::closure) {
      continue;
    }
    if (std::ranges::count(footprint.accesses, offset, &program::traced_access::pointer) != 0) {
      pointers.insert(launch.pointer_at(offset));
    } else {
      ++scalars;
    }
  }
  return scalars;
}

const char* untraced_note(const reach& one, const reach& other) {
  return one.is_traced && other.is_traced ? "" : ", through a pointer that is not an argument";
}

} // namespace

const prepared_launch& fusion_group::frame() const {
  const auto found = std::find_if(launches_.rbegin(), launches_.rend(),
                                  [](const auto* launch) { return has_own_groups(*launch); });
  return found != launches_.rend() ? **found : *launches_.back();
}

fusion_group::member fusion_group::examine(const prepared_launch& launch) const {
  static const auto* const unknown = new program::footprint{
      .obstacle = "was not examined before, and an update of values compiles nothing"};
  program::replay_form& form = *launch.code->replay;
  const program::footprint& footprint =
      may_compile_ || form.has_footprint() ? form.footprint() : *unknown;
  member found{&launch, &footprint, launch.layout.block.global_size, {}, footprint.obstacle};
  const auto refuse = [&](std::string why) {
    found.obstacle = std::move(why);
    return found;
  };
  if (!found.obstacle.empty()) {
    return found;
  }
  // Its work-item would leave early: before its other points, or before a barrier.
  if (!footprint.failure_sites.empty() && found.must_be_last()) {
    return refuse("can fail, and reduces or uses its work-group");
  }
  for (std::size_t axis = 0; axis < footprint.visited_extent.size(); ++axis) {
    const auto size = evaluate(footprint.visited_extent[axis], launch, found.extent);
    if (!size || size->least(found.extent) != size->most(found.extent) || size->low <= 0) {
      return refuse("loops over an empty or unknown range");
    }
    found.extent[axis] = size->low;
  }
  for (const program::traced_access& access : footprint.accesses) {
    if (access.pointer != program::traced_access::unknown_pointer &&
        is_scratch(launch, launch.pointer_at(access.pointer))) {
      continue;
    }
    if (access.is_atomic) {
      return refuse("has atomic or volatile accesses");
    }
    found.reaches.push_back(reach_of(access, launch, found.extent, allocations_));
  }
  // A reduction keeps its own order of points, and one of its work-items writes its variables.
  if (launch.scratch == nullptr && volume(found.extent) != 1) {
    for (const reach& one : found.reaches) {
      for (const reach& other : found.reaches) {
        if (one.writes && may_cross(one, other)) {
          return refuse(concat("may write what another of its work-items touches",
                               untraced_note(one, other)));
        }
      }
    }
  }
  return found;
}

std::string fusion_group::compare_ranges(const member& next) const {
  const prepared_launch& own = frame();
  const prepared_launch& other = *next.launch;
  const auto is_single = [](const prepared_launch& launch) {
    return job_of(launch).kind == abi::launch_kind::single_task;
  };
  if (members_.front().extent != next.extent || is_single(own) != is_single(other)) {
    return "their ranges differ";
  }
  if (job_of(own).target.sub_group_size != job_of(other).target.sub_group_size) {
    return "their sub-groups differ";
  }
  if (next.visits_points()) {
    // On its own it has several vectors of work-items in flight, and took 0.8 of the time.
    const auto loops = [](const member& earlier) { return earlier.footprint->has_loop; };
    if (job_of(own).target.is_cpu && std::ranges::any_of(members_, loops)) {
      return "a CPU runs a kernel that has a loop faster outside a reduction";
    }
    return has_own_groups(own) ? "one has an nd_range, and the other reduces over a range" : "";
  }
  if (own.layout.dimensions != other.layout.dimensions ||
      own.layout.block.global_offset != other.layout.block.global_offset) {
    return "their ranges differ";
  }
  const bool have_groups = has_own_groups(own) && has_own_groups(other);
  return have_groups && own.layout.block.local_size != other.layout.block.local_size
             ? "their work-groups differ"
             : "";
}

std::string fusion_group::compare_accesses(const member& next) const {
  for (const member& earlier : members_) {
    for (const reach& one : earlier.reaches) {
      for (const reach& other : next.reaches) {
        if (may_cross(one, other)) {
          return concat("a work-item of ", quoted(*next.launch), " may ",
                        other.writes ? "write" : "read", " what another work-item of ",
                        quoted(*earlier.launch), one.writes ? " writes" : " reads",
                        untraced_note(one, other));
        }
      }
    }
  }
  return {};
}

void fusion_group::add(member next) {
  scalars_ += count_arguments(*next.launch, *next.footprint, pointers_);
  instructions_ += next.footprint->instructions;
  members_.push_back(std::move(next));
}

std::string fusion_group::why_closed() {
  const prepared_launch& last = *launches_.back();
  if (last.code->replay == nullptr) {
    return concat(quoted(last), " was not compiled by Kiln");
  }
  if (last.scratch != nullptr) {
    return concat(quoted(last), " is a reduction, which ends a fused kernel");
  }
  if (members_.empty()) {
    add(examine(last));
  }
  if (!members_.back().obstacle.empty()) {
    return concat(quoted(last), " ", members_.back().obstacle);
  }
  return members_.back().must_be_last()
             ? concat(quoted(last), " uses its work-group, which ends a fused kernel")
             : "";
}

bool fusion_group::can_follow(const sequence_step& step) {
  const auto* launch = std::get_if<prepared_launch>(&step.work);
  // Failures are to be reported in the order of recording.
  if ((launch != nullptr &&
       (launch->layout.points != 1 || launch->code->replay == nullptr || launch->failure)) ||
      !why_closed().empty()) {
    return false;
  }
  std::vector<reach> reaches;
  if (launch != nullptr) {
    member moved = examine(*launch);
    if (!moved.obstacle.empty()) {
      return false;
    }
    reaches = std::move(moved.reaches);
  } else if (const auto* copy = std::get_if<copy_operation>(&step.work)) {
    reaches = {reach_of(copy->source, false), reach_of(copy->destination, true)};
  } else {
    reaches = {reach_of(std::get<fill_operation>(step.work).destination, true)};
  }
  return std::ranges::none_of(members_, [&](const member& earlier) {
    return std::ranges::find_first_of(earlier.reaches, reaches, may_conflict) !=
           earlier.reaches.end();
  });
}

std::string fusion_group::try_to_add(const prepared_launch& next) {
  if (launches_.back()->layout.points != next.layout.points) {
    return "their ranges differ";
  }
  if (next.code->replay == nullptr) {
    return concat(quoted(next), " was not compiled by Kiln");
  }
  if (std::string why = why_closed(); !why.empty()) {
    return why;
  }
  member added = examine(next);
  if (!added.obstacle.empty()) {
    return concat(quoted(next), " ", added.obstacle);
  }
  if (std::string why = compare_ranges(added); !why.empty()) {
    return why;
  }
  if (std::string why = compare_accesses(added); !why.empty()) {
    return why;
  }
  std::set<const void*> pointers = pointers_;
  const std::size_t scalars = scalars_ + count_arguments(next, *added.footprint, pointers);
  if (members_.size() == most_members || scalars + pointers.size() > most_arguments ||
      instructions_ + added.footprint->instructions > most_instructions) {
    return "the fused kernel would be too large";
  }
  add(std::move(added));
  launches_.push_back(&next);
  return {};
}

} // namespace kiln::runtime
