// Annotates SYCL_EXTERNAL functions with the layouts of the types in their signatures.
#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace kiln::plugin {

/// It must run before code generation, which reads annotations when the translation unit ends.
std::unique_ptr<clang::ASTConsumer> make_external_type_annotator();

} // namespace kiln::plugin
