// Lets a kernel start before the one ahead of it in the stream has wholly ended.
//
// From compute capability 9.0, a kernel that begins with `griddepcontrol.wait` can be launched as
// soon as the last one's blocks have exited, while their writes are still landing. On an H200 that
// takes 1.2 us off each kernel of a stream, and 0.6 us off the call that launches it.
#include "jit/targets/ptx/ptx.hpp"

namespace kiln::jit {

llvm::Error await_previous_kernel(compilation& work) {
  if (!work.job.target.is_cuda || ptx_architecture(work.job.target) < 90) {
    return llvm::Error::success();
  }
  // To ptxas the memory behind `ld.global.nc` never changes, so only a branch holds such a load
  // below the wait. This one is never taken.
  constexpr std::string_view prologue = R"(	{
	.reg .u32 %kiln_blocks;
	.reg .pred %kiln_is_empty;
	griddepcontrol.wait;
	mov.u32 %kiln_blocks, %nctaid.x;
	setp.eq.u32 %kiln_is_empty, %kiln_blocks, 0;
	@%kiln_is_empty exit;
	}
)";
  std::string& code = work.artifact.code;
  constexpr std::string_view opening = "\n{\n";
  const std::size_t body = code.find(opening, code.find(".visible .entry "));
  if (body == std::string::npos) {
    return llvm::createStringError("the PTX has no entry");
  }
  code.insert(body + opening.size(), prologue);
  work.artifact.awaits_previous_kernel = true;
  return llvm::Error::success();
}

} // namespace kiln::jit
