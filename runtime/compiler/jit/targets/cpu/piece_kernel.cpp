// Builds the OpenCL kernel whose work-items each call the native entry on a piece of the launch.
#include "jit/targets/cpu/piece_kernel.hpp"

#include "jit/targets/cpu/loop_builder.hpp"
#include "jobs/piece_abi.hpp"

#include <llvm/IR/DebugInfo.h>

#include <cstring>

namespace kiln::jit::cpu {
namespace {

using llvm::Value;
using native::piece_arguments;
using program::launch_block;

native::layout take_layout(llvm::Module& module) {
  llvm::GlobalVariable* global = module.getNamedGlobal(native::layout::symbol);
  native::layout layout;
  std::memcpy(
      &layout,
      llvm::cast<llvm::ConstantDataArray>(global->getInitializer())->getRawDataValues().data(),
      sizeof layout);
  global->eraseFromParent();
  return layout;
}

class wrapper_writer {
public:
  wrapper_writer(llvm::Function& kernel, const native::layout& layout, const driver_dialect& driver)
      : kernel_(kernel), layout_(layout), driver_(driver), builder_(kernel, false) {}

  /// The units are numbered along x, then y, then z, and each piece is a run of them. The entry
  /// takes boxes: the rest of a band, or as many whole bands as the piece has in one plane.
  void call_on_boxes(llvm::Function& entry) {
    Value* piece = driver_.group_id(builder_, 0);
    Value* launch = address(argument(offsetof(piece_arguments, launch)));
    Value* arena = builder_.CreateAdd(
        argument(offsetof(piece_arguments, arenas)),
        builder_.CreateMul(piece, argument(offsetof(piece_arguments, arena_stride))));
    Value* width = extent(launch, 0);
    Value* height = extent(launch, 1);
    Value* columns = divide_up(width, layout_.unit_width);
    Value* bands = divide_up(height, layout_.unit_height);
    Value* units = builder_.CreateMul(builder_.CreateMul(columns, bands), extent(launch, 2));
    Value* first = boundary(units, piece);
    Value* end = boundary(units, builder_.CreateAdd(piece, builder_.getInt64(1)));

    llvm::BasicBlock* start = builder_.GetInsertBlock();
    llvm::BasicBlock* box = builder_.new_block("box");
    llvm::BasicBlock* done = builder_.new_block("done");
    builder_.CreateCondBr(builder_.CreateICmpULT(first, end), box, done);
    builder_.SetInsertPoint(box);
    llvm::PHINode* unit = builder_.CreatePHI(first->getType(), 2);
    Value* left = builder_.CreateSub(end, unit);
    Value* column = builder_.CreateURem(unit, columns);
    Value* rows = builder_.CreateUDiv(unit, columns);
    Value* band = builder_.CreateURem(rows, bands);
    Value* across = builder_.lesser(builder_.CreateSub(columns, column), left);
    Value* whole_bands =
        builder_.lesser(builder_.CreateSub(bands, band), builder_.CreateUDiv(left, columns));
    Value* down = builder_.CreateSelect(builder_.CreateICmpEQ(across, columns), whole_bands,
                                        builder_.getInt64(1));
    const interval xs = scaled(column, across, layout_.unit_width, width);
    const interval ys = scaled(band, down, layout_.unit_height, height);
    Value* local_memory = address(arena);
    builder_.CreateCall(
        &entry,
        {address(argument(offsetof(piece_arguments, closure))), launch, local_memory,
         builder_.CreatePtrAdd(local_memory, argument(offsetof(piece_arguments, local_bytes))),
         xs.begin, xs.end, ys.begin, ys.end, builder_.CreateUDiv(rows, bands),
         argument(offsetof(piece_arguments, cached_bytes_per_item))});
    Value* next = builder_.CreateAdd(unit, builder_.CreateMul(across, down));
    unit->addIncoming(first, start);
    unit->addIncoming(next, box);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, end), box, done);
    builder_.SetInsertPoint(done);
    builder_.CreateRetVoid();
  }

private:
  Value* argument(std::size_t offset) {
    return builder_.CreateExtractElement(kernel_.getArg(0), offset / sizeof(std::uint64_t));
  }

  Value* address(Value* number) {
    return builder_.CreateAddrSpaceCast(
        builder_.CreateIntToPtr(number, builder_.getPtrTy(driver_.global_space)),
        builder_.getPtrTy());
  }

  Value* extent(Value* launch, unsigned coordinate) {
    const std::size_t sizes = layout_.has_groups != 0 ? offsetof(launch_block, group_count)
                                                      : offsetof(launch_block, global_size);
    Value* offset = builder_.getInt64(sizes + layout_.axis[coordinate] * sizeof(std::uint64_t));
    return builder_.CreateLoad(builder_.getInt64Ty(), builder_.CreatePtrAdd(launch, offset));
  }

  Value* divide_up(Value* value, std::uint64_t divisor) {
    return builder_.CreateUDiv(builder_.CreateAdd(value, builder_.getInt64(divisor - 1)),
                               builder_.getInt64(divisor));
  }

  /// The first unit of a piece.
  Value* boundary(Value* units, Value* piece) {
    Value* pieces = argument(offsetof(piece_arguments, pieces));
    Value* even = builder_.CreateMul(builder_.CreateUDiv(units, pieces), piece);
    return builder_.CreateAdd(even, builder_.lesser(piece, builder_.CreateURem(units, pieces)));
  }

  interval scaled(Value* first, Value* count, std::uint64_t unit, Value* limit) {
    Value* size = builder_.getInt64(unit);
    return {builder_.CreateMul(first, size),
            builder_.lesser(builder_.CreateMul(builder_.CreateAdd(first, count), size), limit)};
  }

  llvm::Function& kernel_;
  const native::layout& layout_;
  const driver_dialect& driver_;
  loop_builder builder_;
};

} // namespace

void add_piece_kernel(compilation& work, const driver_dialect& driver) {
  llvm::StripDebugInfo(*work.module); // The failure sites have their stacks already.
  const native::layout layout = take_layout(*work.module);
  work.artifact.private_bytes =
      layout.slot_bytes + llvm::divideCeil(layout.fixed_bytes, piece_arguments::fewest_slots);

  llvm::Function& entry = work.kernel();
  entry.setName("entry");
  llvm::Type* words = llvm::FixedVectorType::get(llvm::Type::getInt64Ty(work.context),
                                                 sizeof(piece_arguments) / sizeof(std::uint64_t));
  llvm::Function& kernel = *llvm::Function::Create(
      llvm::FunctionType::get(entry.getReturnType(), words, false), llvm::Function::ExternalLinkage,
      program::artifact::entry_name, *work.module);
  kernel.setDoesNotThrow();
  wrapper_writer(kernel, layout, driver).call_on_boxes(entry);
}

} // namespace kiln::jit::cpu
