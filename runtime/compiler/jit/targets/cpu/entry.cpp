// Builds the loops that run a kernel's regions for each group and each bundle.
#include "jit/targets/cpu/entry.hpp"

#include "jit/kernel_ir.hpp"
#include "jit/targets/cpu/machine.hpp"
#include "jit/targets/cpu/next_region.hpp"

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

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

const bundle& widest_bundle(const region_code& code) {
  return code.fast.function != nullptr ? code.fast.lanes : code.careful.lanes;
}

class entry_writer {
public:
  entry_writer(compilation& work, const item_space& space, const region_graph& graph,
               ArrayRef<region_code> code, const private_memory& memory)
      : work_(work), space_(space), graph_(graph), code_(code), memory_(memory),
        entry_(declare_entry(work)),
        // LLVM's loop vectoriser is for a scalar item's own loops, and for groups of one item.
        builder_(entry_, space.is_one_item()) {
    for (const region_code& each : code) {
      const bundle& widest = widest_bundle(each);
      most_lanes_ = std::max(most_lanes_, widest.lanes());
      if (!space.has_groups) {
        layout_.unit_width = widest.width;
        layout_.unit_height = widest.rows;
        std::ranges::copy(space.axis, layout_.axis.begin());
      }
    }
  }

  Function& run() {
    read_arguments();
    const interval xs{entry_.getArg(x_begin), entry_.getArg(x_end)};
    const interval ys = work_.job.dimensions > 1
                            ? interval{entry_.getArg(y_begin), entry_.getArg(y_end)}
                            : interval{number(0), number(1)};
    if (space_.has_groups) {
      at(item_argument::group_z) = entry_.getArg(z_index);
      builder_.loop(ys, 1, [&](Value* y) {
        at(item_argument::group_y) = y;
        if (may_mix_groups() && code_.front().streams) {
          sweep_groups(code_.front(), xs);
          return;
        }
        builder_.loop(xs, 1, [&](Value* x) {
          at(item_argument::group_x) = x;
          run_group();
        });
      });
    } else {
      at(item_argument::z) = entry_.getArg(z_index);
      sweep(code_.front(), space_.is_one_item() ? interval{number(0), number(1)} : xs, ys);
    }
    if (any_of(code_, std::mem_fn(&region_code::has_nontemporal_stores))) {
      builder_.CreateIntrinsic(Intrinsic::x86_sse_sfence, {}, {});
    }
    builder_.CreateRetVoid();
    export_layout();
    return entry_;
  }

private:
  static Function& declare_entry(compilation& work) {
    SmallVector<Type*> types(x_begin, PointerType::getUnqual(work.context));
    types.resize(entry_arguments, Type::getInt64Ty(work.context));
    Function& entry =
        *Function::Create(FunctionType::get(Type::getVoidTy(work.context), types, false),
                          Function::ExternalLinkage, program::artifact::entry_name, *work.module);
    set_target_attributes(work, entry);
    return entry;
  }

  Value*& at(item_argument which, unsigned offset = 0) {
    return arguments_[static_cast<unsigned>(which) + offset];
  }
  Value* number(std::uint64_t value) { return builder_.getInt64(value); }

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
    if (!space_.has_groups && work_.job.dimensions > 1) {
      // The ends of a row often get ordinary stores, and so near those the others are very slow.
      constexpr std::uint64_t shortest_bypassing_row = 1024;
      at(item_argument::cached_bytes) =
          builder_.CreateSelect(builder_.CreateICmpULT(sizes_[0], number(shortest_bypassing_row)),
                                number(UINT64_MAX), entry_.getArg(cached_bytes));
    }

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
      const std::uint32_t known = space_.has_groups ? work_.job.geometry.local_size[axis] : 0;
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

  /// Whether the items of a group share nothing, and never wait.
  bool may_mix_groups() const {
    return graph_.regions.size() == 1 && graph_.regions.front().successors.size() <= 1 &&
           !graph_.next_regions && memory_.is_per_lane() && !work_.artifact.uses_local_memory;
  }

  /// Runs each row of items through all of `groups` before the next, since a processor fetches
  /// ahead only along long rows.
  void sweep_groups(const region_code& code, interval groups) {
    const bundle& lanes = widest_bundle(code);
    builder_.loop({number(0), sizes_[2]}, 1, [&](Value* z) {
      at(item_argument::z) = z;
      builder_.loop({number(0), sizes_[1]}, lanes.rows, [&](Value* y) {
        builder_.loop(groups, 1, [&](Value* group) {
          at(item_argument::group_x) = group;
          builder_.loop({number(0), sizes_[0]}, lanes.width,
                        [&](Value* x) { run_bundle(code, {x, sizes_[0]}, {y, sizes_[1]}); });
        });
      });
    });
  }

