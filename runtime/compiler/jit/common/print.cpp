// Turns printf, puts and putchar into stores to the launch's print log, alike on every device.
#include "base/format/print_log.hpp"
#include "jit/common/call_chain.hpp"
#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/Endian.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

constexpr std::uint64_t word_bytes = sizeof(std::uint64_t);

struct print_function {
  llvm::StringLiteral name;
  unsigned ignored_arguments;
  llvm::StringLiteral implied_format; ///< Empty if the call passes one.
};

constexpr print_function print_functions[] = {
    {"printf", 0, ""}, {"__printf_chk", 1, ""}, {"puts", 0, "%s\n"}, {"putchar", 0, "%c"}};

/// Collects what one call logs, and then writes it, in front of the call.
class entry_builder {
public:
  explicit entry_builder(llvm::CallInst& call) : call_(call), builder_(&call) {}

  void add_number(llvm::Value* value) {
    llvm::Type* type = value->getType();
    if (type->isFloatingPointTy()) {
      value = builder_.CreateBitCast(value, builder_.getIntNTy(type->getScalarSizeInBits()));
    } else if (type->isPointerTy()) {
      value = builder_.CreatePtrToInt(value, builder_.getInt64Ty());
    }
    pieces_.push_back({builder_.CreateZExtOrTrunc(value, builder_.getInt64Ty()), nullptr});
  }

  void add_text(llvm::StringRef text) {
    std::string padded = text.str();
    padded.resize(llvm::alignTo(text.size() + 1, word_bytes));
    for (std::size_t at = 0; at < padded.size(); at += word_bytes) {
      add_number(builder_.getInt64(llvm::support::endian::read64le(&padded[at])));
    }
  }

  /// Reads no more than `limit` characters, if that is not null.
  void add_string(llvm::Value* string, llvm::Value* limit) {
    if (llvm::StringRef text; llvm::getConstantStringInfo(string, text)) {
      add_text(text);
    } else {
      pieces_.push_back(
          {string, measure(string, limit != nullptr ? limit : builder_.getInt64(-1))});
    }
  }

  /// The most characters that `%s` reads, or null. `previous` is the argument before the string.
  llvm::Value* precision_of(const format::conversion& part, llvm::Value* previous) {
    const auto [width, precision] = llvm::StringRef(part.options).split('.');
    if (precision == "*") {
      return previous->getType()->isIntegerTy()
                 ? builder_.CreateSExtOrTrunc(previous, builder_.getInt64Ty())
                 : nullptr;
    }
    std::uint64_t count = 0;
    precision.getAsInteger(10, count);
    return width.size() == part.options.size() ? nullptr : builder_.getInt64(count);
  }

  void write(llvm::Value* log_address) {
    llvm::Value* size = builder_.getInt64(1);
    for (const piece& part : pieces_) {
      size = builder_.CreateAdd(size, words_of(part));
    }
    llvm::Value* log = builder_.CreateIntToPtr(log_address, builder_.getPtrTy());
    llvm::Value* start =
        builder_.CreateAtomicRMW(llvm::AtomicRMWInst::Add, log, size, llvm::Align(word_bytes),
                                 llvm::AtomicOrdering::Monotonic);
    llvm::Value* capacity = builder_.getInt64(format::print_log_words - 1);
    llvm::Value* fits = builder_.CreateICmpULE(builder_.CreateAdd(start, size), capacity);

    only_if(builder_.CreateICmpULT(start, capacity));
    llvm::Value* at = advance(advance(log, builder_.getInt64(1)), start);
    builder_.CreateStore(builder_.CreateSelect(fits, size, builder_.getInt64(0)), at);
    only_if(fits);
    at = advance(at, builder_.getInt64(1));
    for (const piece& part : pieces_) {
      if (part.length == nullptr) {
        builder_.CreateStore(part.value, at);
      } else {
        builder_.CreateMemCpy(at, llvm::Align(1), part.value, llvm::Align(1), part.length);
        builder_.CreateStore(builder_.getInt8(0), builder_.CreatePtrAdd(at, part.length));
      }
      at = advance(at, words_of(part));
    }
  }

private:
  struct piece {
    llvm::Value* value;
    llvm::Value* length; ///< Null for a word; else `value` points to this many characters.
  };

  llvm::Value* words_of(const piece& part) {
    llvm::Value* one = builder_.getInt64(1);
    return part.length == nullptr
               ? one
               : builder_.CreateAdd(builder_.CreateUDiv(part.length, builder_.getInt64(word_bytes)),
                                    one);
  }

  llvm::Value* advance(llvm::Value* at, llvm::Value* words) {
    return builder_.CreateGEP(builder_.getInt64Ty(), at, words);
  }

