// kiln-opt: runs the JIT's pipeline on generic IR up to a stage, and prints the result for
// FileCheck.
//
// usage: kiln-opt KERNEL.ll [UNIT.ll]... [--option=value]...
// The first file defines @kiln.entry(ptr closure). Past the last stage it writes the code itself.
// With --fuse, each file is a kernel, and has twice the closure's size in the fused closure.
#include "jit/fusion/fusion.hpp"
#include "jit/pipeline.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Host.h>

#include <map>

namespace {

using namespace kiln;

const llvm::ExitOnError check("kiln-opt: ");

std::string read_unit(const char* path) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(path, diagnostic, context);
  if (module == nullptr) {
    check(llvm::createStringError(llvm::Twine(diagnostic.getLineNo()) + ": " +
                                  diagnostic.getMessage()));
  }
  module->setTargetTriple(llvm::sys::getProcessTriple());
  module->setDataLayout("e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128");
  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(*module, out);
  return bitcode;
}

std::uint32_t number(llvm::StringRef text) { return std::stoul(text.str()); }

/// OFFSET:HEXADECIMAL-BYTES
program::known_bytes bytes_at(llvm::StringRef text) {
  return {number(text.split(':').first), llvm::fromHex(text.split(':').second)};
}

program::target target_named(llvm::StringRef name) {
  using program::code_format;
  if (name == "spirv") {
    return {.format = code_format::spirv,
            .is_cpu = false,
            .has_fp16 = false,
            .max_parameter_bytes = 1024};
  }
  if (name == "spirv-cpu") {
    return {.format = code_format::spirv, .sub_group_size = 8};
  }
  if (name == "bitcode") {
    return {.format = code_format::bitcode, .sub_group_size = 8};
  }
  if (name == "ptx" || name == "cuda") {
    return {.format = code_format::ptx,
            .processor = "sm_90",
            .is_cpu = false,
            .is_cuda = name == "cuda",
            .sub_group_size = 32,
            .max_parameter_bytes = 4096};
  }
  return {.sub_group_size = 8};
}

void apply(program::job& job, llvm::StringRef option, llvm::StringRef value) {
  using value_setter = std::function<void()>;
  const std::map<llvm::StringRef, value_setter> setters{
      {"--target", [&] { job.target = target_named(value); }},
      {"--processor", [&] { job.target.processor = value; }},
      {"--sub-group", [&] { job.target.sub_group_size = number(value); }},
      {"--no-fp64", [&] { job.target.has_fp64 = false; }},
      {"--nd-range", [&] { job.kind = abi::launch_kind::nd_range; }},
      {"--dimensions", [&] { job.dimensions = static_cast<int>(number(value)); }},
      {"--closure-size", [&] { job.closure_size = number(value); }},
      {"--local", [&] { job.geometry.local_size = {number(value), 1, 1}; }},
      {"--small-indices", [&] { job.geometry.small_indices = true; }},
      {"--whole-groups", [&] { job.geometry.whole_groups = true; }},
      {"--linear-groups", [&] { job.geometry.linear_groups = true; }},
      {"--spread", [&] { job.geometry.spreads_items = true; }},
      {"--known", [&] { job.known.push_back(bytes_at(value)); }},
      {"--observed", [&] { job.observed.push_back(bytes_at(value)); }},
      {"--pointer", // OFFSET:ALLOCATION
       [&] {
         const auto allocation = static_cast<std::uint8_t>(number(value.split(':').second));
         job.pointers.push_back({number(value.split(':').first), allocation, 16});
       }},
      {"--check",
       [&] {
         job.check_bounds = true;
         job.checked_pointers.push_back(number(value));
       }},
      {"--libdevice", [&] { job.libdevice_path = value; }},
      {"--scalar", [&] { job.vectorize = false; }}};
  if (!setters.contains(option)) {
    check(llvm::createStringError("unknown option " + option));
  }
  setters.at(option)();
}

void make_members(program::job& whole, program::fusion& parts) {
  std::uint32_t size = 0;
  for (const program::linked_unit& unit : std::exchange(whole.units, {})) {
    const auto member = std::make_shared<program::job>(whole);
    member->units = {unit};
    parts.members.push_back({member, size, size + whole.closure_size});
    size += 2 * whole.closure_size;
  }
  whole.closure_size = size;
}

void print_state(const jit::compilation& work) {
  for (const program::parameter& each : work.artifact.parameters) {
    const bool is_captured = each.source == program::parameter_source::closure;
    llvm::outs() << "; parameter: " << (is_captured ? "closure+" : "launch+") << each.offset
                 << "\n";
  }
  for (const std::string& site : work.artifact.failure_sites) {
    llvm::outs() << "; site: " << site << "\n";
  }
  llvm::outs() << "; remarks: " << work.artifact.remarks << "\n" << *work.module;
}

} // namespace

int main(int argc, char** argv) {
  program::job job{.target = target_named("cpu"),
                   .kind = abi::launch_kind::range,
                   .closure_size = 256,
                   .closure_alignment = 8};
  llvm::StringRef last_stage;
  std::optional<program::fusion> parts;
  for (const char* word : llvm::ArrayRef(argv + 1, argv + argc)) {
    const auto [option, value] = llvm::StringRef(word).split('=');
    if (option == "--until") {
      last_stage = value;
    } else if (option == "--fuse") { // OFFSET:ORIGINAL, of a pointer that is another's
      parts = {
          .same_pointers = {{number(value.split(':').first), number(value.split(':').second)}}};
    } else if (option.starts_with("--")) {
      apply(job, option, value);
    } else {
      job.units.push_back({read_unit(word)});
    }
  }

  llvm::LLVMContext context;
  program::artifact artifact;
  jit::compilation work{job, context, nullptr, artifact};
  if (parts) {
    make_members(job, *parts);
    check(jit::fuse_members(work, *parts));
  }
  for (const jit::stage& step :
       parts ? jit::fused_stages(job.target) : jit::pipeline_for(job.target)) {
    check(step.run(work));
    if (llvm::Error error = jit::verify(work)) {
      check(llvm::createStringError(step.name + (": " + llvm::toString(std::move(error)))));
    }
    if (step.name == last_stage) {
      print_state(work);
      return 0;
    }
  }
  if (!last_stage.empty()) {
    check(llvm::createStringError("no stage is called " + last_stage));
  }
  llvm::outs() << artifact.code;
}
