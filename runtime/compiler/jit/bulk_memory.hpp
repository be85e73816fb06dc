// Turns a copy or a fill of known length into loads and stores.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {

/// The copies and fills that have a constant length and are not volatile.
llvm::SmallVector<llvm::MemIntrinsic*> fixed_bulk_operations(llvm::Function& function);

std::uint64_t byte_count(const llvm::MemIntrinsic& call);

/// The most bytes, up to 8, that the length and the alignments let one access take.
std::uint64_t widest_piece(const llvm::MemIntrinsic& call);

/// `piece` divides `widest_piece(call)`. A loop is wrong for ranges that overlap in part.
void expand_in_pieces(llvm::MemIntrinsic& call, std::uint64_t piece, bool as_loop);

} // namespace kiln::jit
