// Reduces the host's debug information to the line table that device code keeps.
#include "outline/line_table.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace kiln::plugin {

void line_table::rescope(llvm::Function& copy, const llvm::Function& original) {
  const llvm::DISubprogram* source = original.getSubprogram();
  if (source == nullptr) {
    llvm::stripDebugInfo(copy);
    return;
  }
  // Without its checksum a file's entry stays the same when other parts of the file change.
  const auto plain_file = [&](const llvm::DIFile* file) {
    return builder_.createFile(file->getFilename(), file->getDirectory());
  };
  if (unit_ == nullptr) {
    unit_ = builder_.createCompileUnit(llvm::dwarf::DW_LANG_C_plus_plus_14,
                                       plain_file(source->getUnit()->getFile()), "kiln", true, "",
                                       0, "", llvm::DICompileUnit::LineTablesOnly);
  }
  llvm::DIFile* file = plain_file(source->getFile());
  llvm::DISubprogram* scope = builder_.createFunction(
      file, source->getName(), original.getName(), file, source->getLine(),
      builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), source->getScopeLine(),
      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
  builder_.finalizeSubprogram(scope);
  copy.setSubprogram(scope);

  const auto moved = [&](const llvm::DILocation* where) {
    return llvm::DILocation::get(module_.getContext(), where != nullptr ? where->getLine() : 0,
                                 where != nullptr ? where->getColumn() : 0, scope);
  };
  for (llvm::Instruction& instruction : llvm::instructions(copy)) {
    instruction.setDebugLoc(moved(instruction.getDebugLoc()));
    llvm::updateLoopMetadataDebugLocations(instruction, [&](llvm::Metadata* operand) {
      const auto* where = llvm::dyn_cast<llvm::DILocation>(operand);
      return where != nullptr ? moved(where) : operand;
    });
  }
}

void line_table::declare_in(llvm::Module& module) const {
  if (unit_ != nullptr) {
    module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unit_);
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  }
}

} // namespace kiln::plugin
