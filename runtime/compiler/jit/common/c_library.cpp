// Defines the few functions of <cstring> and <cstdlib> that the standard library's templates call.
#include "jit/common/stages.hpp"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

namespace kiln::jit {
namespace {

constexpr llvm::StringLiteral names[] = {"memcmp", "bcmp",         "strcmp",        "strncmp",
                                         "strlen", "memchr",       "memcpy",        "memmove",
                                         "memset", "__memcpy_chk", "__memmove_chk", "__memset_chk",
                                         "abs",    "labs",         "llabs"};

constexpr llvm::StringLiteral definitions = R"(
define internal i32 @compare(ptr %a, ptr %b, i64 %n, i1 %stops_at_nul) {
start:
  br label %test
test:
  %i = phi i64 [ 0, %start ], [ %next, %same ]
  %done = icmp eq i64 %i, %n
  br i1 %done, label %equal, label %read
read:
  %at_a = getelementptr inbounds i8, ptr %a, i64 %i
  %at_b = getelementptr inbounds i8, ptr %b, i64 %i
  %x = load i8, ptr %at_a
  %y = load i8, ptr %at_b
  %differs = icmp ne i8 %x, %y
  br i1 %differs, label %different, label %same
same:
  %next = add nuw i64 %i, 1
  %is_nul = icmp eq i8 %x, 0
  %ends = and i1 %is_nul, %stops_at_nul
  br i1 %ends, label %equal, label %test
different:
  %wide_x = zext i8 %x to i32
  %wide_y = zext i8 %y to i32
  %order = sub nsw i32 %wide_x, %wide_y
  ret i32 %order
equal:
  ret i32 0
}
define internal i64 @find(ptr %text, i8 %wanted, i64 %n) {
start:
  br label %test
test:
  %i = phi i64 [ 0, %start ], [ %next, %read ]
  %done = icmp eq i64 %i, %n
  br i1 %done, label %end, label %read
read:
  %at = getelementptr inbounds i8, ptr %text, i64 %i
  %byte = load i8, ptr %at
  %next = add nuw i64 %i, 1
  %found = icmp eq i8 %byte, %wanted
  br i1 %found, label %end, label %test
end:
  ret i64 %i
}
define i32 @memcmp(ptr %a, ptr %b, i64 %n) {
  %order = call i32 @compare(ptr %a, ptr %b, i64 %n, i1 false)
  ret i32 %order
}
define i32 @bcmp(ptr %a, ptr %b, i64 %n) {
  %order = call i32 @compare(ptr %a, ptr %b, i64 %n, i1 false)
  ret i32 %order
}
define i32 @strncmp(ptr %a, ptr %b, i64 %n) {
  %order = call i32 @compare(ptr %a, ptr %b, i64 %n, i1 true)
  ret i32 %order
}
define i32 @strcmp(ptr %a, ptr %b) {
  %order = call i32 @compare(ptr %a, ptr %b, i64 -1, i1 true)
  ret i32 %order
}
define i64 @strlen(ptr %text) {
  %length = call i64 @find(ptr %text, i8 0, i64 -1)
  ret i64 %length
}
define ptr @memchr(ptr %text, i32 %wanted, i64 %n) {
  %byte = trunc i32 %wanted to i8
  %i = call i64 @find(ptr %text, i8 %byte, i64 %n)
  %at = getelementptr i8, ptr %text, i64 %i
  %absent = icmp eq i64 %i, %n
  %result = select i1 %absent, ptr null, ptr %at
  ret ptr %result
}
define ptr @memcpy(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret ptr %to
}
define ptr @memmove(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret ptr %to
}
define ptr @memset(ptr %to, i32 %value, i64 %n) {
  %byte = trunc i32 %value to i8
  call void @llvm.memset.p0.i64(ptr %to, i8 %byte, i64 %n, i1 false)
  ret ptr %to
}
define ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 %room) {
  %result = call ptr @memcpy(ptr %to, ptr %from, i64 %n)
  ret ptr %result
}
define ptr @__memmove_chk(ptr %to, ptr %from, i64 %n, i64 %room) {
  %result = call ptr @memmove(ptr %to, ptr %from, i64 %n)
  ret ptr %result
}
define ptr @__memset_chk(ptr %to, i32 %value, i64 %n, i64 %room) {
  %result = call ptr @memset(ptr %to, i32 %value, i64 %n)
  ret ptr %result
}
define i32 @abs(i32 %x) {
  %result = call i32 @llvm.abs.i32(i32 %x, i1 false)
  ret i32 %result
}
define i64 @labs(i64 %x) {
  %result = call i64 @llvm.abs.i64(i64 %x, i1 false)
  ret i64 %result
}
define i64 @llabs(i64 %x) {
  %result = call i64 @labs(i64 %x)
  ret i64 %result
}
)";

} // namespace

llvm::Error define_c_library(compilation& work) {
  const auto is_wanted = [&](llvm::StringRef name) {
    const llvm::Function* function = work.module->getFunction(name);
    return function != nullptr && function->isDeclaration();
  };
  if (llvm::none_of(names, is_wanted)) {
    return llvm::Error::success();
  }
  llvm::SMDiagnostic diagnostic;
  // The parser insists on keeping the names of values.
  const bool discards_names = work.context.shouldDiscardValueNames();
  work.context.setDiscardValueNames(false);
  std::unique_ptr<llvm::Module> library =
      llvm::parseAssemblyString(definitions, diagnostic, work.context);
  work.context.setDiscardValueNames(discards_names);
  if (library == nullptr) {
    return llvm::createStringError(diagnostic.getMessage());
  }
  library->setDataLayout(work.module->getDataLayout());
  if (llvm::Linker::linkModules(*work.module, std::move(library), llvm::Linker::LinkOnlyNeeded)) {
    return llvm::createStringError("the C library cannot be linked");
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
