// Cuts one self-contained unit out of the device's copy of a translation unit.
#include "outline/unit_writer.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>

namespace kiln::plugin {
namespace {

using object_set = llvm::SetVector<llvm::GlobalObject*>;

void move_to(llvm::Module& module, llvm::GlobalObject& object) {
  if (auto* function = llvm::dyn_cast<llvm::Function>(&object)) {
    function->removeFromParent();
    module.getFunctionList().push_back(function);
  } else {
    auto& variable = llvm::cast<llvm::GlobalVariable>(object);
    variable.removeFromParent();
    module.insertGlobalVariable(&variable);
  }
}

/// Lends the objects to an empty module while it is written. That costs nothing for the rest of
/// the file, where cloning the module would make a file's time quadratic in its kernels.
std::string write_bitcode(device_code& code, const object_set& objects) {
  llvm::Module unit("kiln", code.module().getContext());
  unit.setDataLayout(code.module().getDataLayout());
  unit.setTargetTriple(code.module().getTargetTriple());
  code.lines().declare_in(unit);
  for (llvm::GlobalObject* object : objects) {
    move_to(unit, *object);
  }
  llvm::SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(unit);
  writer.writeStrtab();
  for (llvm::GlobalObject* object : objects) {
    move_to(code.module(), *object);
  }
  return {bytes.data(), bytes.size()};
}

bool is_library_function(llvm::StringRef name) {
  name.consume_front("_Z");
  name = name.ltrim("ZNK");
  return name.starts_with("4sycl") || name.starts_with("8kiln_abi") || name.starts_with("St");
}

/// Attributes count only on the kernel's own function: the user's first, beneath the library's.
void read_attributes(device_code& code, llvm::Function& entry, format::kernel_attributes& found) {
  object_set callers;
  callers.insert(&entry);
  for (std::size_t next = 0; next < callers.size(); ++next) {
    const bool is_library = next == 0 || is_library_function(callers[next]->getName());
    const device_code::summary& facts = code.complete(*callers[next]);
    for (llvm::GlobalObject* callee : facts.references) {
      if (is_library || !code.complete(*callee).attribute_values.empty()) {
        callers.insert(callee);
      }
    }
    for (const auto& [attribute, value] : facts.attribute_values) {
      switch (attribute) {
      case abi::kernel_attribute::reqd_work_group_size:
        found.required_work_group_size.push_back(value);
        break;
      case abi::kernel_attribute::work_group_size_hint:
        found.work_group_size_hint.push_back(value);
        break;
      case abi::kernel_attribute::reqd_sub_group_size:
        found.required_sub_group_size = static_cast<std::uint32_t>(value);
        break;
      case abi::kernel_attribute::device_has:
        break; // It counts on any function, so `write_unit` reads it.
      }
    }
  }
}

format::symbol symbol_of(const device_code& code, llvm::Function& function) {
  format::symbol symbol = code.externals().lookup(&function);
  symbol.name = function.getName();
  return symbol;
}

written_unit write_unit(device_code& code, object_set objects, format::record& unit) {
  written_unit written;
  for (std::size_t next = 0; next < objects.size(); ++next) {
    llvm::GlobalObject& object = *objects[next];
    const device_code::summary& facts = code.complete(object);
    objects.insert(facts.references.begin(), facts.references.end());
    unit.features.add(facts.features);
    std::vector<std::uint64_t>& aspects = unit.attributes.required_aspects;
    for (const auto& [attribute, value] : facts.attribute_values) {
      if (attribute == abi::kernel_attribute::device_has && !llvm::is_contained(aspects, value)) {
        aspects.push_back(value);
      }
    }

    auto* function = llvm::dyn_cast_or_null<llvm::Function>(facts.original);
    if (facts.constant_size != 0) {
      unit.constant_sizes.push_back(facts.constant_size);
      written.specialization_ids.push_back(facts.original);
    } else if (function != nullptr && object.isDeclaration() && !function->isIntrinsic() &&
               !function->getName().starts_with("__kiln_")) {
      unit.imports.push_back(symbol_of(code, *function));
    }
  }
  const std::string bitcode = write_bitcode(code, objects);
  unit.bitcode = bitcode;
  written.record = format::write_record(unit);
  return written;
}

} // namespace

written_unit write_kernel(device_code& code, llvm::Function& entry, format::record kernel) {
  llvm::Function& root = code.add_root(entry, llvm::StringRef(format::entry_symbol));
  read_attributes(code, root, kernel.attributes);
  object_set roots;
  roots.insert(&root);
  written_unit written = write_unit(code, std::move(roots), kernel);
  root.setName(""); // The next kernel needs the name.
  return written;
}

written_unit write_functions(device_code& code, llvm::ArrayRef<llvm::Function*> functions,
                             format::record unit) {
  object_set roots;
  for (llvm::Function* function : functions) {
    roots.insert(
        &code.add_root(*function, llvm::Twine(format::export_prefix) + function->getName()));
    unit.exports.push_back(symbol_of(code, *function));
  }
  return write_unit(code, std::move(roots), unit);
}

} // namespace kiln::plugin
