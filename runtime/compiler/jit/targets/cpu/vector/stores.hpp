// Gives stores their vector form.
#pragma once

#include "jit/targets/cpu/vector/access_writer.hpp"

namespace kiln::jit::cpu {

class store_writer : access_writer {
public:
  store_writer(lane_values& values, const vector_unit& unit, llvm::Function& item);

  void widen_store(llvm::StoreInst& store);
  /// These are not ordered with other stores until a fence.
  bool has_nontemporal_stores() const { return has_nontemporal_stores_; }

private:
  void find_fills(llvm::Function& item);
  void store_row(llvm::StoreInst& store, llvm::Value* values, unsigned row, bool is_masked);

  /// The stores that fill arrays which nothing else touches, and the bytes that an item touches.
  llvm::SmallPtrSet<const llvm::Instruction*, 4> fills_;
  std::uint64_t item_bytes_ = 0;
  bool has_nontemporal_stores_ = false;
};

} // namespace kiln::jit::cpu
