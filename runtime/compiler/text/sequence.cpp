// Joins codelets that define one function into a codelet that calls each definition in turn.
//
// A function that only one of them defines is still exported. Where several do, each keeps its own.
#include "text/sequence.hpp"

#include "base/format/record.hpp"
#include "base/text.hpp"

#include <kiln/abi/text_intrinsics.hpp>

#include <llvm/ADT/StringMap.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

namespace kiln::rtc {
namespace {

std::string part_name(std::size_t index) { return concat("kiln.part.", index); }

/// Makes the module's calls to its export `name` direct, and hides that from other modules.
llvm::Function* keep_private(llvm::Module& module, const std::string& name) {
  llvm::Function* body = module.getFunction(concat(format::export_prefix, name));
  if (body == nullptr) {
    return nullptr;
  }
  if (llvm::Function* declared = module.getFunction(name)) {
    declared->replaceAllUsesWith(body);
    declared->eraseFromParent();
  }
  body->setName(name);
  body->setLinkage(llvm::Function::InternalLinkage);
  return body;
}

/// Texts that define the same functions give their local variables the same identities.
void separate_local_variables(llvm::Module& module, std::size_t index) {
  llvm::Function* variable = module.getFunction("__kiln_device_local_variable");
  if (variable == nullptr) {
    return;
  }
  for (llvm::User* user : variable->users()) {
    llvm::Use& identity = llvm::cast<llvm::CallInst>(user)->getArgOperandUse(0);
    const std::uint64_t old = llvm::cast<llvm::ConstantInt>(identity)->getZExtValue();
    if ((old & abi::private_variable) != 0) {
      identity.set(llvm::ConstantInt::get(identity->getType(), format::hash_values(old, index)[0] |
                                                                   abi::private_variable));
    }
  }
}

class joiner {
public:
  explicit joiner(const program::sequence_job& job) : job_(job), parts_(job.records.size()) {
    for (const auto [bytes, part] : llvm::zip(job.records, parts_)) {
      std::string_view rest = bytes;
      std::ignore = format::read_record(rest, part);
      for (const format::symbol& function : part.exports) {
        ++definers_[function.name];
      }
    }
  }

  llvm::Expected<std::string> join() {
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      if (llvm::Error error = add(index)) {
        return error;
      }
    }
    if (llvm::Error error = add_caller()) {
      return error;
    }
    std::string bitcode;
    llvm::raw_string_ostream out(bitcode);
    llvm::WriteBitcodeToFile(*module_, out);
    whole_.bitcode = bitcode;
    return format::write_record(whole_);
  }

private:
  llvm::Error add(std::size_t index) {
    const format::record& part = parts_[index];
    auto module = llvm::parseBitcodeFile({part.bitcode, part.name}, context_);
    if (!module) {
      return module.takeError();
    }
    separate_local_variables(**module, index);
    std::vector<std::string> hidden;
    for (const format::symbol& function : part.exports) {
      if (function.name != job_.definitions[index] && definers_[function.name] == 1) {
        whole_.exports.push_back(function);
        continue;
      }
      hidden.push_back(function.name);
      llvm::Function* body = keep_private(**module, function.name);
      if (function.name == job_.definitions[index] && body != nullptr) {
        body->setName(part_name(index));
        body->setLinkage(llvm::Function::ExternalLinkage);
        slot_.signature = function.signature;
        slot_.layouts = slot_.layouts.empty() ? function.layouts : slot_.layouts;
      }
    }
    llvm::copy_if(part.imports, std::back_inserter(whole_.imports),
                  [&](const auto& import) { return !llvm::is_contained(hidden, import.name); });
    add_needs(part);
    if (module_ == nullptr) {
      module_ = std::move(*module);
    } else if (llvm::Linker::linkModules(*module_, std::move(*module))) {
      return llvm::createStringError("'" + part.name + "' cannot be linked with those before it");
    }
    return llvm::Error::success();
  }

  void add_needs(const format::record& part) {
    whole_.name += concat(whole_.name.empty() ? "" : " + ", part.name);
    whole_.log += part.log;
    whole_.features.add(part.features);
    format::kernel_attributes& needs = whole_.attributes;
    llvm::append_range(needs.required_aspects, part.attributes.required_aspects);
    needs.required_sub_group_size =
        std::max(needs.required_sub_group_size, part.attributes.required_sub_group_size);
  }

  llvm::Error add_caller() {
    llvm::Function* caller = nullptr;
    llvm::IRBuilder<> builder(context_);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      llvm::Function* part = module_->getFunction(part_name(index));
      if (part == nullptr || (caller && caller->getFunctionType() != part->getFunctionType())) {
        return llvm::createStringError("'" + parts_[index].name +
                                       "' lays out the parameters otherwise than the first");
      }
      if (caller == nullptr) {
        caller = llvm::Function::Create(part->getFunctionType(), llvm::Function::ExternalLinkage,
                                        concat(format::export_prefix, job_.function), *module_);
        caller->setAttributes(copying_of(*part));
        builder.SetInsertPoint(llvm::BasicBlock::Create(context_, "", caller));
      }
      const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(caller->args()));
      builder.CreateCall(part, arguments)->setAttributes(copying_of(*part));
      // Failures name the function.
      part->setLinkage(llvm::Function::InternalLinkage);
      part->setName(concat(job_.definitions[index], ".", index));
    }
    builder.CreateRetVoid();
    whole_.exports.push_back(slot_);
    return llvm::Error::success();
  }

  /// Only how its parameters are copied, since one part's promises need not hold for the others.
  llvm::AttributeList copying_of(const llvm::Function& part) {
    llvm::AttributeList kept;
    for (const llvm::Argument& parameter : part.args()) {
      if (parameter.hasByValAttr()) {
        llvm::AttrBuilder copy(context_);
        copy.addByValAttr(parameter.getParamByValType())
            .addAlignmentAttr(parameter.getParamAlign());
        kept = kept.addParamAttributes(context_, parameter.getArgNo(), copy);
      }
    }
    return kept;
  }

  const program::sequence_job& job_;
  std::vector<format::record> parts_;
  llvm::StringMap<unsigned> definers_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  format::record whole_;
  format::symbol slot_{.name = job_.function};
};

} // namespace

program::source_result join(const program::sequence_job& job) {
  llvm::Expected<std::string> record = joiner(job).join();
  if (!record) {
    return {.diagnostics = llvm::toString(record.takeError())};
  }
  return {.record = *std::move(record)};
}

} // namespace kiln::rtc
