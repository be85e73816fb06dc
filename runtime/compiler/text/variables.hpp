// Gives the global variables of a text's IR their meaning on a device.
#pragma once

#include "jobs/source_job.hpp"
#include "text/declarations.hpp"

#include <llvm/IR/IRBuilder.h>

namespace clang {
class CodeGenerator;
}

namespace kiln::rtc {

/// Erases `variable`. Each function that used it uses what `make` builds at its start.
void replace_in_each_function(llvm::GlobalVariable& variable,
                              llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> make);

/// Calls one of the device's functions whose result depends only on its arguments.
llvm::Value* ask_device(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                        llvm::ArrayRef<llvm::Value*> arguments);

void lower_local_variables(clang::ASTContext& context, llvm::Module& module);

/// Gives the declared constants the job's data. Reports errors through Clang.
void define_constants(clang::ASTContext& context, clang::CodeGenerator& generator,
                      const declarations& found, const program::source_job& job);

} // namespace kiln::rtc
