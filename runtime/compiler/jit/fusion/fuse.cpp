// Makes one kernel of several.
//
// A value that one member stores and a later one loads will pass in a register. If any compiler saw
// where it came from, it could contract, move a negation or fold a constant across the two, and
// give other bits. So each such load has a zero added to its bits, which only the launch knows.
#include "base/text.hpp"
#include "jit/common/accesses.hpp"
#include "jit/common/link.hpp"
#include "jit/common/stages.hpp"
#include "jit/fusion/fusion.hpp"
#include "jit/fusion/visits.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/parameters.hpp"
#include "jit/passes.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <set>

namespace kiln::jit {
namespace {

using program::launch_block;

/// A member's function, once however often the kernel is a member.
struct compiled_member {
  std::unique_ptr<llvm::Module> module; ///< Until it is linked.
  std::string symbol;
  program::artifact artifact;
  bool is_relaxed = false;
  std::set<std::uint32_t>
      written; ///< The closure's offsets of the pointers that it writes through.
};

/// The mark on a load, which holds the closure's offsets of the pointers that it may read through.
constexpr llvm::StringLiteral origins_mark = "kiln.origins";

void mark_accesses(compilation& work, compiled_member& member) {
  llvm::IRBuilder<> builder(work.context);
  for (const memory_access& access : memory_accesses(work)) {
    llvm::SmallVector<llvm::Metadata*> pointers;
    for (const llvm::Value* origin : access.origins) {
      if (const std::optional<std::uint32_t> offset = captured_at(work, origin)) {
        pointers.push_back(llvm::ConstantAsMetadata::get(builder.getInt32(*offset)));
        if (access.writes) {
          member.written.insert(*offset);
        }
      }
    }
    if (!pointers.empty() && llvm::isa<llvm::LoadInst>(access.instruction)) {
      access.instruction->setMetadata(origins_mark, llvm::MDNode::get(work.context, pointers));
    }
    // Memory may hold another type, or other contents, in the next kernel.
    for (const unsigned promise : {llvm::LLVMContext::MD_tbaa, llvm::LLVMContext::MD_tbaa_struct,
                                   llvm::LLVMContext::MD_invariant_load}) {
      access.instruction->setMetadata(promise, nullptr);
    }
  }
}

llvm::Error compile_member(const program::job& job, llvm::LLVMContext& context,
                           compiled_member& member) {
  compilation work{job, context, nullptr, member.artifact};
  for (const stage& step : member_stages()) {
    if (llvm::Error error = step.run(work)) {
      return error;
    }
  }
  member.is_relaxed = has_relaxed_arithmetic(work.kernel());
  // A work-item that fails leaves this member, and goes on to the next.
  if (llvm::Error error = lower_failures(work)) {
    return error;
  }
  drop_unused_parameters(work);
  mark_accesses(work, member);
  if (llvm::Argument* closure = closure_argument(work)) {
    closure->removeAttr(llvm::Attribute::NoAlias); // The fused closure's says as much.
  }
  work.kernel().setName(member.symbol);
  member.module = std::move(work.module);
  return llvm::Error::success();
}

class fuser {
public:
  fuser(compilation& work, const program::fusion& parts) : work_(work), parts_(parts) {}

  llvm::Error run() {
    if (llvm::Error error = link_members()) {
      return error;
    }
    llvm::IRBuilder<> builder(work_.context);
    start_kernel(work_, builder);
    llvm::Instruction* end = builder.CreateRetVoid();
    // The members before the last will go ahead of this, unless it turns out to visit points.
    auto* start = llvm::cast<llvm::Instruction>(builder.CreateFreeze(builder.getFalse()));
    start->moveBefore(end);
    const std::size_t last = parts_.members.size() - 1;
    if (llvm::Error error = insert_member(last, *end, {})) {
      return error;
    }
    const llvm::SmallVector<llvm::CallInst*> visits = calls_to(work_, point_function);
    if (llvm::Error error =
            visits.empty() ? insert_members(last, *start, {}) : insert_at_visits(last, visits)) {
      return error;
    }
    start->eraseFromParent();
    for (const auto& [job, member] : compiled_) {
      work_.module->getFunction(member.symbol)->eraseFromParent();
      work_.artifact.uses_globals |= member.artifact.uses_globals;
    }
    const program::artifact& of_last = compiled(last).artifact;
    work_.artifact.sub_group_size = of_last.sub_group_size;
    work_.artifact.local_object_bytes = of_last.local_object_bytes;
    work_.artifact.scratch_bytes = of_last.scratch_bytes;
    work_.artifact.remarks = concat(parts_.members.size(), " kernels fused");
    return run_kernel_passes(work_, "dce");
  }

private:
  const compiled_member& compiled(std::size_t index) const {
    return compiled_.at(parts_.members[index].kernel.get());
  }

