// Finds the least of the regions at which items have stopped, or the next in turn.
#include "jit/targets/cpu/next_region.hpp"

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

class chooser {
public:
  chooser(loop_builder& builder, const region_graph& graph, const stopped_items& items)
      : builder_(builder), graph_(graph), items_(items) {}

  Value* lowest_next_region() {
    auto* type = FixedVectorType::get(builder_.getInt32Ty(), native::slot_padding);
    return least_key(native::slot_padding, region_graph::finished, [&](Value* address, Value*) {
      return builder_.CreateAlignedLoad(type, address, Align(4));
    });
  }

  /// An item that has paused may be waiting for any other, so the regions before the next barrier
  /// take turns. One that waits for its sub-group is held back while another there has paused.
  Value* next_region_in_turn(Value* last) {
    constexpr std::uint32_t held = 1U << 31;
    const unsigned width = items_.sub_group_size;
    const unsigned turns = graph_.last_within_group;
    auto* type = FixedVectorType::get(builder_.getInt32Ty(), width);
    const auto all = [&](std::uint32_t value) { return ConstantInt::get(type, value); };
    Value* key =
        least_key(width, region_graph::finished + turns, [&](Value* address, Value* exists) {
          // What lies past the last item is in this thread's arena, and is written back as it was.
          Value* stored = builder_.CreateAlignedLoad(type, address, Align(4));
          Value* next = builder_.CreateAnd(
              builder_.CreateSelect(exists, stored, all(region_graph::finished)), ~held);
          Value* has_paused = builder_.CreateICmpULE(next, all(graph_.last_after_pause));
          Value* is_held = builder_.CreateAnd(
              {builder_.CreateVectorSplat(width, builder_.CreateOrReduce(has_paused)),
               builder_.CreateNot(has_paused), builder_.CreateICmpULE(next, all(turns))});
          next = builder_.CreateSelect(is_held, builder_.CreateOr(next, held), next);
          builder_.CreateAlignedStore(builder_.CreateSelect(exists, next, stored), address,
                                      Align(4));
          Value* is_in_this_round = builder_.CreateAnd(
              builder_.CreateICmpUGT(next, builder_.CreateVectorSplat(width, last)),
              builder_.CreateICmpULE(next, all(turns)));
          return builder_.CreateSelect(is_in_this_round, next,
                                       builder_.CreateAdd(next, all(turns)));
        });
    return builder_.CreateSelect(builder_.CreateICmpULE(key, builder_.getInt32(turns)), key,
                                 builder_.CreateSub(key, builder_.getInt32(turns)));
  }

private:
  using key_function = function_ref<Value*(Value* address, Value* exists)>;

  /// The least of `limit` and the keys for the items' next regions, taken `width` at a time.
  Value* least_key(unsigned width, std::uint32_t limit, key_function key) {
    auto* type = FixedVectorType::get(builder_.getInt32Ty(), width);
    Constant* none = ConstantInt::get(type, limit);
    BasicBlock& start = builder_.GetInsertBlock()->getParent()->getEntryBlock();
    Value* least = IRBuilder<>(&start, start.begin()).CreateAlloca(type);
    builder_.CreateStore(none, least);
    builder_.loop({builder_.getInt64(0), items_.count}, width, [&](Value* first) {
      Value* left =
          builder_.CreateTrunc(builder_.CreateSub(items_.count, first), builder_.getInt32Ty());
      Value* exists = builder_.CreateICmpSLT(builder_.CreateStepVector(type),
                                             builder_.CreateVectorSplat(width, left));
      Value* keys =
          key(builder_.CreateGEP(builder_.getInt32Ty(), items_.next_regions, first), exists);
      keys = builder_.CreateSelect(exists, keys, none);
      builder_.CreateStore(builder_.lesser(builder_.CreateLoad(type, least), keys), least);
    });
    return builder_.CreateIntMinReduce(builder_.CreateLoad(type, least));
  }

  loop_builder& builder_;
  const region_graph& graph_;
  const stopped_items& items_;
};

} // namespace

Value* choose_next_region(loop_builder& builder, const region_graph& graph,
                          const stopped_items& items, Value* last) {
  chooser choice(builder, graph, items);
  return graph.last_after_pause != 0 ? choice.next_region_in_turn(last)
                                     : choice.lowest_next_region();
}

} // namespace kiln::jit::cpu
