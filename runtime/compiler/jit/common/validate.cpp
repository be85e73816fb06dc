// Refuses code that cannot run on the device, and says how the kernel reaches it.
//
// It runs after simplification, so that code which specialisation removes does no harm.
#include "base/text.hpp"
#include "jit/common/call_chain.hpp"
#include "jit/common/stages.hpp"
#include "jit/errors.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/math/math.hpp"
#include "jit/passes.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InlineAsm.h>

namespace kiln::jit {
namespace {

constexpr std::size_t max_findings = 8;

bool allocates(llvm::StringRef name) {
  return name.starts_with("_Znw") || name.starts_with("_Zna") || name.starts_with("_Zdl") ||
         name.starts_with("_Zda") || name == "malloc" || name == "calloc" || name == "realloc" ||
         name == "free" || name == "aligned_alloc";
}

bool involves(const llvm::Instruction& instruction,
              llvm::function_ref<bool(const llvm::Type&)> is_kind) {
  const auto matches = [&](const llvm::Value* value) {
    return is_kind(*value->getType()->getScalarType());
  };
  return matches(&instruction) || llvm::any_of(instruction.operand_values(), matches);
}

/// A statement of assembly as it was written, on one line.
std::string as_written(llvm::StringRef text) {
  std::string line;
  while (!text.empty()) {
    const char next = text.consume_front("$(")   ? '{'
                      : text.consume_front("$)") ? '}'
                      : text.consume_front("$")  ? '%'
                                                 : std::exchange(text, text.drop_front()).front();
    line += llvm::isSpace(next) ? ' ' : next;
  }
  return line;
}

/// Each of these returns what is wrong, completing "the kernel ...", or an empty string.
constexpr const char* whole_groups_finding =
    "uses local memory, a group's functions or its size, so its global range must be a multiple of "
    "its local range";

class checker {
public:
  explicit checker(const program::job& job) : job_(job) {}

  std::string invalid(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (std::string fault = call != nullptr ? invalid_call(*call) : ""; !fault.empty()) {
      return fault;
    }
    if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        local != nullptr && !local->isStaticAlloca()) {
      return "has an array whose size is not a constant; use a local accessor or a fixed size";
    }
    if (llvm::isa<llvm::IndirectBrInst>(instruction)) {
      return "uses a computed goto";
    }
    if (involves(instruction,
                 [](const llvm::Type& type) { return type.isX86_FP80Ty() || type.isFP128Ty(); })) {
      return "uses long double, which devices do not have; use double";
    }
    for (const llvm::Use& operand : instruction.operands()) {
      const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (constant != nullptr && (call == nullptr || !call->isCallee(&operand))) {
        llvm::SmallPtrSet<const llvm::Constant*, 8> seen;
        if (std::string fault = invalid_constant(*constant, seen); !fault.empty()) {
          return fault;
        }
      }
    }
    return {};
  }

