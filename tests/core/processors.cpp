// A container's quota of processor time, as each version of control groups states it.
#include "base/lifecycle/processors.hpp"
#include "support/scratch_folder.hpp"

#include <boost/test/unit_test.hpp>

namespace {

struct pretend_root {
  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root / path).parent_path());
    root.write(path, text);
  }
  unsigned quota() const { return kiln::processor_quota(root.path()).value_or(0); }

  kiln_test::scratch_folder root;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(processor_quotas, pretend_root)

BOOST_AUTO_TEST_CASE(version_2_takes_the_tightest_group_above_the_process) {
  BOOST_TEST(quota() == 0U);
  write("proc/self/cgroup", "0::/jobs/one\n");
  write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/jobs/other/cpu.max", "100000 100000\n");
  BOOST_TEST(quota() == 0U);
  write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  BOOST_TEST(quota() == 8U);
  write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  BOOST_TEST(quota() == 3U);
}

BOOST_AUTO_TEST_CASE(version_1_is_found_at_the_top_of_a_containers_mount) {
  write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  BOOST_TEST(quota() == 0U);
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  BOOST_TEST(quota() == 1U);
}

BOOST_AUTO_TEST_CASE(version_1_may_mount_its_controllers_under_another_name) {
  write("proc/self/cgroup", "4:cpuacct,cpu:/\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
  BOOST_TEST(quota() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()
