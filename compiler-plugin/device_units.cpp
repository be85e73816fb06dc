// Puts the units of the device's parse in place of those of the host's.
#include "device_units.hpp"

#include "base/text.hpp"
#include "kernel_identity.hpp"

#include <llvm/IR/DiagnosticInfo.h>

namespace kiln::plugin {
namespace {

struct device_kernel {
  const embedded_unit* unit;
  kernel_identity identity;
};

bool is_function(const embedded_unit& unit) { return unit.name_tag == nullptr; }

kernel_identity identity_of(const embedded_unit& kernel) {
  kernel_identity identity;
  std::ignore = format::deserialize(kernel.identity, identity);
  return identity;
}

void report(llvm::Module& host, const embedded_unit& kernel, const std::string& finding,
            llvm::DiagnosticSeverity severity = llvm::DS_Error) {
  std::string_view bytes = kernel.contents.record;
  format::record record;
  std::ignore = format::read_record(bytes, record);
  const std::string message = concat("kernel '", record.name, "' ", finding);
  host.getContext().diagnose(llvm::DiagnosticInfoInlineAsm(message, severity));
}

/// A class may have a member in one parse only, such as padding for what the host keeps there.
std::string extra_capture(const kernel_identity& own, const char* side,
                          const kernel_identity& other) {
  for (const closure_member& member : llvm::drop_begin(own.members)) {
    const auto match = llvm::find_if(
        other.members, [&](const closure_member& next) { return next.path == member.path; });
    if (match == other.members.end() && member.is_capture) {
      return concat("only the ", side, " captures '", member.path, "'");
    }
  }
  return {};
}

std::string layout_difference(const kernel_identity& host, const kernel_identity& device) {
  for (const closure_member& member : llvm::reverse(host.members)) {
    const auto match = llvm::find_if(
        device.members, [&](const closure_member& next) { return next.path == member.path; });
    if (match != device.members.end() &&
        (match->offset != member.offset || match->size != member.size)) {
      return concat(member.path.empty() ? "the closure" : concat("'", member.path, "'"), " has ",
                    member.size, " bytes at offset ", member.offset, " on the host, and ",
                    match->size, " at ", match->offset, " on the device");
    }
  }
  return {};
}

/// The host's copy of a variable whose address identifies it. Where only the device's code names
/// it, the host's module has none yet.
llvm::Constant* in_host(llvm::Module& host, const llvm::GlobalVariable& variable) {
  if (llvm::GlobalVariable* same = host.getNamedGlobal(variable.getName())) {
    return same;
  }
  auto* value =
      variable.hasInitializer() ? const_cast<llvm::Constant*>(variable.getInitializer()) : nullptr;
  if (value != nullptr && value->needsRelocation()) {
    host.getContext().emitError(concat("'", demangle(variable.getName()),
                                       "' holds an address, and only the device's code uses it"));
    value = nullptr;
  }
  auto* copy = new llvm::GlobalVariable(host, variable.getValueType(), variable.isConstant(),
                                        value != nullptr ? variable.getLinkage()
                                                         : llvm::GlobalValue::ExternalLinkage,
                                        value, variable.getName());
  copy->copyAttributesFrom(&variable);
  if (value != nullptr && variable.hasComdat()) {
    copy->setComdat(host.getOrInsertComdat(variable.getName()));
  }
  return copy;
}

written_unit for_host(llvm::Module& host, written_unit unit) {
  for (llvm::Constant*& id : unit.specialization_ids) {
    id = in_host(host, *llvm::cast<llvm::GlobalVariable>(id));
  }
  return unit;
}

void adopt_kernel(llvm::Module& host, embedded_unit& unit, llvm::ArrayRef<device_kernel> kernels) {
  const kernel_identity own = identity_of(unit);
  llvm::SmallVector<const device_kernel*, 1> matches;
  // Each side of a condition may have a lambda of its own under one kernel name.
  for (const auto key : {&kernel_identity::entry, &kernel_identity::name}) {
    if (matches.empty()) {
      for (const device_kernel& kernel : kernels) {
        if (kernel.identity.*key == own.*key) {
          matches.push_back(&kernel);
        }
      }
    }
  }
  if (matches.empty()) {
    report(host, unit, "is absent where __SYCL_DEVICE_ONLY__ is defined, so it has the host's code",
           llvm::DS_Warning);
    return;
  }
  if (matches.size() > 1) {
    report(host, unit,
           "cannot be told from another where __SYCL_DEVICE_ONLY__ is defined; give it "
           "a name of its own");
    return;
  }
  const kernel_identity& other = matches.front()->identity;
  for (const std::string& finding :
       {extra_capture(own, "host", other), extra_capture(other, "device", own),
        layout_difference(own, other)}) {
    if (!finding.empty()) {
      report(host, unit,
             concat("differs where __SYCL_DEVICE_ONLY__ is defined: ", finding,
                    "; list its captures, so that both sides have the same"));
      return;
    }
  }
  unit.contents = for_host(host, matches.front()->unit->contents);
}

} // namespace

void adopt_device_units(llvm::Module& host, std::vector<embedded_unit>& units,
                        llvm::ArrayRef<embedded_unit> device) {
  std::vector<device_kernel> kernels;
  for (const embedded_unit& unit : llvm::make_filter_range(device, std::not_fn(is_function))) {
    kernels.push_back({&unit, identity_of(unit)});
  }
  std::erase_if(units, is_function);
  for (embedded_unit& unit : units) {
    adopt_kernel(host, unit, kernels);
  }
  for (const embedded_unit& unit : llvm::make_filter_range(device, is_function)) {
    units.push_back({for_host(host, unit.contents)});
  }
}

} // namespace kiln::plugin
