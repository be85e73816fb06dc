// The second parse of a file whose code tests __SYCL_DEVICE_ONLY__, under kiln++ --dpcpp.
#pragma once

#include <memory>

namespace clang {
class CompilerInstance;
}
namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace kiln::plugin {

enum class parse_kind {
  only,   ///< Without --dpcpp.
  host,   ///< A device pass may follow.
  device, ///< __SYCL_DEVICE_ONLY__ is defined.
};

/// Call it before anything changes the compilation's options. Without --dpcpp, it arranges for the
/// warning that a test of the macro is never true.
parse_kind plan_parses(clang::CompilerInstance& compiler);

void end_host_parse();

/// Whether the host's parse, which has ended, met the macro.
bool needs_device_pass();

/// The file's unoptimised IR as the device sees it. Null after an error, which it has reported.
std::unique_ptr<llvm::Module> run_device_pass(llvm::LLVMContext& context);

} // namespace kiln::plugin