  void only_if(llvm::Value* condition) {
    builder_.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(condition, builder_.GetInsertPoint(), false));
  }

  /// strnlen, for which a null pointer is an empty string.
  llvm::Value* measure(llvm::Value* string, llvm::Value* limit) {
    limit = builder_.CreateSelect(builder_.CreateIsNull(string), builder_.getInt64(0), limit);
    llvm::BasicBlock* before = call_.getParent();
    llvm::BasicBlock* test = before->splitBasicBlock(&call_, "measure");
    llvm::BasicBlock* after = test->splitBasicBlock(&call_, "measured");
    auto* read = llvm::BasicBlock::Create(call_.getContext(), "read", call_.getFunction(), after);
    test->getTerminator()->eraseFromParent();

    builder_.SetInsertPoint(test);
    llvm::PHINode* length = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    builder_.CreateCondBr(builder_.CreateICmpEQ(length, limit), after, read);
    builder_.SetInsertPoint(read);
    llvm::Value* character =
        builder_.CreateLoad(builder_.getInt8Ty(), builder_.CreatePtrAdd(string, length));
    length->addIncoming(builder_.getInt64(0), before);
    length->addIncoming(builder_.CreateAdd(length, builder_.getInt64(1)), read);
    builder_.CreateCondBr(builder_.CreateIsNull(character), after, test);
    builder_.SetInsertPoint(&call_);
    return length;
  }

  llvm::CallInst& call_;
  llvm::IRBuilder<> builder_;
  llvm::SmallVector<piece> pieces_;
};

/// Returns what is wrong with the call, completing "the kernel ...", or an empty string.
std::string log_call(llvm::CallInst& call, const print_function& function, llvm::Value* log) {
  const llvm::SmallVector<llvm::Value*> all(
      llvm::drop_begin(call.args(), function.ignored_arguments));
  llvm::ArrayRef<llvm::Value*> arguments = all;
  const auto is_pointer = [](const llvm::Value* value) { return value->getType()->isPointerTy(); };
  entry_builder entry(call);

  llvm::StringRef text = function.implied_format;
  if (!text.empty()) {
    entry.add_text(text);
  } else {
    arguments = arguments.drop_front();
    if (!llvm::getConstantStringInfo(all.front(), text) && llvm::any_of(arguments, is_pointer)) {
      return "passes printf a pointer with a format that is not a constant; use a string literal";
    }
    entry.add_string(all.front(), nullptr);
  }

  llvm::SmallVector<const format::conversion*> string_of; // By argument; null for a number.
  const std::vector<format::conversion> parts = format::parse_format(text);
  for (const format::conversion& part : parts) {
    if (part.type == 'n' || (part.type == 's' && !part.length.empty())) {
      return "uses %n or %ls in printf, which kernels do not have";
    }
    string_of.append(llvm::count(part.options, '*'), nullptr);
    if (part.type != '%' && part.type != '\0') {
      string_of.push_back(part.type == 's' ? &part : nullptr);
    }
  }
  if (string_of.size() > arguments.size()) {
    return "passes printf fewer arguments than its format needs";
  }
  string_of.resize(arguments.size());

  for (const auto [index, argument] : llvm::enumerate(arguments)) {
    const llvm::Type* type = argument->getType();
    if (string_of[index] != nullptr ? !type->isPointerTy()
                                    : !type->isIntOrPtrTy() && !type->isDoubleTy()) {
      return "passes printf an argument that its format cannot print";
    }
    if (string_of[index] != nullptr) {
      entry.add_string(
          argument, entry.precision_of(*string_of[index], arguments[index == 0 ? 0 : index - 1]));
    } else {
      entry.add_number(argument);
    }
  }
  entry.write(log);
  return {};
}

} // namespace

llvm::Error lower_printing(compilation& work) {
  llvm::Value* log = nullptr;
  for (const print_function& function : print_functions) {
    for (llvm::CallInst* call : calls_to(work, function.name)) {
      if (log == nullptr) {
        log = launch_value(work, offsetof(program::launch_block, print_log));
      }
      if (const std::string fault = log_call(*call, function, log); !fault.empty()) {
        return invalid_kernel("it " + fault + inlined_stack(*call));
      }
      // Nothing is formatted yet, so there is no count to return. OpenCL's printf returns 0 too.
      replace_call(call, function.name == "putchar"
                             ? call->getArgOperand(0)
                             : llvm::Constant::getNullValue(call->getType()));
    }
  }
  work.artifact.prints = log != nullptr;
  return llvm::Error::success();
}

} // namespace kiln::jit
