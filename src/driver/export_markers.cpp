// Keeps the plugin's link markers out of a shared library's undefined symbols.
#include "export_markers.hpp"

#include "base/files.hpp"
#include "base/format/record.hpp"
#include "base/text.hpp"

#include <set>
#include <sys/mman.h>

namespace kiln::driver {

std::string script_for_markers(const std::vector<std::string>& arguments) {
  std::set<std::string> functions;
  for (const std::string& argument : arguments) {
    if (!argument.ends_with(".o") && !argument.ends_with(".a")) {
      continue;
    }
    const std::string bytes = read_file(argument).value_or("");
    for (const format::found_record& found : format::find_records(bytes).records) {
      for (const format::symbol& import : found.contents.imports) {
        functions.insert(import.name);
      }
    }
  }
  std::string script;
  for (const std::string& function : functions) {
    script += concat("PROVIDE_HIDDEN(\"", format::marker_prefix, function, "\" = 0);\n");
  }
  // Never closed: the linker inherits it.
  const auto* file = script.empty() ? nullptr : new descriptor(memfd_create("kiln-markers", 0));
  return file != nullptr && write_all(*file, script) ? concat("/proc/self/fd/", file->get()) : "";
}

} // namespace kiln::driver
