// What a kernel's cache key covers, and what it leaves out.
#include "program/builder.hpp"

#include <boost/test/unit_test.hpp>

#include <functional>
#include <set>

namespace {

using namespace kiln::program;

struct described_device final : loader {
  const kiln::program::target& target() const override { return kind; }
  std::string identity() const override { return driver; }
  std::unique_ptr<executable> load(artifact&, const std::string&) override { return nullptr; }

  kiln::program::target kind;
  std::string driver = "580.1";
};

job sample_job() { return {.kernel_name = "first", .units = {{"bitcode", {"1"}}}}; }

} // namespace

BOOST_AUTO_TEST_CASE(upgrading_the_driver_changes_the_key) {
  described_device device;
  const builder keys(device, "device");
  const auto before = keys.key_for(sample_job());
  device.driver = "580.2";
  BOOST_TEST((keys.key_for(sample_job()) != before));
}

BOOST_AUTO_TEST_CASE(everything_that_shapes_the_code_changes_the_key_and_its_name_does_not) {
  described_device device;
  const builder keys(device, "device");
  const std::function<void(job&)> changes[] = {[](job& work) { work.units[0].bitcode = "edited"; },
                                               [](job& work) { work.units[0].constants = {"2"}; },
                                               [](job& work) { work.units.push_back({"codelet"}); },
                                               [](job& work) { work.aliases = {{"f", "g"}}; },
                                               [](job& work) { work.known = {{0, "x"}}; },
                                               [](job& work) { work.observed = {{0, "x"}}; },
                                               [](job& work) { work.pointers = {{0, 0, 1}}; },
                                               [](job& work) { work.geometry.local_size[0] = 64; },
                                               [](job& work) { work.target.processor = "sm_90"; },
                                               [](job& work) { work.check_bounds = true; },
                                               [](job& work) { work.vectorize = false; },
                                               [](job& work) { work.kernel_name = "renamed"; }};
  std::set seen{keys.key_for(sample_job())};
  for (const auto& change : changes) {
    job work = sample_job();
    change(work);
    BOOST_TEST(seen.insert(keys.key_for(work)).second == (work.kernel_name == "first"));
  }
}
