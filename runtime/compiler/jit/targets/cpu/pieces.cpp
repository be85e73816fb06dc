// Finds runs of blocks that have one entry and a bounded size, and makes each a function.
#include "jit/targets/cpu/pieces.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

// A function's size is its instructions, and this much for each block. LLVM's time depends mostly
// on the blocks, and a call costs most in straight code, where many values are live.
constexpr std::size_t block_size = 48;
// With these, every construct of bench/latency/large_kernels.cpp compiles in linear time, and the
// kernels of the other benchmarks are left whole.
constexpr std::size_t largest_whole_function = 20'000;
constexpr std::size_t largest_piece = 10'000;
/// About the loops round a short region.
constexpr std::size_t smallest_piece = 5 * block_size;
// In instructions. Parts of this length run no slower than the whole.
constexpr std::size_t longest_whole_block = 1000;
constexpr std::size_t longest_part_of_block = 400;

/// What makes a stretch of code slow to schedule.
struct weight {
  std::size_t instructions = 0;
  std::size_t accesses = 0;
  std::size_t writes = 0;

  void add(const Instruction& instruction) {
    ++instructions;
    accesses += instruction.mayReadOrWriteMemory() ? 1 : 0;
    writes += instruction.mayWriteToMemory() ? 1 : 0;
  }

  /// LLVM orders each write against every other access, so one in eight may be a write.
  bool exceeds(std::size_t length) const {
    return instructions > length || writes * accesses > (length / 8) * (length / 8);
  }
};

/// Splits the blocks that exceed `longest_whole`, and returns the new ones.
SmallVector<BasicBlock*> split_blocks(Function& function, std::size_t longest_whole,
                                      std::size_t longest_part) {
  SmallVector<Instruction*> starts;
  for (BasicBlock& block : function) {
    const auto body = make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end());
    weight whole;
    for_each(body, [&](const Instruction& each) { whole.add(each); });
    if (!whole.exceeds(longest_whole)) {
      continue;
    }
    weight part;
    for (Instruction& instruction : body) {
      if (isa<AllocaInst>(instruction) && block.isEntryBlock()) {
        // Outside the first block it would be allocated at run time.
        starts.clear();
      } else if (part.exceeds(longest_part)) {
        starts.push_back(&instruction);
        part = {};
      }
      part.add(instruction);
    }
  }
  // From the end, each instruction moves once.
  return to_vector(map_range(reverse(starts), [](Instruction* start) {
    return start->getParent()->splitBasicBlock(start, "part");
  }));
}

/// An order in which each loop, and all that each block dominates within its loop, lie together.
std::vector<BasicBlock*> order_blocks(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> below;
  const ReversePostOrderTraversal<Function*> forwards(&function);
  for (BasicBlock* block : drop_begin(forwards)) {
    BasicBlock* parent = dominators[block]->getIDom()->getBlock();
    while (loops[parent] != nullptr && !loops[parent]->contains(block)) {
      parent = dominators[loops[parent]->getHeader()]->getIDom()->getBlock();
    }
    below[parent].push_back(block);
  }
  std::vector<BasicBlock*> order;
  SmallVector<BasicBlock*> pending{&function.getEntryBlock()};
  while (!pending.empty()) {
    order.push_back(pending.pop_back_val());
    append_range(pending, reverse(below[order.back()]));
  }
  return order;
}

class piece_finder {
public:
  explicit piece_finder(ArrayRef<BasicBlock*> order) : order_(order) {
    for (const auto [index, block] : enumerate(order)) {
      indices_[block] = index;
      sizes_.push_back(block->size() + block_size);
    }
  }

  std::vector<ArrayRef<BasicBlock*>> run() const {
    std::vector<ArrayRef<BasicBlock*>> pieces;
    for (std::size_t first = 1; first < order_.size();) {
      const std::size_t length = longest_piece_from(first);
      if (length != 0) {
        pieces.push_back(order_.slice(first, length));
      }
      first += std::max<std::size_t>(length, 1);
    }
    return pieces;
  }

private:
  /// In blocks; zero if there is none that is worth a call.
  std::size_t longest_piece_from(std::size_t first) const {
    std::size_t length = 0;
    std::size_t size = 0;
    std::size_t latest_source = first;
    for (std::size_t last = first; last < order_.size() && !succ_empty(order_[last]); ++last) {
      size += sizes_[last];
      for (const BasicBlock* from : predecessors(order_[last])) {
        const std::size_t source = last == first ? first : indices_.lookup(from);
        if (source < first) {
          return length;
        }
        latest_source = std::max(latest_source, source);
      }
      if (size > largest_piece) {
        break;
      }
      if (latest_source <= last && size >= smallest_piece) {
        length = last - first + 1;
      }
    }
    return length;
  }

  ArrayRef<BasicBlock*> order_;
  DenseMap<const BasicBlock*, std::size_t> indices_;
  std::vector<std::size_t> sizes_;
};

/// The variables that only `blocks` use, and that hold nothing from one visit to the next: those of
/// vector type, through which single lanes are reached.
SmallVector<AllocaInst*> find_temporaries(ArrayRef<BasicBlock*> blocks) {
  const SmallPtrSet<const BasicBlock*, 32> inside(blocks.begin(), blocks.end());
  const auto is_inside = [&](const User* user) {
    return inside.contains(cast<Instruction>(user)->getParent());
  };
  SmallVector<AllocaInst*> found;
  for (Instruction& instruction : blocks.front()->getParent()->getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && variable->getAllocatedType()->isVectorTy() &&
        all_of(variable->users(), [&](const User* user) {
          return is_inside(user) &&
                 (!isa<GetElementPtrInst>(user) || all_of(user->users(), is_inside));
        })) {
      found.push_back(variable);
    }
  }
  return found;
}

void extract(ArrayRef<BasicBlock*> blocks, const CodeExtractorAnalysisCache& cache) {
  const SmallVector<AllocaInst*> temporaries = find_temporaries(blocks);
  for (AllocaInst* variable : temporaries) {
    variable->moveBefore(blocks.front()->getFirstNonPHI());
  }
  CodeExtractor extractor(blocks, nullptr, false, nullptr, nullptr, nullptr, false, true);
  extractor.extractCodeRegion(cache);
  for (AllocaInst* variable : temporaries) {
    variable->moveBefore(&variable->getFunction()->getEntryBlock().front());
  }
}

} // namespace

void split_large_function(Function& function) {
  if (function.getInstructionCount() + function.size() * block_size <= largest_whole_function) {
    return;
  }
  removeUnreachableBlocks(function);
  split_blocks(function, longest_whole_block, longest_part_of_block);
  const std::vector<BasicBlock*> order = order_blocks(function);
  const CodeExtractorAnalysisCache cache(function);
  for (const ArrayRef<BasicBlock*> piece : piece_finder(order).run()) {
    extract(piece, cache);
  }
}

void split_long_blocks(Function& function) {
  for (BasicBlock* part : split_blocks(function, longest_whole_block, longest_part_of_block)) {
    // The code generator would join it to its predecessor again, unless its address is taken.
    BlockAddress::get(part);
  }
}

} // namespace kiln::jit::cpu
