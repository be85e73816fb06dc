// Builds the loops that run a kernel's regions for each group and each bundle.
#include "jit/targets/cpu/driver.hpp"

#include "jit/targets/cpu/loops.hpp"
#include "jit/targets/cpu/vectorizer.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;
using program::launch_block;

/// The arguments of `native::entry`.
enum entry_argument : unsigned {
  closure,
  launch,
  local_memory,
  private_start,
  x_begin,
  x_end,
  y_begin,
  y_end,
  z_index,
  cached_bytes,
  entry_arguments
};

/// Never empty.
struct interval {
  Value* begin;
  Value* end;
};

/// One compiled form of a region.
struct version {
  Function* function = nullptr;
  bundle lanes;
};

class driver {
public:
  driver(compilation& work, const item_space& space, const region_graph& graph,
         ArrayRef<plan> plans, const private_memory& memory)
      : work_(work), space_(space), graph_(graph), plans_(plans), memory_(memory),
        builder_(work.context), entry_(replace_kernel()) {
    for (const region& each : graph.regions) {
      has_atomics_ |= any_of(instructions(each.body), std::mem_fn(&Instruction::isAtomic));
    }
    for (const plan& each : plans) {
      const bundle widest = each.fast.value_or(each.careful.value_or(bundle{}));
      most_lanes_ = std::max(most_lanes_, widest.lanes());
      if (!space.has_groups) {
        layout_.unit_width = widest.width;
        layout_.unit_height = widest.rows;
        std::ranges::copy(space.axis, layout_.axis.begin());
      }
    }
  }

  void run() {
    builder_.SetInsertPoint(new_block("entry"));
    read_arguments();
    const interval xs{entry_.getArg(x_begin), entry_.getArg(x_end)};
    const interval ys = work_.job.dimensions > 1
                            ? interval{entry_.getArg(y_begin), entry_.getArg(y_end)}
                            : interval{number(0), number(1)};
    if (space_.has_groups) {
      at(item_argument::group_z) = entry_.getArg(z_index);
      loop(ys, 1, [&](Value* y) {
        at(item_argument::group_y) = y;
        loop(xs, 1, [&](Value* x) {
          at(item_argument::group_x) = x;
          run_group();
        });
      });
    } else {
      at(item_argument::z) = entry_.getArg(z_index);
      sweep(0, space_.is_one_item() ? interval{number(0), number(1)} : xs, ys);
    }
    if (has_streaming_stores_) {
      builder_.CreateIntrinsic(Intrinsic::x86_sse_sfence, {}, {});
    }
    builder_.CreateRetVoid();
    inline_calls();
    export_layout();
    if (work_.job.vectorize && any_of(plans_, [](const plan& each) { return !each.careful; })) {
      entry_.addFnAttr(has_scalar_regions);
    }
  }

private:
  Function& replace_kernel() {
    Function& kernel = work_.kernel();
    SmallVector<Type*> types(x_begin, builder_.getPtrTy());
    types.resize(entry_arguments, builder_.getInt64Ty());
    Function& entry = *Function::Create(FunctionType::get(builder_.getVoidTy(), types, false),
                                        Function::ExternalLinkage, "", *work_.module);
    entry.setSubprogram(kernel.getSubprogram());
    entry.takeName(&kernel);
    kernel.eraseFromParent();
    set_target_attributes(work_, entry);
    return entry;
  }

  Value*& at(item_argument which, unsigned offset = 0) {
    return arguments_[static_cast<unsigned>(which) + offset];
  }
  Value* number(std::uint64_t value) { return builder_.getInt64(value); }
  BasicBlock* new_block(const Twine& name) {
    return BasicBlock::Create(work_.context, name, &entry_);
  }

  Value* read(entry_argument source, std::uint64_t offset, Type* type) {
    return builder_.CreateAlignedLoad(
        type, builder_.CreatePtrAdd(entry_.getArg(source), number(offset)), Align(1));
  }

