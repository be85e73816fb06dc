// Puts a translation unit's units into the host module, in the layout of kiln/abi/image.hpp.
#pragma once

#include "outline/unit_writer.hpp"

namespace kiln::plugin {

struct embedded_unit {
  written_unit contents;
  llvm::Constant* name_tag = nullptr; ///< Null unless it is a kernel.
  std::string_view identity;          ///< A serialised `kernel_identity`, under --dpcpp.
};

/// Adds the image and the code that registers it. Returns each unit's address.
std::vector<llvm::Constant*> embed_image(llvm::Module& host, llvm::ArrayRef<embedded_unit> units);

/// Makes the linker keep the object that defines a SYCL_EXTERNAL function whenever another
/// object's device code calls it, without making it an error if no object does.
void link_by_marker(llvm::Module& host, const llvm::Function& function);

} // namespace kiln::plugin
