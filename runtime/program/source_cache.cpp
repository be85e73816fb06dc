// Turns C++ text into a codelet, from the disk cache or through the front end.
#include "program/source_cache.hpp"

#include "base/cache/dependencies.hpp"
#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/trace.hpp"
#include "program/cached_build.hpp"
#include "program/front_end.hpp"
#include "program/modules.hpp"
#include "program/statistics.hpp"

namespace kiln::program {
namespace {

constexpr std::size_t max_source_bytes = std::size_t{1} << 20;
constexpr std::size_t max_header_bytes = std::size_t{16} << 20;
constexpr std::size_t max_constant_bytes = std::size_t{64} << 20;

void check_size(const source_job& job, std::size_t size, std::size_t most, const char* what) {
  if (size > most) {
    fail(errc::build, "the codelet '", job.name, "' is too large: it has ", size, " ", what,
         ", and the limit is ", most);
  }
}

class codelet_recipe final : public recipe {
public:
  explicit codelet_recipe(const source_job& job) : job_(job) {}

  std::string load(std::string_view entry) override {
    std::vector<cache::dependency> dependencies;
    if (!format::deserialize(entry, dependencies, record)) {
      return unknown_layout;
    }
    const cache::dependency* changed = cache::first_changed(dependencies);
    return changed != nullptr ? from_portable(changed->path) + " has changed" : "";
  }

  product build() override {
    const cache::dependency_recorder recorder;
    source_result compiled = run_front_end(job_);
    if (compiled.record.empty()) {
      fail(errc::build, "the ", describe(), " does not compile:\n", compiled.diagnostics);
    }
    ++statistics.codelets_compiled;
    record = std::move(compiled.record);
    const auto dependencies = recorder.finish(compiled.paths);
    return dependencies ? product{format::serialize(*dependencies, record)} : product{};
  }

  const std::string& name() const override { return job_.name; }
  std::string describe() const override {
    return concat(job_.kernel.empty() ? "" : concat("kernel '", job_.kernel, "' of the "),
                  "codelet '", job_.name, "'");
  }

  std::string record;

private:
  const source_job& job_;
};

} // namespace

std::shared_ptr<const codelet> compile_source(source_job job) {
  check_size(job, job.text.size() + job.definitions.size(), max_source_bytes, "bytes");
  std::size_t size = 0;
  for (const source_header& header : job.headers) {
    size += header.text.size();
  }
  check_size(job, size, max_header_bytes, "bytes of headers");
  size = 0;
  for (const source_constant& constant : job.constants) {
    size += constant.bytes.size();
  }
  check_size(job, size, max_constant_bytes, "bytes of constants");
  const trace_span span("codelet", job.name);
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  // A template's instance searches where its codelet did.
  if (job.kernel.empty()) {
    job.cpath = variable("CPATH");
    job.cplus_include_path = variable("CPLUS_INCLUDE_PATH");
  }
  const format::digest key = format::hash_values("codelet", build_identity(), job);
  codelet_recipe text(job);
  load_or_build(key, text);
  return std::make_shared<codelet>(std::move(text.record));
}

} // namespace kiln::program
