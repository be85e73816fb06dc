// Makes a kernel's record from a function of a text.
//
// The entry is written as IR, since instantiating templates for it would take longer than most
// texts do. From there on the kernel is outlined as a lambda's is.
#include "text/kernels.hpp"

#include "base/text.hpp"
#include "outline/capture_check.hpp"
#include "outline/unit_writer.hpp"
#include "text/budget.hpp"
#include "text/parameters.hpp"
#include "text/variables.hpp"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/CGFunctionInfo.h>
#include <clang/CodeGen/CodeGenABITypes.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Sema/Sema.h>

#include <set>

namespace kiln::rtc {
namespace {

using clang::CodeGen::ABIArgInfo;
using format::kernel_parameter;

constexpr const char* request_symbol = "__kiln_requested_kernel";

void refuse(const clang::FunctionDecl& function, const std::string& why) {
  plugin::report_error(function.getASTContext(), function.getLocation(),
                       concat("'", source_name(function), "' ", why));
}

void check_signature(clang::Sema& sema, const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  if (!function.getReturnType()->isVoidType()) {
    refuse(function, "is a kernel, so it must return void");
  } else if (function.isVariadic()) {
    refuse(function, "is a kernel, so it cannot take '...'");
  } else if (method != nullptr && !method->isStatic()) {
    refuse(function, "is a kernel, so as a member it must be static");
  }
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const clang::QualType type = parameter->getType();
    if (type->isReferenceType() &&
        (!type->getPointeeType().isConstQualified() ||
         !sema.isCompleteType(parameter->getLocation(), type->getPointeeType()))) {
      refuse(function, concat("is a kernel, so it cannot take '", parameter->getNameAsString(),
                              "' by this reference; take a value or a pointer"));
    } else {
      plugin::check_parameter(sema, *parameter);
    }
  }
}

/// The calls that stand for `reqd_work_group_size` and `reqd_sub_group_size` bind only a kernel.
void refuse_stray_attributes(const clang::ASTContext& context, clang::CodeGenerator& generator) {
  for (llvm::Function& marker : *generator.GetModule()) {
    llvm::StringRef name = marker.getName();
    unsigned attribute = 0;
    if (!name.consume_front("_ZN8kiln_abi17declare_attributeILj") ||
        name.consumeInteger(10, attribute) ||
        (abi::kernel_attribute{attribute} != abi::kernel_attribute::reqd_work_group_size &&
         abi::kernel_attribute{attribute} != abi::kernel_attribute::reqd_sub_group_size)) {
      continue;
    }
    for (llvm::User* call : marker.users()) {
      const clang::Decl* caller = generator.GetDeclForMangledName(
          llvm::cast<llvm::Instruction>(call)->getFunction()->getName());
      const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(caller);
      if (function == nullptr || !is_kernel(*function)) {
        plugin::report_error(context, caller ? caller->getLocation() : clang::SourceLocation(),
                             "only a kernel can require a work-group size or a sub-group size; put "
                             "the attribute on the kernel that calls this function");
      }
    }
  }
}

/// Its scalars, without padding. One load of a whole register could cover both a specialised member
/// and bytes that are not, and would then not be folded.
std::vector<std::pair<std::uint64_t, std::uint64_t>> pieces_of(const kernel_parameter& parameter) {
  std::set<std::uint64_t> cuts;
  for (const abi::scalar_run& run : parameter.scalars) {
    for (std::uint64_t index = 0; index <= run.count; ++index) {
      cuts.insert(run.offset + index * run.size);
    }
  }
  std::vector<std::pair<std::uint64_t, std::uint64_t>> pieces;
  for (const format::capture& data : parameter.specialized) {
    std::uint64_t start = data.offset - parameter.offset;
    const std::uint64_t end = start + data.size;
    for (auto cut = cuts.upper_bound(start); cut != cuts.end() && *cut < end; ++cut) {
      pieces.emplace_back(std::exchange(start, *cut), *cut);
    }
    pieces.emplace_back(start, end);
  }
  return pieces;
}

class entry_writer {
public:
  entry_writer(llvm::Function& kernel, const format::record& record)
      : kernel_(kernel), builder_(kernel.getContext()), alignment_(record.closure_alignment) {
    entry_ = llvm::Function::Create(
        llvm::FunctionType::get(builder_.getVoidTy(), builder_.getPtrTy(), false),
        llvm::Function::InternalLinkage, "", kernel.getParent());
    builder_.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", entry_));
  }

