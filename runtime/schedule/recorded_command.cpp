// Keeps a command for a graph, and watches the memory that it uses.
#include "schedule/recorded_command.hpp"

#include "base/error.hpp"
#include "launch/reach.hpp"
#include "memory/usm_table.hpp"
#include "program/replay_form.hpp"

namespace kiln::runtime {
namespace {

template <typename Operation>
const Operation* as(const action& work) {
  return std::get_if<Operation>(std::get_if<operation>(&work.payload));
}

/// A `specialized` value is only bytes, so any word of it may be a pointer.
std::vector<std::size_t> specialized_words(const prepared_launch& launch) {
  constexpr std::size_t word = sizeof(void*);
  std::vector<std::size_t> offsets;
  if (launch.code->replay != nullptr) {
    for (const format::capture& part : launch.code->replay->captures) {
      for (std::size_t at = (part.offset + word - 1) / word * word;
           part.role == format::capture_role::specialized && at + word <= part.offset + part.size;
           at += word) {
        offsets.push_back(at);
      }
    }
  }
  return offsets;
}

} // namespace

std::vector<std::size_t> pointer_offsets(const prepared_launch& launch) {
  std::vector<std::size_t> offsets;
  if (launch.code->replay ==
      nullptr) { // Nothing is known of its arguments, so any word may be one.
    for (std::size_t at = 0; at + sizeof(void*) <= launch.closure.size(); at += sizeof(void*)) {
      offsets.push_back(at);
    }
    return offsets;
  }
  const program::artifact& code = launch.code->artifact;
  for (const format::capture& part : launch.code->replay->captures) {
    const auto is_it = [&](const program::parameter& read) {
      return read.source == program::parameter_source::closure && read.offset == part.offset;
    };
    if ((part.role == format::capture_role::pointer ||
         part.role == format::capture_role::accessor) &&
        (code.closure != program::closure_passing::none ||
         std::ranges::any_of(code.parameters, is_it))) {
      offsets.push_back(part.offset);
    }
  }
  return offsets;
}

void watched_memory::add(const void* address) {
  std::optional<usm_block> block = usm_table::get().find(address);
  if (!block && address != nullptr) { // It may be an allocation's end.
    block = usm_table::get().find(static_cast<const std::byte*>(address) - 1);
  }
  if (block) {
    allocations_.emplace(block->serial, block->start);
  }
}

void watched_memory::add(const action& user) {
  for (const requirement& use : user.requirements) {
    buffers_.emplace(use.buffer.get(), use.buffer);
  }
  if (const auto* launch = as<prepared_launch>(user)) {
    for (const auto& offsets : {pointer_offsets(*launch), specialized_words(*launch)}) {
      for (const std::size_t offset : offsets) {
        add(launch->pointer_at(offset));
      }
    }
  } else if (const auto* copy = as<copy_operation>(user)) {
    add(copy->source.start);
    add(copy->destination.start);
  } else if (const auto* fill = as<fill_operation>(user)) {
    add(fill->destination.start);
  }
}

void watched_memory::add(const watched_memory& more) {
  allocations_.insert(more.allocations_.begin(), more.allocations_.end());
  buffers_.insert(more.buffers_.begin(), more.buffers_.end());
  checked_removals_.reset();
}

void watched_memory::check() {
  for (const auto& [buffer, kept] : buffers_) {
    if (buffer->is_given_back) {
      fail(errc::invalid, "the graph uses a buffer of ", buffer->bytes(),
           " bytes that has been destroyed, and has given its memory back to the program; keep the "
           "buffer for as long as the graph is launched");
    }
  }
  const std::uint64_t removals = usm_table::get().removals();
  if (checked_removals_ == removals) {
    return;
  }
  for (const auto& [serial, start] : allocations_) {
    if (const auto block = usm_table::get().find(start); !block || block->serial != serial) {
      fail(errc::invalid, "the graph uses memory that has been freed since it was recorded; update "
                          "the graph with the new allocation, or record it again");
    }
  }
  checked_removals_ = removals;
}

recorded_command::recorded_command(command& taken, const program::kernel* launched, queue& owner)
    : action(std::move(taken.action)),
      kernel(launched != nullptr ? launched->shared_from_this() : nullptr), barrier(taken.barrier) {
  std::ranges::copy_if(taken.dependencies, std::back_inserter(dependencies),
                       [](const ref<command>& before) { return !before->event.is_recorded; });
  if (const prepared_launch* launch = action.launch(); launch != nullptr && launch->scratch) {
    scratch_bytes = owner.scratch.capacity();
  }
  if (const prepared_launch* launch = action.launch();
      !action.epilogues.empty() || (launch != nullptr && launch->print_log)) {
    last_output = std::make_shared<ref<command>>();
  }
  memory.add(action);
}

std::string recorded_command::describe() const {
  return kernel ? concat("kernel '", kernel->record().name, "'")
         : std::holds_alternative<host_task>(action.payload) ? "a host task"
         : as<copy_operation>(action) != nullptr             ? "a copy"
         : as<fill_operation>(action) != nullptr             ? "a fill"
                                                             : "an empty command";
}

bool recorded_command::is_like(const recorded_command& other) const {
  if (kernel || other.kernel) {
    // Two files that instantiate one kernel each have a copy of it.
    return kernel == other.kernel ||
           (kernel && other.kernel && kernel->record().hash == other.kernel->record().hash &&
            kernel->record().name == other.kernel->record().name);
  }
  // A copy or a fill of no bytes is an empty command.
  const auto is_empty = [](const runtime::action& one, const runtime::action& another) {
    return as<std::monostate>(one) != nullptr && std::holds_alternative<operation>(another.payload);
  };
  return describe() == other.describe() || is_empty(action, other.action) ||
         is_empty(other.action, action);
}

bool recorded_command::differs_only_in_values(const recorded_command& other) const {
  const auto* own = as<prepared_launch>(action);
  const auto* theirs = as<prepared_launch>(other.action);
  if (own == nullptr || theirs == nullptr) {
    return own == theirs;
  }
  return own->code == theirs->code && own->layout.points == theirs->layout.points &&
         own->closure.size() == theirs->closure.size() &&
         std::ranges::all_of(pointer_offsets(*own), [&](std::size_t offset) {
           const void* address = own->pointer_at(offset);
           return address == theirs->pointer_at(offset) || is_scratch(*own, address);
         });
}

} // namespace kiln::runtime
