// The device's copy of a translation unit: only what kernels and exported functions reach.
#pragma once

#include "base/format/record.hpp"
#include "outline/line_table.hpp"

#include <kiln/abi/markers.hpp>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <unordered_map>

namespace kiln::plugin {

/// The functions that are linked at run time, with their signatures. A call to one stays a call
/// to a declaration, even where the translation unit defines it.
using external_functions = llvm::MapVector<llvm::Function*, format::symbol>;

/// Whether it is a `device_global`, which device code sees as a specialization constant.
bool is_device_global(const llvm::GlobalVariable& variable);

/// Copies lazily, and each function once however many kernels use it.
class device_code final : private llvm::ValueMaterializer {
public:
  /// What is known about a function or variable of the copy.
  struct summary {
    llvm::GlobalObject* original = nullptr;
    llvm::SmallSetVector<llvm::GlobalObject*, 4> references;
    format::used_features features;
    /// The arguments of its calls to `__kiln_device_attribute`.
    std::vector<std::pair<abi::kernel_attribute, std::uint64_t>> attribute_values;
    /// Not zero for a specialization constant, whose `original` is then its id.
    std::uint32_t constant_size = 0;
    bool is_complete = false;
  };

  device_code(llvm::Module& host, const external_functions& externals, bool is_from_o1 = false);

  /// A copy of `original` with external linkage and the given name.
  llvm::Function& add_root(llvm::Function& original, const llvm::Twine& name);

  /// Gives `object` its body or initialiser on first use, if the device may have it.
  const summary& complete(llvm::GlobalObject& object);

  bool has_copy_of(const llvm::Function& original) const { return copied_.contains(&original); }
  const external_functions& externals() const { return externals_; }
  const line_table& lines() const { return lines_; }
  llvm::Module& module() { return module_; }

private:
  llvm::Value* materialize(llvm::Value* value) override;
  llvm::GlobalObject* declare(llvm::GlobalObject& original, const llvm::Twine& name);
  void copy_body(llvm::Function& copy, llvm::Function& original);
  llvm::GlobalVariable* constant_for(llvm::GlobalVariable& id, std::uint32_t size);
  void read_markers(llvm::Function& copy, summary& facts);

  const external_functions& externals_;
  bool is_from_o1_;
  llvm::Module module_;
  line_table lines_{module_};
  llvm::ValueToValueMapTy copies_;
  std::unordered_map<const llvm::GlobalObject*, summary> summaries_;
  llvm::DenseMap<const llvm::GlobalObject*, llvm::GlobalVariable*> constants_;
  llvm::DenseSet<const llvm::Function*> copied_;
};

} // namespace kiln::plugin