  llvm::Error link_members() {
    for (const program::fused_member& part : parts_.members) {
      const auto [place, is_new] = compiled_.try_emplace(part.kernel.get());
      if (!is_new) {
        continue;
      }
      compiled_member& member = place->second;
      member.symbol = concat("kiln.member.", compiled_.size());
      if (llvm::Error error = compile_member(*part.kernel, work_.context, member)) {
        return error;
      }
      if (work_.module == nullptr) {
        work_.module = std::move(member.module);
      } else if (llvm::Linker::linkModules(*work_.module, std::move(member.module))) {
        return llvm::createStringError("the kernels cannot be linked");
      }
    }
    return llvm::Error::success();
  }

  llvm::Error insert_at_visits(std::size_t count, llvm::ArrayRef<llvm::CallInst*> visits) {
    for (llvm::CallInst* visit : visits) {
      const llvm::SmallVector<llvm::Value*> point(llvm::drop_end(visit->args(), 3));
      if (llvm::Error error = insert_members(count, *visit, point)) {
        return error;
      }
      for (llvm::User* user : llvm::make_early_inc_range(visit->users())) {
        auto* id = llvm::dyn_cast<llvm::ExtractValueInst>(user);
        if (id == nullptr) {
          return llvm::createStringError("a visited point is used as a whole");
        }
        replace_call(id, point[id->getIndices().front()]);
      }
      visit->eraseFromParent();
    }
    return llvm::Error::success();
  }

  llvm::Error insert_members(std::size_t count, llvm::Instruction& place,
                             llvm::ArrayRef<llvm::Value*> point) {
    for (std::size_t index = 0; index < count; ++index) {
      if (llvm::Error error = insert_member(index, place, point)) {
        return error;
      }
    }
    return llvm::Error::success();
  }

  /// Puts a member's code before `place`. If there is a `point`, that is its global id.
  llvm::Error insert_member(std::size_t index, llvm::Instruction& place,
                            llvm::ArrayRef<llvm::Value*> point) {
    llvm::Function& body = *work_.module->getFunction(compiled(index).symbol);
    llvm::IRBuilder<> builder(&place);
    if (llvm::DISubprogram* scope = work_.kernel().getSubprogram()) {
      builder.SetCurrentDebugLocation(llvm::DILocation::get(work_.context, 0, 0, scope));
    }
    llvm::SmallVector<llvm::Value*> arguments;
    for (const llvm::Argument& argument : body.args()) {
      arguments.push_back(value_for(index, argument, !point.empty(), builder));
    }
    llvm::InlineFunctionInfo inlined;
    if (!llvm::InlineFunction(*builder.CreateCall(&body, arguments), inlined, false, nullptr, false)
             .isSuccess()) {
      return llvm::createStringError("a kernel cannot be inlined");
    }
    for (llvm::CallBase* call : inlined.InlinedCallSites) {
      if (!point.empty() && is_call_to(call, "__kiln_device_global_id")) {
        replace_call(call, point[constant_argument(*llvm::cast<llvm::CallInst>(call), 0)]);
      }
    }
    hide_inherited_values(index);
    return llvm::Error::success();
  }

  /// The offset in the fused closure from which a member's pointer is read.
  std::uint32_t original_of(std::size_t index, std::uint32_t offset) const {
    offset += parts_.members[index].closure_offset;
    const auto same =
        std::ranges::find(parts_.same_pointers, offset, &program::same_pointer::offset);
    return same != parts_.same_pointers.end() ? same->original : offset;
  }

