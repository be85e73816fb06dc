// What back ends ask of a compiled kernel.
#include "program/executable.hpp"

#include "base/text.hpp"

namespace kiln::program {

std::uint64_t executable::local_memory_bytes(const launch_block& launch) const {
  const std::uint64_t items = launch.local_size[0] * launch.local_size[1] * launch.local_size[2];
  const std::uint64_t sub_groups = (items + artifact.sub_group_size - 1) / artifact.sub_group_size;
  return artifact.local_object_bytes + launch.local_bytes +
         (sub_groups + 1) * artifact.scratch_bytes;
}

std::string executable::describe(const failure_record& failure) const {
  const std::size_t site = failure.site - 1;
  std::string what = site < artifact.failure_sites.size() ? artifact.failure_sites[site]
                                                          : "overwrote Kiln's record of failures";
  for (std::size_t index = 0; index < failure.values.size(); ++index) {
    const std::string opening = value_placeholder(index).substr(0, 2);
    if (const std::size_t at = what.find(opening); at != std::string::npos) {
      char* end = nullptr;
      const std::int64_t unit = std::max(std::strtol(&what[at + opening.size()], &end, 10), 1L);
      what.replace(at, end + 1 - &what[at],
                   std::to_string(static_cast<std::int64_t>(failure.values[index]) / unit));
    }
  }
  std::string work_item;
  for (int axis = dimensions - 1; axis >= 0; --axis) {
    work_item += concat(failure.global_id[axis], axis > 0 ? ", " : "");
  }
  return concat("kernel '", name, "' failed in work-item (", work_item, "): ", what);
}

} // namespace kiln::program