  void run_group() {
    BasicBlock* finished = builder_.new_block("group.done");
    SmallVector<BasicBlock*> starts;
    for (const region& each : graph_.regions) {
      starts.push_back(builder_.new_block(each.body->getName()));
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
    BasicBlock* regroup = graph_.next_regions ? builder_.new_block("regroup") : nullptr;
    PHINode* last =
        regroup != nullptr ? PHINode::Create(builder_.getInt32Ty(), 0, "last", regroup) : nullptr;

    for (const auto [index, each] : enumerate(graph_.regions)) {
      builder_.SetInsertPoint(starts[index]);
      sweep(code_[index], {number(0), sizes_[0]}, {number(0), sizes_[1]});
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
      Value* array = builder_.CreatePtrAdd(
          at(item_argument::private_memory),
          builder_.CreateMul(at(item_argument::slots), number(*graph_.next_regions)));
      const stopped_items items{array, items_, work_.artifact.sub_group_size};
      jump_to_any(unless_failed(choose_next_region(builder_, graph_, items, last)), starts,
                  finished);
    }
    finished->moveAfter(&entry_.back());
    builder_.SetInsertPoint(finished);
  }

  /// To any region but the first. Where there are many, a second level of choices makes runs of
  /// them with one entry, so that a large kernel does not fall into a function for each.
  void jump_to_any(Value* index, ArrayRef<BasicBlock*> starts, BasicBlock* finished) {
    constexpr unsigned run_length = 16;
    const auto choose_among = [&](std::size_t first, std::size_t end) {
      SwitchInst* choice = builder_.CreateSwitch(index, finished);
      for (std::size_t each = std::max<std::size_t>(first, 1); each < end; ++each) {
        choice->addCase(builder_.getInt32(each), starts[each]);
      }
    };
    if (starts.size() <= 2 * run_length) {
      choose_among(0, starts.size());
      return;
    }
    SwitchInst* runs =
        builder_.CreateSwitch(builder_.CreateUDiv(index, builder_.getInt32(run_length)), finished);
    for (std::size_t first = 0; first < starts.size(); first += run_length) {
      builder_.SetInsertPoint(builder_.new_block("run"));
      runs->addCase(builder_.getInt32(first / run_length), builder_.GetInsertBlock());
      choose_among(first, std::min(first + run_length, starts.size()));
    }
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

  /// Runs one region for a box of items.
  void sweep(const region_code& code, interval xs, interval ys) {
    const auto plane = [&] {
      traverse(widest_bundle(code), code.band, xs, ys,
               [&](Value* x, Value* y) { run_bundle(code, {x, xs.end}, {y, ys.end}); });
    };
    if (!space_.has_groups) {
      plane();
      return;
    }
    builder_.loop({number(0), sizes_[2]}, 1, [&](Value* z) {
      at(item_argument::z) = z;
      plane();
    });
  }

  /// The first of a box.
  void run_bundle(const region_code& code, interval xs, interval ys) {
    if (code.fast.function != nullptr) {
      try_fast(code.fast, code.careful, xs, ys);
    } else {
      call(code.careful, xs.begin, ys.begin, xs.end);
    }
  }

  void traverse(const bundle& lanes, unsigned band, interval xs, interval ys,
                function_ref<void(Value*, Value*)> visit) {
    const auto by_columns = [&](interval rows) {
      builder_.loop(xs, lanes.width, [&](Value* x) {
        builder_.loop(rows, lanes.rows, [&](Value* y) { visit(x, y); });
      });
    };
    if (band == plan::whole_box) {
      by_columns(ys);
    } else if (band != 0) {
      builder_.loop(ys, band, [&](Value* y) {
        by_columns({y, builder_.lesser(builder_.CreateAdd(y, number(band)), ys.end)});
      });
    } else {
      builder_.loop(ys, lanes.rows, [&](Value* y) {
        builder_.loop(xs, lanes.width, [&](Value* x) { visit(x, y); });
      });
    }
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
    BasicBlock* whole = builder_.new_block("whole");
    BasicBlock* rest = builder_.new_block("rest");
    BasicBlock* after = BasicBlock::Create(work_.context, "next");
    // As if a row were this many bundles long, of which the last is partial.
    constexpr unsigned usual_row = 32;
    MDNode* likely = MDBuilder(work_.context).createBranchWeights(usual_row - 1, 1);
    builder_.CreateCondBr(is_whole, whole, rest, likely);
    builder_.SetInsertPoint(whole);
    builder_.CreateCondBr(call(fast, x, y, xs.end), after, rest, likely);

    builder_.SetInsertPoint(rest);
    const interval row{x, builder_.lesser(x_limit, xs.end)};
    if (fast.lanes.rows > 1) {
      traverse(careful.lanes, 0, row, {y, builder_.lesser(y_limit, ys.end)},
               [&](Value* left, Value* top) { call(careful, left, top, xs.end); });
    } else {
      builder_.loop(row, careful.lanes.width,
                    [&](Value* first) { call(careful, first, y, xs.end); });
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
        code.lanes.is_partial
            ? builder_.lesser(builder_.CreateSub(row_end, x), number(code.lanes.width))
            : sizes_[0];
    return builder_.CreateCall(code.function, arguments_);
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
  ArrayRef<region_code> code_;
  const private_memory& memory_;
  Function& entry_;
  loop_builder builder_;
  native::layout layout_;
  unsigned most_lanes_ = 1;
  SmallVector<Value*, 32> arguments_;
  std::array<Value*, 3> sizes_{}; ///< By coordinate.
  Value* items_ = nullptr;
};

} // namespace

Function& emit_entry(compilation& work, const item_space& space, const region_graph& graph,
                     ArrayRef<region_code> code, const private_memory& memory) {
  return entry_writer(work, space, graph, code, memory).run();
}

void inline_regions(Function& entry) {
  for (CallInst* call : all_of_kind<CallInst>(entry)) {
    if (!call->getCalledFunction()->isDeclaration()) {
      InlineFunctionInfo information;
      InlineFunction(*call, information, false, nullptr, false);
    }
  }
  for (Function& function : make_early_inc_range(*entry.getParent())) {
    if (&function != &entry && !function.isDeclaration()) {
      function.eraseFromParent();
    }
  }
}

} // namespace kiln::jit::cpu