  llvm::Function* write(const clang::FunctionDecl& source,
                        const clang::CodeGen::CGFunctionInfo& convention,
                        llvm::ArrayRef<kernel_parameter> parameters) {
    for (const auto [index, parameter] : llvm::enumerate(parameters)) {
      const clang::QualType type = source.getParamDecl(index)->getType();
      const ABIArgInfo& how = convention.arguments()[index].info;
      llvm::Value* copy = copy_of(parameter, how.isDirect() && !type->isReferenceType());
      if (parameter.kind == abi::argument_kind::pointer) {
        redirect_if_local(copy, index, parameters.size());
      }
      if (type->isReferenceType()) {
        arguments_.push_back(copy);
      } else {
        pass(copy, how);
      }
    }
    if (!llvm::equal(llvm::map_range(arguments_, std::mem_fn(&llvm::Value::getType)),
                     kernel_.getFunctionType()->params())) {
      refuse(source, "has a calling convention that a kernel cannot have");
      return entry_;
    }
    llvm::CallInst* call = builder_.CreateCall(&kernel_, arguments_);
    call->setAttributes(kernel_.getAttributes());
    call->setCallingConv(kernel_.getCallingConv());
    builder_.CreateRetVoid();
    return entry_;
  }

private:
  /// Registers may hold more than the object, so the copy has room for them.
  llvm::Value* copy_of(const kernel_parameter& parameter, bool is_in_registers) {
    constexpr std::uint64_t two_registers = 16;
    llvm::AllocaInst* copy = builder_.CreateAlloca(
        llvm::ArrayType::get(builder_.getInt8Ty(), llvm::alignTo(parameter.size, two_registers)));
    copy->setAlignment(std::max(alignment_, llvm::Align(two_registers)));
    llvm::Value* place = at(entry_->getArg(0), parameter.offset);
    const llvm::Align known = llvm::commonAlignment(alignment_, parameter.offset);
    if (parameter.kind == abi::argument_kind::pointer) {
      builder_.CreateStore(builder_.CreateAlignedLoad(builder_.getPtrTy(), place, known), copy);
      place_ = place;
    } else if (!is_in_registers) {
      builder_.CreateMemCpy(copy, copy->getAlign(), place, known, parameter.size);
    } else {
      for (const auto& [start, end] : pieces_of(parameter)) {
        builder_.CreateMemCpy(at(copy, start), llvm::commonAlignment(copy->getAlign(), start),
                              at(place, start), llvm::commonAlignment(known, start), end - start);
      }
    }
    return copy;
  }

  /// See format/parameters.hpp.
  void redirect_if_local(llvm::Value* copy, std::size_t index, std::size_t count) {
    if (flags_ == nullptr) {
      auto* id = new llvm::GlobalVariable(*kernel_.getParent(), builder_.getInt8Ty(), true,
                                          llvm::GlobalVariable::ExternalLinkage, nullptr,
                                          "local_pointers." + kernel_.getName());
      flags_ = ask_device(builder_, "__kiln_device_specialization_constant", builder_.getPtrTy(),
                          {id, builder_.getInt64(count)});
    }
    const auto member = [&](std::size_t offset) {
      return builder_.CreateZExt(builder_.CreateLoad(builder_.getInt32Ty(), at(place_, offset)),
                                 builder_.getInt64Ty());
    };
    llvm::Value* local = ask_device(builder_, "__kiln_device_local_array", builder_.getPtrTy(),
                                    {member(offsetof(format::local_pointer, offset)),
                                     member(offsetof(format::local_pointer, bytes))});
    llvm::Value* is_local =
        builder_.CreateIsNotNull(builder_.CreateLoad(builder_.getInt8Ty(), at(flags_, index)));
    builder_.CreateStore(
        builder_.CreateSelect(is_local, local, builder_.CreateLoad(builder_.getPtrTy(), copy)),
        copy);
  }