  std::string unsupported(const llvm::Instruction& instruction) const {
    if (!job_.target.has_fp64 && involves(instruction, std::mem_fn(&llvm::Type::isDoubleTy))) {
      return "uses double, and the device lacks aspect::fp64";
    }
    if (!job_.target.has_fp16 && involves(instruction, std::mem_fn(&llvm::Type::isHalfTy))) {
      return "uses half in an atomic operation or a returned structure, and the driver lacks "
             "cl_khr_fp16";
    }
    return {};
  }

private:
  std::string invalid_call(const llvm::CallBase& call) const {
    if (call.isInlineAsm()) {
      const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
      return call.hasFnAttr(adopted_assembly)
                 ? ""
                 : concat("contains inline assembly that the device cannot run: asm(\"",
                          as_written(assembly.getAsmString()), "\")");
    }
    const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
    if (callee == nullptr) {
      return "makes a virtual call or calls through a function pointer; call the function "
             "directly, or choose it with kiln::link";
    }
    const llvm::StringRef name = callee->getName();
    if (callee->isTargetIntrinsic()) {
      return concat("uses '", name.str(), "', an instruction of the host's processor");
    }
    if (callee->isIntrinsic() || is_math_function(*callee) || name == "kiln.fail") {
      return {};
    }
    if (name == "kiln.typeid") {
      return "uses typeid on a polymorphic object; devices have no RTTI";
    }
    if (name == "kiln.compare_functions") {
      return "compares the address of a function, which differs between the host and a device";
    }
    if (name.starts_with("__kiln_device_")) {
      const bool needs_group = !name.ends_with("global_id") && !name.ends_with("address_space");
      if (!needs_group || job_.kind == abi::launch_kind::nd_range) {
        return {};
      }
      return job_.geometry.has_partial_groups()
                 ? whole_groups_finding
                 : "uses local memory or a group's functions, which need an nd_range";
    }
    const std::string quoted = concat("'", demangle(name), "'");
    if (callee->isVarArg()) {
      return concat("calls ", quoted, ", which takes a variable number of arguments");
    }
    if (!callee->isDeclaration()) {
      return concat("calls ", quoted, ", which is recursive; write it as a loop");
    }
    if (allocates(name)) {
      return concat("allocates or frees memory with ", quoted, "; allocate before the launch");
    }
    return concat("calls ", quoted,
                  ", which nothing defines for the device; define it with SYCL_EXTERNAL, or in a "
                  "codelet that kiln::link binds");
  }

  static std::string invalid_constant(const llvm::Constant& constant,
                                      llvm::SmallPtrSetImpl<const llvm::Constant*>& seen) {
    if (llvm::isa<llvm::ConstantData>(constant) || !seen.insert(&constant).second) {
      return {};
    }
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&constant)) {
      const llvm::StringRef name = global->getName();
      if (name.starts_with("_ZTV") || name.starts_with("_ZTI")) {
        return concat("needs the ", demangle(name), "; devices have no virtual functions or RTTI");
      }
      if (llvm::isa<llvm::Function>(global)) {
        return concat("takes the address of the function '", demangle(name), "'");
      }
      if (global->isDeclaration()) {
        return concat("uses the variable '", demangle(name),
                      "', which is not a constant with an initialiser in the same file; capture "
                      "its value, or make it constexpr");
      }
    }
    for (const llvm::Value* operand : constant.operands()) {
      const auto* part = llvm::dyn_cast<llvm::Constant>(operand);
      if (std::string fault = part ? invalid_constant(*part, seen) : ""; !fault.empty()) {
        return fault;
      }
    }
    return {};
  }

  const program::job& job_;
};

std::string report(compilation& work,
                   llvm::function_ref<std::string(const llvm::Instruction&)> fault_of) {
  std::string findings;
  llvm::StringSet<> reported;
  for (const llvm::Instruction& instruction : llvm::instructions(work.kernel())) {
    const std::string fault = fault_of(instruction);
    if (fault.empty() || reported.size() == max_findings || !reported.insert(fault).second) {
      continue;
    }
    findings += concat(findings.empty() ? "it " : "\nit also ", fault);
    findings += call_chain(work, instruction, [&](const llvm::Instruction& candidate) {
      return fault_of(candidate) == fault;
    });
  }
  return findings;
}

} // namespace

llvm::Error validate(compilation& work) {
  checker check(work.job);
  const std::string invalid = report(work, [&](const auto& at) { return check.invalid(at); });
  if (!invalid.empty()) {
    return llvm::StringRef(invalid).contains(whole_groups_finding)
               ? llvm::make_error<kernel_error>(program::job_status::needs_whole_groups, invalid)
               : invalid_kernel(invalid);
  }
  const std::string lacking = report(work, [&](const auto& at) { return check.unsupported(at); });
  if (!lacking.empty()) {
    return unsupported_kernel(lacking);
  }
  for (llvm::Function& function : *work.module) {
    if (!function.isDeclaration() && &function != &work.kernel()) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
  return run_passes(work, "globaldce");
}

} // namespace kiln::jit
