// Drops the unroll pragmas that would make the kernel too large to compile. LLVM obeys any count.
#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/loop_analyses.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kiln::jit {
namespace {

/// The instructions that pragmas may add: about a second's work for the JIT, and enough for all of
/// the kernel to be written in vectors of 16 elements.
constexpr std::uint64_t base_allowance = 50'000;
constexpr std::uint64_t allowance_per_instruction = 16;

// What LLVM does for a plain `#pragma unroll`.
constexpr std::uint64_t most_instructions_when_enabled = 16 << 10;
constexpr std::uint64_t copies_when_trips_are_unknown = 8;

constexpr const char* enable_hint = "llvm.loop.unroll.enable";

class hint_limiter {
public:
  explicit hint_limiter(llvm::Function& kernel)
      : found_(kernel),
        allowance_(base_allowance + allowance_per_instruction * kernel.getInstructionCount()) {}

  void limit() {
    for (llvm::Loop* loop : found_.loops) {
      added_by(*loop);
    }
  }

private:
  /// The instructions that unrolling `loop` and those inside it will add.
  std::uint64_t added_by(llvm::Loop& loop) {
    std::uint64_t inside = 0;
    for (llvm::Loop* inner : loop) {
      inside += added_by(*inner);
    }
    const std::optional<int> count =
        llvm::getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
    const bool is_full = llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full");
    if (!count && !is_full && !llvm::getBooleanLoopAttribute(&loop, enable_hint)) {
      return inside;
    }
    std::uint64_t size = inside;
    for (const llvm::BasicBlock* block : loop.blocks()) {
      size += block->size();
    }
    const std::uint64_t trips = found_.evolution.getSmallConstantTripCount(&loop);
    std::uint64_t added = size * (trips != 0 ? trips : copies_when_trips_are_unknown);
    if (count) {
      const std::uint64_t copies = static_cast<unsigned>(*count);
      added = size * (trips != 0 ? std::min(trips, copies) : copies);
    } else if (!is_full || trips == 0) {
      added = std::min(added, most_instructions_when_enabled);
    }
    if (added > allowance_) {
      remove_hints(loop);
      return inside;
    }
    if (is_full && trips == 0) { // They may come to be known, and be many.
      remove_hints(loop);
      llvm::addStringMetadataToLoop(&loop, enable_hint, 1);
    }
    allowance_ -= added;
    return inside + added;
  }

  static void remove_hints(llvm::Loop& loop) {
    loop.setLoopID(llvm::makePostTransformationMetadata(
        loop.getHeader()->getContext(), loop.getLoopID(), {"llvm.loop.unroll."}, {}));
  }

  loop_analyses found_;
  std::uint64_t allowance_;
};

} // namespace

llvm::Error limit_unroll_hints(compilation& work) {
  if (has_loop(work.kernel())) {
    hint_limiter(work.kernel()).limit();
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