  void pass(llvm::Value* object, const ABIArgInfo& how) {
    if (how.isIndirect()) {
      arguments_.push_back(object);
    }
    if (!how.isDirect() && !how.isExtend()) {
      return;
    }
    llvm::Value* start = at(object, how.getDirectOffset());
    auto* parts = llvm::dyn_cast<llvm::StructType>(how.getCoerceToType());
    if (parts == nullptr || !how.getCanBeFlattened()) {
      arguments_.push_back(load(how.getCoerceToType(), start));
      return;
    }
    for (const auto [index, part] : llvm::enumerate(parts->elements())) {
      arguments_.push_back(load(part, builder_.CreateStructGEP(parts, start, index)));
    }
  }

  llvm::Value* load(llvm::Type* type, llvm::Value* place) {
    llvm::Type* stored = type->isIntegerTy(1) ? builder_.getInt8Ty() : type;
    return builder_.CreateTrunc(builder_.CreateLoad(stored, place), type);
  }

  llvm::Value* at(llvm::Value* start, std::uint64_t offset) {
    return builder_.CreateInBoundsPtrAdd(start, builder_.getInt64(offset));
  }

  llvm::Function& kernel_;
  llvm::Function* entry_;
  llvm::IRBuilder<> builder_;
  llvm::Align alignment_;
  llvm::Value* flags_ = nullptr;
  llvm::Value* place_ = nullptr; ///< Of the last pointer in the closure.
  std::vector<llvm::Value*> arguments_;
};

} // namespace

std::string request_for(const std::string& name) {
  return concat("\n\n#line 1 \"the kernel's name\"\nextern \"C\" auto* const ", request_symbol,
                " = &\n#line 1\n", name, ";\n");
}

std::vector<kernel_entry> make_entries(clang::Sema& sema, clang::CodeGenerator& generator,
                                       const declarations& found) {
  llvm::Module& module = *generator.GetModule();
  refuse_stray_attributes(sema.getASTContext(), generator);
  const llvm::GlobalVariable* request = module.getNamedGlobal(request_symbol);
  std::vector<kernel_entry> entries;
  for (const clang::FunctionDecl* source : found.kernels) {
    check_signature(sema, *source);
    if (sema.getDiagnostics().hasErrorOccurred()) {
      continue;
    }
    llvm::Function* kernel = module.getFunction(generator.GetMangledName(source));
    if (kernel == nullptr || (request != nullptr && request->getInitializer() != kernel)) {
      continue;
    }
    format::record record{
        .name = source_name(*source), .is_kernel = true, .kind = abi::launch_kind::nd_range};
    const std::vector<kernel_parameter> parameters = describe_parameters(*source, record);
    record.parameters = format::serialize(parameters);
    const auto& convention = clang::CodeGen::arrangeFreeFunctionType(
        generator.CGM(),
        source->getType()->getCanonicalTypeUnqualified().castAs<clang::FunctionProtoType>());
    llvm::Function* entry = entry_writer(*kernel, record).write(*source, convention, parameters);
    entries.push_back({kernel, entry, std::move(record)});
  }
  if (request != nullptr && entries.empty() && !sema.getDiagnostics().hasErrorOccurred()) {
    plugin::report_error(sema.getASTContext(), {}, "the name is not that of a kernel");
  }
  return entries;
}

std::string write_kernel(plugin::device_code& code, const kernel_entry& kernel) {
  plugin::written_unit written = plugin::write_kernel(code, *kernel.entry, kernel.record);
  for (const llvm::Constant* id : written.specialization_ids) {
    if (!id->getName().starts_with("local_pointers.")) {
      budget::refuse(concat("the kernel '", kernel.record.name, "' reads '",
                            demangle(id->getName()),
                            "', a specialization constant or a device_global; pass that as an "
                            "argument"));
    }
  }
  // CUDA's half names the type only for a GPU. The JIT checks what is left of it.
  std::string_view bytes = written.record;
  format::record record;
  std::ignore = format::read_record(bytes, record);
  record.features.fp16 = false;
  return format::write_record(record);
}

} // namespace kiln::rtc