  void read_arguments() {
    for (const Argument& each : graph_.regions.front().body->args()) {
      arguments_.push_back(Constant::getNullValue(each.getType()));
    }
    const program::artifact& artifact = work_.artifact;
    for (const auto [index, parameter] : enumerate(artifact.parameters)) {
      Value*& value = at(item_argument::first_parameter, index);
      value = read(parameter.source == program::parameter_source::closure ? closure : launch,
                   parameter.offset, value->getType());
    }
    if (artifact.closure != program::closure_passing::none) {
      arguments_.back() = entry_.getArg(closure);
    }
    read_sizes();
    at(item_argument::cached_bytes) = entry_.getArg(cached_bytes);

    at(item_argument::slots) = number(most_lanes_);
    if (!memory_.is_per_lane()) {
      Value* rounded = builder_.CreateAnd(
          builder_.CreateAdd(items_, number(native::slot_multiple - 1)), -native::slot_multiple);
      at(item_argument::slots) = builder_.CreateAdd(rounded, number(native::slot_padding));
    }
    at(item_argument::local_memory) = entry_.getArg(local_memory);
    at(item_argument::private_memory) = entry_.getArg(private_start);
    at(item_argument::private_end) = builder_.CreatePtrAdd(
        entry_.getArg(private_start),
        builder_.CreateMul(at(item_argument::slots), number(memory_.slot_bytes())));
    if (graph_.saved_type != nullptr) {
      at(item_argument::saved) = builder_.CreateAlloca(graph_.saved_type);
      at(item_argument::saving) = builder_.CreateAlloca(graph_.saved_type);
    }
  }

  void read_sizes() {
    const std::uint64_t sizes = space_.has_groups ? offsetof(launch_block, local_size)
                                                  : offsetof(launch_block, global_size);
    items_ = number(1);
    for (unsigned axis = 0; axis < 3; ++axis) {
      const std::uint32_t known = space_.has_groups ? work_.job.shape.local_size[axis] : 0;
      Value*& size = at(item_argument::size_x, axis);
      if (known != 0 || axis >= static_cast<unsigned>(work_.job.dimensions)) {
        size = number(std::max(known, 1U));
      } else {
        size = read(launch, sizes + axis * sizeof(std::uint64_t), builder_.getInt64Ty());
      }
      items_ = builder_.CreateMul(items_, size);
    }
    for (unsigned coordinate = 0; coordinate < 3; ++coordinate) {
      sizes_[coordinate] = at(item_argument::size_x, space_.axis[coordinate]);
    }
    if (space_.is_flat) {
      sizes_ = {items_, number(1), number(1)};
    }
  }

