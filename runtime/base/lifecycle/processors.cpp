// The processors that the process may use.
#include "base/lifecycle/processors.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

namespace kiln {
namespace {

/// Empty on a machine with more processors than a cpu_set_t holds.
cpu_set_t processors_of(pid_t thread) {
  cpu_set_t allowed{};
  sched_getaffinity(thread, sizeof allowed, &allowed);
  return allowed;
}

constinit cpu_set_t at_load{};
[[gnu::constructor]] void note_processors_at_load() { at_load = processors_of(0); }

/// GCC's OpenMP pins the main thread as it is loaded, which may be before Kiln is.
void add_openmp_places(cpu_set_t& all) {
  void* library = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) {
    return;
  }
  auto* place_count = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_places"));
  auto* size_of = reinterpret_cast<int (*)(int)>(dlsym(library, "omp_get_place_num_procs"));
  auto* read = reinterpret_cast<void (*)(int, int*)>(dlsym(library, "omp_get_place_proc_ids"));
  for (int place = 0; place_count != nullptr && place < place_count(); ++place) {
    std::vector<int> processors(size_of(place));
    read(place, processors.data());
    for (const int processor : processors) {
      CPU_SET(processor, &all);
    }
  }
  dlclose(library);
}

const cpu_set_t& process_processors() {
  static const cpu_set_t found = [] {
    cpu_set_t all = at_load;
    if (CPU_COUNT(&all) >= static_cast<int>(std::thread::hardware_concurrency())) {
      return all;
    }
    std::error_code no_proc;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", no_proc)) {
      const cpu_set_t own = processors_of(std::stoi(task.path().filename()));
      CPU_OR(&all, &all, &own);
    }
    add_openmp_places(all);
    return all;
  }();
  return found;
}

/// Zero if the group has none. Version 2 keeps both numbers in one file, and writes "max" for none.
unsigned quota_in(const std::string& group, bool is_version_2) {
  long time = 0;
  long period = 0;
  if (is_version_2) {
    std::ifstream(group + "/cpu.max") >> time >> period;
  } else if (std::ifstream(group + "/cpu.cfs_quota_us") >> time && time > 0) {
    std::ifstream(group + "/cpu.cfs_period_us") >> period;
  }
  return time > 0 && period > 0 ? (time + period - 1) / period : 0;
}

} // namespace

std::optional<unsigned> processor_quota(const std::string& root) {
  std::optional<unsigned> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && std::ranges::count(split(controllers, ','), "cpu") == 0) {
      continue;
    }
    // A container may see its own group at the top of the mount, whatever its path is.
    // In version 1 the folder may list its controllers in another order, and then has this link.
    std::string mount = concat(root, "/sys/fs/cgroup/", controllers);
    mount = path_exists(mount) ? mount : concat(root, "/sys/fs/cgroup/cpu");
    for (std::size_t end = path.size(); end != std::string::npos;
         end = end == 0 ? std::string::npos : path.rfind('/', end - 1)) {
      if (const unsigned quota = quota_in(mount + path.substr(0, end), controllers.empty())) {
        tightest = std::min(quota, tightest.value_or(quota));
      }
    }
  }
  return tightest;
}

unsigned processor_count() {
  static const unsigned count = [] {
    const unsigned listed = CPU_COUNT(&process_processors());
    const unsigned all = listed != 0 ? listed : std::max(std::thread::hardware_concurrency(), 1U);
    return std::min(all, processor_quota().value_or(all));
  }();
  return count;
}

void unpin_this_thread() { sched_setaffinity(0, sizeof(cpu_set_t), &process_processors()); }

unpinned_thread::unpinned_thread() : before_(processors_of(0)) { unpin_this_thread(); }
unpinned_thread::~unpinned_thread() { sched_setaffinity(0, sizeof before_, &before_); }

} // namespace kiln
