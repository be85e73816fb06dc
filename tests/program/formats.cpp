// Records and .kcl files: what is written reads back, and nothing else is taken for it.
#include "base/format/serial.hpp"
#include "program/codelet.hpp"

#include <sycl/exception.hpp>

#include <boost/test/unit_test.hpp>

#include <random>

namespace {

using namespace kiln;

format::record sample_record() {
  return {.name = "sample",
          .closure_size = 16,
          .captures = {{format::capture_role::pointer, 8, 8}},
          .attributes = {.required_work_group_size = {4, 2}},
          .features = {.fp64 = true},
          .exports = {{"_Z1fd", "double (double)"}},
          .imports = {{"exp", ""}},
          .bitcode = "not bitcode"};
}

std::string sample_kcl() {
  return program::codelet(format::write_record(sample_record())).to_kcl();
}

std::string refusal_of(std::string_view kcl) {
  try {
    program::codelet::from_kcl(kcl, "sample.kcl");
    return {};
  } catch (const sycl::exception& error) {
    return error.what();
  }
}

} // namespace

BOOST_AUTO_TEST_CASE(a_record_reads_back_as_it_was_written) {
  const std::string bytes = format::write_record(sample_record()) + "next";
  std::string_view rest = bytes;
  format::record read;
  BOOST_TEST(format::read_record(rest, read) == "");
  BOOST_TEST(rest == "next");
  BOOST_TEST(read.exports.at(0).signature == "double (double)");
  BOOST_TEST(format::write_record(read) + "next" == bytes);
}

BOOST_AUTO_TEST_CASE(a_refused_file_gets_its_cause_named) {
  std::string kcl = sample_kcl();
  BOOST_TEST(refusal_of(kcl) == "");
  BOOST_TEST(refusal_of("\177ELF").ends_with("'sample.kcl': it is not a Kiln codelet"));
  BOOST_TEST(refusal_of(kcl.substr(0, 40)).find("truncated to 40 of") != std::string::npos);
  BOOST_TEST(refusal_of(kcl + "x").find("damaged") != std::string::npos);
  kcl[8] = 2;
  BOOST_TEST(refusal_of(kcl).find("too new: it has format version 2") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(every_truncation_and_every_flipped_bit_is_refused) {
  const std::string kcl = sample_kcl();
  for (std::size_t at = 0; at < kcl.size(); ++at) {
    BOOST_REQUIRE(!refusal_of(kcl.substr(0, at)).empty());
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = kcl;
      damaged[at] = static_cast<char>(damaged[at] ^ (1 << bit));
      BOOST_REQUIRE(!refusal_of(damaged).empty());
    }
  }
}

// The checksum is made right again, so that the noise reaches the code that reads fields.
BOOST_AUTO_TEST_CASE(a_fuzzed_record_is_refused_or_consistent) {
  const std::string payload =
      format::write_record(sample_record()).substr(format::envelope_header_size);
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string noisy = payload;
    for (int changes = 1 + trial % 4; changes > 0; --changes) {
      noisy[random() % noisy.size()] = static_cast<char>(random() % 3 == 0 ? 0xff : random());
    }
    const std::string sealed = format::seal(format::record_kind, noisy);
    std::string_view rest = sealed;
    format::record read;
    if (!format::read_record(rest, read).empty()) {
      ++refused;
      continue;
    }
    BOOST_REQUIRE(format::write_record(read).size() == sealed.size());
    for (const format::capture& part : read.captures) {
      BOOST_REQUIRE(std::uint64_t{part.offset} + part.size <= read.closure_size);
    }
  }
  BOOST_TEST(refused > 0);
}