  void loop(interval range, std::uint64_t step, function_ref<void(Value*)> body) {
    const auto* begin = dyn_cast<ConstantInt>(range.begin);
    const auto* end = dyn_cast<ConstantInt>(range.end);
    if (begin != nullptr && end != nullptr && begin->getZExtValue() + step >= end->getZExtValue()) {
      body(range.begin);
      return;
    }
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* header = new_block("loop");
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    PHINode* index = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    index->addIncoming(range.begin, before);
    body(index);
    Value* next = builder_.CreateAdd(index, number(step), "", true, true);
    index->addIncoming(next, builder_.GetInsertBlock());
    BasicBlock* after = new_block("done");
    // LLVM's loop vectoriser is for a scalar item's own loops, and for groups of one item.
    Metadata* hint =
        MDNode::get(work_.context, MDString::get(work_.context, "llvm.loop.disable_nonforced"));
    MDNode* id = MDNode::getDistinct(work_.context, {nullptr, hint});
    id->replaceOperandWith(0, id);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, range.end), header, after)
        ->setMetadata(LLVMContext::MD_loop, space_.is_one_item() ? nullptr : id);
    builder_.SetInsertPoint(after);
  }

  void run_group() {
    BasicBlock* finished = new_block("group.done");
    SmallVector<BasicBlock*> starts;
    for (const region& each : graph_.regions) {
      starts.push_back(new_block(each.body->getName()));
    }
    const auto dispatch = [&](Value* next, ArrayRef<unsigned> possible) {
      const auto start_of = [&](unsigned index) {
        return index == region_graph::finished ? finished : starts[index];
      };
      SwitchInst* choice =
          builder_.CreateSwitch(next, possible.empty() ? finished : start_of(possible.back()));
      for (const unsigned index : possible.drop_back(possible.empty() ? 0 : 1)) {
        choice->addCase(builder_.getInt32(index), start_of(index));
      }
    };
    builder_.CreateBr(starts.front());
    BasicBlock* regroup = graph_.next_regions ? new_block("regroup") : nullptr;
    PHINode* last =
        regroup != nullptr ? PHINode::Create(builder_.getInt32Ty(), 0, "last", regroup) : nullptr;

    for (const auto [index, each] : enumerate(graph_.regions)) {
      builder_.SetInsertPoint(starts[index]);
      sweep(index, {number(0), sizes_[0]}, {number(0), sizes_[1]});
      for (const unsigned member : each.saved_members) {
        const auto address = [&](item_argument values) {
          return builder_.CreateStructGEP(graph_.saved_type, at(values), member);
        };
        Value* value = builder_.CreateLoad(graph_.saved_type->getElementType(member),
                                           address(item_argument::saving));
        builder_.CreateStore(value, address(item_argument::saved));
      }
      if (regroup != nullptr) {
        last->addIncoming(builder_.getInt32(index), builder_.GetInsertBlock());
        builder_.CreateBr(regroup);
      } else if (each.successors.size() > 1) {
        dispatch(builder_.CreateLoad(builder_.getInt32Ty(), at(item_argument::saving)),
                 each.successors);
      } else {
        dispatch(builder_.getInt32(0), each.successors);
      }
    }
    if (regroup != nullptr) {
      builder_.SetInsertPoint(regroup);
      auto possible = to_vector(seq<unsigned>(1, starts.size()));
      possible.push_back(region_graph::finished);
      dispatch(unless_failed(graph_.last_after_pause != 0 ? next_region_in_turn(last)
                                                          : lowest_next_region()),
               possible);
    }
    finished->moveAfter(&entry_.back());
    builder_.SetInsertPoint(finished);
  }

  using key_function = function_ref<Value*(Value* address, Value* exists)>;

  /// The least of `limit` and the keys for the items' next regions, taken `width` at a time.
  Value* least_key(unsigned width, std::uint32_t limit, key_function key) {
    auto* type = FixedVectorType::get(builder_.getInt32Ty(), width);
    Constant* none = ConstantInt::get(type, limit);
    BasicBlock& start = entry_.getEntryBlock();
    Value* least = IRBuilder<>(&start, start.begin()).CreateAlloca(type);
    builder_.CreateStore(none, least);
    Value* array = builder_.CreatePtrAdd(
        at(item_argument::private_memory),
        builder_.CreateMul(at(item_argument::slots), number(*graph_.next_regions)));
    loop({number(0), items_}, width, [&](Value* first) {
      Value* left = builder_.CreateTrunc(builder_.CreateSub(items_, first), builder_.getInt32Ty());
      Value* exists = builder_.CreateICmpSLT(builder_.CreateStepVector(type),
                                             builder_.CreateVectorSplat(width, left));
      Value* keys = key(builder_.CreateGEP(builder_.getInt32Ty(), array, first), exists);
      keys = builder_.CreateSelect(exists, keys, none);
      builder_.CreateStore(lesser(builder_.CreateLoad(type, least), keys), least);
    });
    return builder_.CreateIntMinReduce(builder_.CreateLoad(type, least));
  }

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
    const unsigned width = work_.artifact.sub_group_size;
    const unsigned turns = graph_.last_within_group;
    auto* type = FixedVectorType::get(builder_.getInt32Ty(), width);
    const auto all = [&](std::uint32_t value) { return ConstantInt::get(type, value); };
    Value* key =
        least_key(width, region_graph::finished + turns, [&](Value* address, Value* exists) {
          Value* next =
              builder_.CreateAnd(builder_.CreateMaskedLoad(type, address, Align(4), exists,
                                                           all(region_graph::finished)),
                                 ~held);
          Value* has_paused = builder_.CreateICmpULE(next, all(graph_.last_after_pause));
          Value* is_held = builder_.CreateAnd(
              {builder_.CreateVectorSplat(width, builder_.CreateOrReduce(has_paused)),
               builder_.CreateNot(has_paused), builder_.CreateICmpULE(next, all(turns))});
          next = builder_.CreateSelect(is_held, builder_.CreateOr(next, held), next);
          builder_.CreateMaskedStore(next, address, Align(4), exists);
          Value* is_in_this_round = builder_.CreateAnd(
              builder_.CreateICmpUGT(next, builder_.CreateVectorSplat(width, last)),
              builder_.CreateICmpULE(next, all(turns)));
          return builder_.CreateSelect(is_in_this_round, next,
                                       builder_.CreateAdd(next, all(turns)));
        });
    return builder_.CreateSelect(builder_.CreateICmpULE(key, builder_.getInt32(turns)), key,
                                 builder_.CreateSub(key, builder_.getInt32(turns)));
  }

  /// After a failure the group is abandoned: the others would read what the failed item never
  /// wrote.
  Value* unless_failed(Value* next) {
    if (work_.artifact.failure_sites.empty()) {
      return next;
    }
    static_assert(offsetof(program::failure_record, site) == 0);
    LoadInst* site = builder_.CreateLoad(
        builder_.getInt32Ty(), read(launch, offsetof(launch_block, failure), builder_.getPtrTy()));
    site->setAtomic(AtomicOrdering::Monotonic);
    return builder_.CreateSelect(builder_.CreateIsNull(site), next,
                                 builder_.getInt32(region_graph::finished));
  }

  Function& copy_of(Function& body) {
    Function& copy = create_sibling(body, body.getReturnType(), body.getName());
    ValueToValueMapTy map;
    for (auto [from, to] : zip(body.args(), copy.args())) {
      map[&from] = &to;
    }
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock& block : body) {
      map[&block] = blocks.emplace_back(CloneBasicBlock(&block, map, "", &copy));
    }
    remapInstructionsInBlocks(blocks, map);
    temporaries_.insert(&copy);
    return copy;
  }

  /// Runs one region for a box of items.
  void sweep(unsigned index, interval xs, interval ys) {
    Function& body = *graph_.regions[index].body;
    const plan& chosen = plans_[index];
    version fast;
    version careful{&body};
    bool needs_careful = true;
    if (chosen.fast) {
      Function& copy = copy_of(body);
      bundle lanes = *chosen.fast;
      // An atomic in any region may publish what has been stored, before the fence at the end.
      lanes.may_stream &= !has_atomics_;
      add_unmasked_loops(copy, lanes);
      vectorizer writer(work_, copy, lanes);
      fast = {&writer.run(), *chosen.fast};
      has_streaming_stores_ |= writer.has_streaming_stores();
      const auto divides = [](std::uint64_t size, unsigned part) {
        return part == 1 || (size != 0 && size % part == 0);
      };
      needs_careful = writer.declines() || !divides(space_.size[0], fast.lanes.width) ||
                      !divides(space_.size[1], fast.lanes.rows);
    }
    if (!needs_careful) {
      careful = std::exchange(fast, {});
    } else if (chosen.careful) {
      careful = {&vectorizer(work_, body, *chosen.careful).run(), *chosen.careful};
    }
    const auto plane = [&] {
      traverse(fast.function != nullptr ? fast.lanes : careful.lanes, chosen.band, xs, ys,
               [&](Value* x, Value* y) {
                 if (fast.function != nullptr) {
                   try_fast(fast, careful, {x, xs.end}, {y, ys.end});
                 } else {
                   call(careful, x, y, xs.end);
                 }
               });
    };
    if (!space_.has_groups) {
      plane();
      return;
    }
    loop({number(0), sizes_[2]}, 1, [&](Value* z) {
      at(item_argument::z) = z;
      plane();
    });
  }

  void traverse(const bundle& lanes, unsigned band, interval xs, interval ys,
                function_ref<void(Value*, Value*)> visit) {
    const auto by_columns = [&](interval rows) {
      loop(xs, lanes.width,
           [&](Value* x) { loop(rows, lanes.rows, [&](Value* y) { visit(x, y); }); });
    };
    if (band == plan::whole_box) {
      by_columns(ys);
    } else if (band != 0) {
      loop(ys, band,
           [&](Value* y) { by_columns({y, lesser(builder_.CreateAdd(y, number(band)), ys.end)}); });
    } else {
      loop(ys, lanes.rows,
           [&](Value* y) { loop(xs, lanes.width, [&](Value* x) { visit(x, y); }); });
    }
  }

  Value* lesser(Value* a, Value* b) {
    return builder_.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
  }

  /// Runs the first bundle of a box, in smaller ones if it does not fit or declines.
  void try_fast(const version& fast, const version& careful, interval xs, interval ys) {
    Value* x = xs.begin;
    Value* y = ys.begin;
    Value* x_limit = builder_.CreateAdd(x, number(fast.lanes.width), "", true, true);
    Value* y_limit = builder_.CreateAdd(y, number(fast.lanes.rows), "", true, true);
    Value* is_whole = builder_.CreateICmpULE(x_limit, xs.end);
    if (fast.lanes.rows > 1) {
      is_whole = builder_.CreateAnd(is_whole, builder_.CreateICmpULE(y_limit, ys.end));
    }
    BasicBlock* whole = new_block("whole");
    BasicBlock* rest = new_block("rest");
    BasicBlock* after = BasicBlock::Create(work_.context, "next");
    MDNode* likely = MDBuilder(work_.context).createBranchWeights(31, 1);
    builder_.CreateCondBr(is_whole, whole, rest, likely);
    builder_.SetInsertPoint(whole);
    builder_.CreateCondBr(call(fast, x, y, xs.end), after, rest, likely);

    builder_.SetInsertPoint(rest);
    const interval row{x, lesser(x_limit, xs.end)};
    if (fast.lanes.rows > 1) {
      traverse(careful.lanes, 0, row, {y, lesser(y_limit, ys.end)},
               [&](Value* left, Value* top) { call(careful, left, top, xs.end); });
    } else {
      loop(row, careful.lanes.width, [&](Value* first) { call(careful, first, y, xs.end); });
    }
    builder_.CreateBr(after);
    after->insertInto(&entry_);
    builder_.SetInsertPoint(after);
  }

  Value* call(const version& code, Value* x, Value* y, Value* row_end) {
    at(item_argument::x) = x;
    at(item_argument::y) = y;
    if (space_.has_groups) {
      Value* row = builder_.CreateAdd(builder_.CreateMul(at(item_argument::z), sizes_[1]), y);
      at(item_argument::item) = builder_.CreateAdd(builder_.CreateMul(row, sizes_[0]), x);
    }
    at(item_argument::count) =
        code.lanes.is_partial ? lesser(builder_.CreateSub(row_end, x), number(code.lanes.width))
                              : sizes_[0];
    return calls_.emplace_back(builder_.CreateCall(code.function, arguments_));
  }

  void inline_calls() {
    for (const region& each : graph_.regions) {
      temporaries_.insert(each.body);
    }
    for (CallInst* each : calls_) {
      temporaries_.insert(each->getCalledFunction());
      InlineFunctionInfo information;
      InlineFunction(*each, information, false, nullptr, false);
    }
    for (Function* function : temporaries_) {
      function->eraseFromParent();
    }
    for (Instruction& instruction : make_early_inc_range(instructions(entry_))) {
      if (getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread) {
        continue;
      }
      if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
        lowerAtomicRMWInst(update);
      } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        lowerAtomicCmpXchgInst(exchange);
      }
    }
  }

  void export_layout() {
    layout_.has_groups = space_.has_groups ? 1 : 0;
    if (memory_.is_per_lane()) {
      layout_.fixed_bytes = memory_.slot_bytes() * most_lanes_;
    } else {
      layout_.slot_bytes = memory_.slot_bytes();
    }
    using words = std::array<std::uint64_t, sizeof layout_ / sizeof(std::uint64_t)>;
    const auto content = bit_cast<words>(layout_);
    Constant* value = ConstantDataArray::get(work_.context, content);
    auto* global = cast<GlobalVariable>(
        work_.module->getOrInsertGlobal(native::layout::symbol, value->getType()));
    global->setInitializer(value);
    global->setConstant(true);
  }

  compilation& work_;
  const item_space& space_;
  const region_graph& graph_;
  ArrayRef<plan> plans_;
  const private_memory& memory_;
  IRBuilder<> builder_;
  Function& entry_;
  native::layout layout_;
  unsigned most_lanes_ = 1;
  SmallVector<Value*, 32> arguments_;
  std::array<Value*, 3> sizes_{}; ///< By coordinate.
  Value* items_ = nullptr;
  SmallVector<CallInst*> calls_;
  SmallPtrSet<Function*, 8> temporaries_;
  bool has_atomics_ = false;
  bool has_streaming_stores_ = false;
};

} // namespace

void emit_driver(compilation& work, const item_space& space, const region_graph& graph,
                 ArrayRef<plan> plans, const private_memory& memory) {
  driver(work, space, graph, plans, memory).run();
}

} // namespace kiln::jit::cpu
