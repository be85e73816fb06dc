// The pipeline for a PoCL that has Kiln's own LLVM: the host's code, as bitcode for groups of one.
//
// SPIR-V would lose the masked accesses and the permutations, and take three runs of the translator
// and two of PoCL's optimiser. Here the driver only generates machine code and links it.
#include "jit/targets/cpu/stages.hpp"

#include "jit/targets/cpu/math.hpp"
#include "jit/targets/cpu/piece_kernel.hpp"
#include "jit/targets/processor.hpp"
#include "jit/targets/spirv/spirv.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

using namespace llvm;

/// PoCL knows a kernel by what Clang says of an OpenCL C kernel's arguments.
void declare_kernel(Function& kernel) {
  LLVMContext& context = kernel.getContext();
  const auto integer = [&](unsigned value) -> Metadata* {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value));
  };
  kernel.setCallingConv(CallingConv::SPIR_KERNEL);
  kernel.setMetadata("kernel_arg_addr_space", MDNode::get(context, integer(0)));
  for (const auto& [property, text] : {std::pair{"kernel_arg_access_qual", "none"},
                                       {"kernel_arg_type", "ulong8"},
                                       {"kernel_arg_base_type", "ulong8"},
                                       {"kernel_arg_type_qual", ""}}) {
    kernel.setMetadata(property, MDNode::get(context, MDString::get(context, text)));
  }
  kernel.setMetadata("reqd_work_group_size",
                     MDNode::get(context, {integer(1), integer(1), integer(1)}));
}

/// PoCL inlines into the kernel each function that has an `unreachable`.
void return_where_unreachable(Function& function) {
  Type* result = function.getReturnType();
  for (UnreachableInst* end : all_of_kind<UnreachableInst>(function)) {
    ReplaceInstWithInst(
        end, ReturnInst::Create(function.getContext(),
                                result->isVoidTy() ? nullptr : PoisonValue::get(result)));
  }
}

Error wrap_entry(compilation& work) {
  // PoCL's compiler for work-groups takes a kernel apart, and leaves alone what that calls.
  work.kernel().addFnAttr(Attribute::NoInline);
  work.kernel().setLinkage(Function::InternalLinkage);
  for_each(*work.module, return_where_unreachable);
  cpu::add_piece_kernel(work, {create_opencl_group_id, 0});
  declare_kernel(work.kernel());
  return Error::success();
}

Error lower_math(compilation& work) {
  cpu::lower_reciprocal_roots(work);
  call_builtins_for_math(*work.module, "");
  return Error::success();
}

Error write_bitcode(compilation& work) {
  raw_string_ostream out(work.artifact.code);
  WriteBitcodeToFile(*work.module, out);
  return Error::success();
}

constexpr stage stages[] = {
    {"bitcode-wrap", wrap_entry}, {"bitcode-math", lower_math}, {"bitcode-write", write_bitcode}};

} // namespace

constinit const target_hooks bitcode_hooks{
    .first_stages = cpu::optimizing_stages,
    .stages = stages,
    .file_extension = ".bc",
    .takes_closure_by_value = false,
    .has_fused_multiply_add = [](const program::target&) { return processor_has_fma(); },
    .prefers_library = cpu::prefers_library};

} // namespace kiln::jit
