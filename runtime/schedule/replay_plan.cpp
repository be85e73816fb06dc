// Joins recorded commands into stretches, and has their kernels fused and folded.
#include "schedule/replay_plan.hpp"

#include "launch/fusion.hpp"
#include "launch/prepare.hpp"
#include "launch/reach.hpp"
#include "program/replay_form.hpp"
#include "program/statistics.hpp"
#include "schedule/known_allocations.hpp"

namespace kiln::runtime {
namespace {

void move_scratch(prepared_launch& launch, const std::shared_ptr<allocation>& scratch) {
  for (const format::capture& part : launch.code->replay->captures) {
    if (part.role != format::capture_role::pointer) {
      continue;
    }
    const std::byte* address = launch.pointer_at(part.offset);
    if (is_scratch(launch, address)) {
      launch.set_pointer(part.offset, scratch->data + (address - launch.scratch->data));
    }
  }
  launch.scratch = scratch;
}

bool can_fail(const sequence_step& step) {
  const auto* launch = std::get_if<prepared_launch>(&step.work);
  return launch != nullptr && (launch->failure || !step.fused_failures.empty());
}

ref<operation_sequence> with_new_failure_records(const operation_sequence& original,
                                                 device& owner) {
  ref copy(new operation_sequence);
  copy->steps = original.steps;
  for (sequence_step& step : copy->steps) {
    auto* launch = std::get_if<prepared_launch>(&step.work);
    if (launch != nullptr && launch->failure) {
      launch->failure = owner.borrow_failure_record();
      launch->layout.block.failure = launch->failure.get();
    }
    for (fused_failure& member : step.fused_failures) {
      member.record = owner.borrow_failure_record();
      std::get<prepared_launch>(step.work).set_pointer(member.slot, member.record.get());
    }
  }
  return copy;
}

void merge(std::vector<requirement>& uses, const requirement& next) {
  const auto same = std::ranges::find_if(uses, [&](const requirement& use) {
    return use.buffer == next.buffer && use.device == next.device && use.begin == next.begin &&
           use.end == next.end;
  });
  if (same == uses.end()) {
    uses.push_back(next);
  } else {
    same->needs_contents |= next.needs_contents;
    same->writes |= next.writes;
  }
}

} // namespace

operation_sequence* stretch::sequence() const {
  const auto* found =
      std::get_if<ref<operation_sequence>>(std::get_if<operation>(&action_.payload));
  return found != nullptr ? found->get() : nullptr;
}

void stretch::fill(runtime::action& next, device& owner) {
  next = action_;
  if (copies_.empty()) {
    return;
  }
  if (copies_.front()->is_unique()) {
    copies_.push_back(std::move(copies_.front()));
    copies_.pop_front();
  } else {
    copies_.push_back(with_new_failure_records(*sequence(), owner));
  }
  next.payload = copies_.back();
}

// Buffers move only before a stretch, and a sycl::stream is printed only after one. The
// copies of a graph that is nested twice share their kernels' logs.
bool stretch::can_take(const runtime::action& next) const {
  const auto is_elsewhere = [&](const requirement& use) {
    return std::ranges::any_of(action_.requirements, [&](const requirement& own) {
      return own.buffer == use.buffer && own.device != use.device;
    });
  };
  const auto* launch = std::get_if<prepared_launch>(std::get_if<operation>(&next.payload));
  const auto has_its_log = [&](const sequence_step& step) {
    const auto* earlier = std::get_if<prepared_launch>(&step.work);
    return earlier != nullptr && earlier->print_log == launch->print_log;
  };
  return sequence() != nullptr && action_.epilogues.empty() &&
         std::ranges::none_of(next.requirements, is_elsewhere) &&
         (launch == nullptr || launch->print_log == nullptr ||
          std::ranges::none_of(sequence()->steps, has_its_log));
}

void stretch::take(const recorded_command& next) {
  dependencies.insert(dependencies.end(), next.dependencies.begin(), next.dependencies.end());
  barrier = std::max(barrier, next.barrier);
  has_output |= !next.action.epilogues.empty();
  operation_sequence* joined = sequence();
  if (joined == nullptr) {
    action_ = next.action;
    return;
  }
  for (const requirement& use : next.action.requirements) {
    merge(action_.requirements, use);
  }
  action_.retained.insert(action_.retained.end(), next.action.retained.begin(),
                          next.action.retained.end());
  action_.epilogues = next.action.epilogues;
  std::visit(
      [&]<typename Work>(const Work& work) {
        if constexpr (std::is_constructible_v<decltype(sequence_step::work), Work>) {
          joined->steps.push_back({work});
        }
        if constexpr (std::is_same_v<Work, prepared_launch>) {
          has_output |= work.print_log != nullptr;
        }
      },
      std::get<operation>(next.action.payload));
}

void replay_plan::add(const recorded_command& next) {
  const bool joins = std::holds_alternative<operation>(next.action.payload);
  if (!joins || stretches.empty() || !stretches.back().can_take(next.action)) {
    stretches.emplace_back();
    if (joins) {
      stretches.back().action_.payload = ref(new operation_sequence);
    }
  }
  stretches.back().take(next);
  memory.add(next.memory);
}

void replay_plan::cut_for(const stream& kind) {
  for (stretch& whole : std::exchange(stretches, {})) {
    if (whole.sequence() == nullptr || whole.sequence()->steps.empty()) {
      stretches.push_back(std::move(whole));
      continue;
    }
    auto epilogues = std::exchange(whole.action_.epilogues, {});
    const bool has_output = std::exchange(whole.has_output, false);
    const auto start_piece = [&](operation work) {
      stretches.emplace_back(whole).action_.payload = std::move(work);
      return stretches.back().sequence();
    };
    operation_sequence* open = nullptr;
    for (sequence_step& step : whole.sequence()->steps) {
      if (!std::holds_alternative<prepared_launch>(step.work)) {
        operation alone = std::visit([](const auto& work) { return operation(work); }, step.work);
        if (!kind.runs_in_sequence(alone)) {
          open = start_piece(std::move(alone));
          continue;
        }
      }
      open = open != nullptr ? open : start_piece(ref(new operation_sequence));
      open->steps.push_back(std::move(step));
    }
    stretches.back().action_.epilogues = std::move(epilogues);
    stretches.back().has_output = has_output;
  }
}

std::vector<prepared_launch*> replay_plan::launches() const {
  std::vector<prepared_launch*> found;
  for (const stretch& part : stretches) {
    if (operation_sequence* sequence = part.sequence()) {
      for (sequence_step& step : sequence->steps) {
        if (auto* launch = std::get_if<prepared_launch>(&step.work)) {
          found.push_back(launch);
        }
      }
    }
  }
  return found;
}

void replay_plan::fold_arguments(const device& owner, bool may_compile) const {
  std::vector<prepared_launch*> compiled = launches();
  std::erase_if(compiled, [](const auto* launch) { return launch->code->replay == nullptr; });
  // All are noted first, so that a kernel which is recorded in a loop is compiled once.
  for (const prepared_launch* launch : compiled) {
    launch->code->replay->note_arguments(launch->closure.data());
  }
  for (prepared_launch* launch : compiled) {
    const std::shared_ptr<program::executable> general = launch->code;
    try {
      if (auto folded = general->replay->folded_for(launch->closure.data(), may_compile)) {
        launch->code = std::move(folded);
      }
    } catch (const sycl::exception& error) {
      program::log_line(concat("a specialised variant was not made: ", error.what()));
    }
    if (has_too_much_private_memory(*launch, owner.info)) {
      launch->code = general;
    }
  }
}

replay_plan::replay_plan(std::span<const recorded_command> commands, device& owner,
                         const stream& kind, shared_scratch& scratch,
                         const replay_options& options) {
  std::size_t scratch_bytes = 0;
  for (const recorded_command& next : commands) {
    add(next);
    scratch_bytes = std::max(scratch_bytes, next.scratch_bytes);
  }
  if (stretches.empty()) {
    stretches.emplace_back();
  }
  memory.check();
  for (prepared_launch* launch : launches()) {
    if (launch->scratch) {
      move_scratch(*launch, scratch.reserve(owner, scratch_bytes));
    }
  }
  for (const stretch& part : stretches) {
    if (options.fuses && part.sequence() != nullptr) {
      fuse_launches(part.sequence()->steps, owner, known_allocations(part.action_.requirements),
                    options.may_compile_fused);
    }
  }
  cut_for(kind);
  fold_arguments(owner, options.may_compile_folded);
  for (stretch& part : stretches) {
    if (part.sequence() != nullptr && std::ranges::any_of(part.sequence()->steps, can_fail)) {
      part.copies_.push_back(with_new_failure_records(*part.sequence(), owner));
    }
  }
  kernel_count = launches().size();
}

} // namespace kiln::runtime