  llvm::Value* value_for(std::size_t index, const llvm::Argument& argument, bool is_at_point,
                         llvm::IRBuilder<>& builder) {
    const program::fused_member& part = parts_.members[index];
    const std::vector<program::parameter>& parameters = compiled(index).artifact.parameters;
    const auto address = [&](std::uint32_t offset) {
      return builder.CreateInBoundsPtrAdd(closure_argument(work_), builder.getInt64(offset));
    };
    const auto load = [&](std::uint32_t offset) {
      return builder.CreateAlignedLoad(
          argument.getType(), address(offset),
          llvm::commonAlignment(llvm::Align(work_.job.closure_alignment), offset));
    };
    if (argument.getArgNo() == parameters.size()) {
      return address(part.closure_offset);
    }
    const auto [source, offset, size] = parameters[argument.getArgNo()];
    if (source == program::parameter_source::closure) {
      return load(argument.getType()->isPointerTy() ? original_of(index, offset)
                                                    : part.closure_offset + offset);
    }
    const bool is_of_range = offset < offsetof(launch_block, local_size);
    return offset == offsetof(launch_block, failure) || (is_at_point && is_of_range)
               ? load(part.block_offset + offset)
               : launch_value(work_, offset);
  }

  bool may_overlap(std::uint32_t first, std::uint32_t second) const {
    const std::vector<program::pointer_fact>& facts = work_.job.pointers;
    const auto one = std::ranges::find(facts, first, &program::pointer_fact::offset);
    const auto other = std::ranges::find(facts, second, &program::pointer_fact::offset);
    return one == facts.end() || other == facts.end() || one->allocation == other->allocation;
  }

  bool is_written_before(std::size_t index, std::uint32_t pointer) const {
    return llvm::any_of(llvm::seq(index), [&](std::size_t earlier) {
      return llvm::any_of(compiled(earlier).written, [&](std::uint32_t written) {
        return may_overlap(original_of(earlier, written), original_of(index, pointer));
      });
    });
  }

  /// For the loads of the member that has just been inserted, which still have their marks. Relaxed
  /// arithmetic must not even be shared between members, since a product with two uses is not
  /// contracted.
  void hide_inherited_values(std::size_t index) {
    for (llvm::LoadInst* load : all_of_kind<llvm::LoadInst>(work_.kernel())) {
      const llvm::MDNode* origins = load->getMetadata(origins_mark);
      if (origins == nullptr) {
        continue;
      }
      load->setMetadata(origins_mark, nullptr);
      const auto is_inherited = [&](const llvm::MDOperand& pointer) {
        return is_written_before(
            index, llvm::mdconst::extract<llvm::ConstantInt>(pointer)->getZExtValue());
      };
      const bool is_relaxed = load->getType()->isFPOrFPVectorTy() &&
                              llvm::any_of(llvm::seq(index + 1), [&](std::size_t each) {
                                return compiled(each).is_relaxed;
                              });
      if (index != 0 && (is_relaxed || llvm::any_of(origins->operands(), is_inherited))) {
        hide(*load, index);
      }
    }
  }

  /// A sum, since two exclusive ors would cancel; and another multiple of zero for each member.
  void hide(llvm::LoadInst& load, std::size_t index) {
    llvm::Type* type = load.getType();
    if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy()) {
      return;
    }
    llvm::Value* even = launch_value(work_, offsetof(launch_block, local_bytes));
    const auto uses = llvm::to_vector(llvm::make_pointer_range(load.uses()));
    llvm::IRBuilder<> builder(load.getNextNode());
    llvm::Type* bits = builder.getIntNTy(type->getScalarSizeInBits());
    llvm::Value* zero = builder.CreateZExtOrTrunc(
        builder.CreateMul(builder.CreateAnd(even, 1), builder.getInt64(2 * index - 1)), bits);
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
      zero = builder.CreateVectorSplat(vector->getNumElements(), zero);
    }
    llvm::Value* hidden = builder.CreateBitCast(
        builder.CreateAdd(builder.CreateBitCast(&load, zero->getType()), zero), type);
    for (llvm::Use* use : uses) {
      use->set(hidden);
    }
  }

  compilation& work_;
  const program::fusion& parts_;
  std::map<const program::job*, compiled_member> compiled_;
};

} // namespace

llvm::Error fuse_members(compilation& work, const program::fusion& parts) {
  return fuser(work, parts).run();
}

} // namespace kiln::jit
