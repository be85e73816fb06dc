// Runs a job through the pipeline, and lets nothing that goes wrong in LLVM end the process.
#include "base/large_stack.hpp"
#include "base/settings.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "jit/errors.hpp"
#include "jit/fusion/fusion.hpp"
#include "jit/pipeline.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

#include <mutex>
#include <stdexcept>

namespace kiln::jit {
namespace {

thread_local bool is_compiling = false;

/// A stage that may carry more than the job.
struct bound_stage {
  const char* name;
  std::function<llvm::Error(compilation&)> run;
};

void append(std::vector<bound_stage>& pipeline, llvm::ArrayRef<stage> stages) {
  for (const auto& [name, run] : stages) {
    pipeline.push_back({name, run});
  }
}

/// LLVM has one handler for the process, and exits if it returns. So it throws on Kiln's threads,
/// and on anyone else's does what LLVM would have done.
void on_fatal_error(void*, const char* reason, bool) {
  if (is_compiling) {
    throw std::runtime_error(reason);
  }
  llvm::errs() << "LLVM ERROR: " << reason << "\n";
}

void collect_error(const llvm::DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() == llvm::DS_Error) {
    llvm::raw_string_ostream out(*static_cast<std::string*>(errors));
    llvm::DiagnosticPrinterRawOStream printer(out);
    diagnostic->print(printer);
  }
}

void write_file(const std::string& path, llvm::function_ref<void(llvm::raw_ostream&)> write) {
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (!error) {
    write(file);
    file.close();
  }
  file.clear_error(); // A dump that cannot be written is no reason to fail.
}

void dump(const compilation& work, std::size_t index, const char* stage_name) {
  const std::string stem =
      concat(work.job.dump_prefix, index < 10 ? "0" : "", index, "-", stage_name);
  if (work.artifact.code.empty()) {
    write_file(stem + ".ll", [&](llvm::raw_ostream& out) { work.module->print(out, nullptr); });
  } else {
    write_file(stem + hooks_for(work.job.target).file_extension,
               [&](llvm::raw_ostream& out) { out << work.artifact.code; });
  }
}

void run_pipeline(llvm::ArrayRef<bound_stage> pipeline, compilation& work,
                  program::job_result& result, const char*& current) {
  std::string diagnostics;
  work.context.setDiagnosticHandlerCallBack(collect_error, &diagnostics);
  const bool is_dumping = !work.job.dump_prefix.empty();
  work.context.setDiscardValueNames(!is_dumping);
  for (const bound_stage& step : pipeline) {
    current = step.name;
    const stopwatch watch;
    llvm::Error error = step.run(work);
    result.times.push_back({step.name, watch.seconds()});
    if (!error && !diagnostics.empty()) {
      error = llvm::createStringError(diagnostics);
    }
    if (!error && is_dumping) {
      dump(work, result.times.size(), step.name);
    }
    // Whoever asks for dumps is looking for a fault.
    if (!error && (is_dumping || settings::get().verify == "1")) {
      error = verify(work);
    }
    if (error) {
      llvm::handleAllErrors(
          std::move(error),
          [&](const kernel_error& fault) {
            result.status = fault.status;
            result.message = fault.text;
          },
          [&](const llvm::ErrorInfoBase& fault) {
            result.message = concat("in stage '", step.name, "': ", fault.message());
          });
      return;
    }
  }
  result.status = program::job_status::compiled;
}

void compile(llvm::ArrayRef<bound_stage> pipeline, const program::job& job,
             program::job_result& result) {
  static std::once_flag installed;
  std::call_once(installed, [] { llvm::install_fatal_error_handler(on_fatal_error); });

  auto context = std::make_unique<llvm::LLVMContext>();
  auto work = std::make_unique<compilation>(compilation{job, *context, nullptr, result.artifact});
  const char* current = "";
  is_compiling = true;
  try {
    run_pipeline(pipeline, *work, result, current);
  } catch (const std::exception& error) {
    result.message = concat("in stage '", current, "': ", error.what());
    // LLVM does not clean up after an exception, so what it was working on cannot be destroyed.
    std::ignore = work.release();
    std::ignore = context.release();
  }
  is_compiling = false;
}

} // namespace
} // namespace kiln::jit

using namespace kiln;

void kiln_jit_compile(const program::job& job, program::job_result& result) {
  std::vector<jit::bound_stage> pipeline;
  jit::append(pipeline, jit::pipeline_for(job.target));
  run_on_large_stack([&] { jit::compile(pipeline, job, result); });
}

void kiln_jit_trace(const program::job& job, program::footprint& found,
                    program::job_result& result) {
  std::vector<jit::bound_stage> pipeline;
  jit::append(pipeline, jit::member_stages());
  pipeline.push_back({"footprint", [&](auto& work) { return jit::trace_footprint(work, found); }});
  run_on_large_stack([&] { jit::compile(pipeline, job, result); });
}

void kiln_jit_fuse(const program::job& job, const program::fusion& parts,
                   program::job_result& result) {
  std::vector<jit::bound_stage> pipeline{
      {"fuse", [&](auto& work) { return jit::fuse_members(work, parts); }}};
  jit::append(pipeline, jit::fused_stages(job.target));
  run_on_large_stack([&] { jit::compile(pipeline, job, result); });
}
