// Makes forms of a hot kernel in which the arguments that never change are constants.
#include "program/tuner.hpp"

#include "base/assert.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "program/background_builds.hpp"
#include "program/statistics.hpp"
#include "program/tuning_profile.hpp"

#include <sycl/detail/race_detector.hpp>

namespace kiln::program {

std::shared_ptr<tuner> tuner::start(const builder& device, const format::record& kernel,
                                    const executable& general, const job& work,
                                    const std::byte* closure) {
  observer arguments(kernel, general.artifact.parameters, !work.target.is_cpu);
  if (!arguments.is_watching()) {
    return nullptr;
  }
  auto made = std::make_shared<tuner>(device, std::move(arguments));
  if (const auto mask = device.load_tuning_profile(work)) {
    argument_values steady = made->arguments_.select(*mask, closure);
    job folded = work;
    folded.observed = steady.values;
    if (auto code = device.load_cached(folded)) {
      made->add({std::move(steady), std::move(code)});
    }
  }
  return made;
}

const std::shared_ptr<executable>* tuner::code_for(const std::byte* closure) const {
  const std::size_t count = count_.load(std::memory_order_acquire);
  KILN_NOTE_ORDER(acquire, &count_);
  for (std::size_t index = 0; index < count; ++index) {
    if (forms_[index].arguments.match(closure)) {
      return &forms_[index].code;
    }
  }
  return nullptr;
}

std::optional<argument_values> tuner::note_launch(const std::byte* closure) {
  return arguments_.is_watching() ? arguments_.note_launch(closure, monotonic_nanoseconds())
                                  : std::nullopt;
}

void tuner::fold_in_background(argument_values steady, job work) {
  build_in_background(
      [self = shared_from_this(), steady = std::move(steady), work = std::move(work)]() mutable {
        try {
          const format::digest general = self->device_.key_for(work);
          work.observed = steady.values;
          auto code = self->device_.build(std::move(work));
          store_tuning_profile(general, steady.mask);
          self->add({std::move(steady), std::move(code)});
        } catch (const std::exception& error) {
          log_line(concat("a specialised variant was not made: ", error.what()));
        }
      });
}

void tuner::add(form made) {
  KILN_ASSERT(count_ < forms_.size());
  forms_[count_] = std::move(made);
  KILN_NOTE_ORDER(release, &count_);
  ++count_;
}

} // namespace kiln::program
