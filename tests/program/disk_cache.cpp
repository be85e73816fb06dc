// The disk cache turns every fault into a miss, and keeps to its limit.
#include "base/cache/disk_cache.hpp"
#include "support/scratch_folder.hpp"

#include <boost/test/unit_test.hpp>

#include <csignal>
#include <random>
#include <sys/resource.h>
#include <sys/wait.h>

namespace {

namespace fs = std::filesystem;
using kiln::cache::disk_cache;
using kiln::format::digest;

struct cache_fixture {
  static constexpr std::uint64_t limit = 1 << 20;

  std::string file_of(const digest& key) const {
    return "cache/" + kiln::format::to_hex(key) + ".kiln";
  }
  bool holds(const digest& key) const { return cache.load(key).value != nullptr; }
  std::string value_or(const digest& key, std::string_view otherwise) const {
    const auto value = cache.load(key).value;
    return std::string(value ? *value : otherwise);
  }

  kiln_test::scratch_folder scratch;
  disk_cache cache{scratch / "cache", limit};
};

/// Returns the child's id. Its exit status says whether `work` returned true.
pid_t in_child(const auto& work) {
  const pid_t child = fork();
  if (child == 0) {
    _exit(work() ? 0 : 1);
  }
  return child;
}

bool succeeded(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(the_disk_cache, cache_fixture)

BOOST_AUTO_TEST_CASE(returns_what_was_stored_in_a_private_folder) {
  BOOST_TEST(cache.load({1}).why_missed == "not in the cache");
  cache.store({1}, "one");
  BOOST_TEST(value_or({1}, "") == "one");
  BOOST_TEST((fs::status(cache.folder()).permissions() == fs::perms::owner_all));
}

BOOST_AUTO_TEST_CASE(misses_on_a_damaged_entry_and_replaces_it) {
  cache.store({1}, std::string(200, 'x'));
  const std::string good = *kiln::read_file(scratch / file_of({1}));
  std::mt19937 random(2);
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string flipped = good;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 + random() % 255));
    for (const std::string& damaged : {flipped, good.substr(0, at)}) {
      scratch.write(file_of({1}), damaged);
      BOOST_REQUIRE(!holds({1}));
    }
  }
  cache.store({1}, "again");
  BOOST_TEST(holds({1}));
}

BOOST_AUTO_TEST_CASE(misses_on_an_entry_under_another_name) {
  cache.store({1}, "one");
  fs::rename(scratch / file_of({1}), scratch / file_of({2}));
  BOOST_TEST(!holds({2}));
}

BOOST_AUTO_TEST_CASE(does_not_trust_what_others_can_write) {
  cache.store({1}, "one");
  for (const std::string& path : {cache.folder(), scratch / file_of({1})}) {
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
    BOOST_TEST(cache.load({1}).why_missed.find("another user can write") != std::string::npos);
    fs::permissions(path, fs::perms::others_write, fs::perm_options::remove);
    BOOST_TEST(holds({1}));
  }
}

BOOST_AUTO_TEST_CASE(comes_back_after_its_folder_is_deleted) {
  cache.store({1}, "one");
  fs::remove_all(cache.folder());
  BOOST_TEST(!holds({1}));
  cache.store({2}, "two");
  BOOST_TEST(holds({2}));
}

BOOST_AUTO_TEST_CASE(still_reads_when_it_cannot_write) {
  fs::permissions(scratch.path(), fs::perms::all);
  BOOST_TEST(succeeded(in_child([&] {
    constexpr uid_t nobody = 65534; // Permissions do not bind root.
    if (geteuid() == 0 && seteuid(nobody) != 0) {
      return false;
    }
    cache.store({1}, "one");
    fs::permissions(cache.folder(), fs::perms::owner_write, fs::perm_options::remove);
    cache.store({2}, "two");
    const bool is_right = holds({1}) && !holds({2});
    fs::permissions(cache.folder(), fs::perms::owner_all);
    return is_right;
  })));
}

BOOST_AUTO_TEST_CASE(leaves_nothing_behind_on_a_full_disk) {
  BOOST_TEST(succeeded(in_child([&] {
    const rlimit room{100, 100};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &room);
    cache.store({1}, std::string(1000, 'x'));
    return !holds({1});
  })));
  BOOST_TEST(cache.measure().entries == 0U);
}

BOOST_AUTO_TEST_CASE(evicts_the_least_recently_used) {
  for (std::uint64_t key = 0; key < 300; ++key) {
    cache.store({key}, std::string(10'000, 'x'));
    BOOST_REQUIRE(holds({0}));
    BOOST_REQUIRE(cache.measure().bytes <= limit);
  }
  BOOST_TEST(!holds({1}));
  BOOST_TEST(holds({250}));
}

BOOST_AUTO_TEST_CASE(clears_only_its_own_files) {
  cache.store({1}, "one");
  scratch.write("cache/thesis.tex", "mine");
  cache.clear();
  BOOST_TEST(!holds({1}));
  BOOST_TEST(fs::exists(scratch / "cache/thesis.tex"));
}

BOOST_AUTO_TEST_CASE(survives_writers_that_are_killed) {
  const std::string value(100'000, 'x');
  for (int round = 0; round < 20; ++round) {
    const pid_t writer = in_child([&] {
      const kiln::descriptor claim = cache.claim({1});
      while (true) {
        cache.store({1}, value);
      }
      return true;
    });
    usleep(200 * round);
    kill(writer, SIGKILL);
    BOOST_REQUIRE(!succeeded(writer));
    BOOST_REQUIRE(value_or({1}, value) == value);
  }
  const kiln::descriptor claim = cache.claim({1});
  cache.store({1}, "whole");
  BOOST_TEST(value_or({1}, "") == "whole");
}

BOOST_AUTO_TEST_SUITE_END()
