// Records and .kcl files: what is written reads back, and nothing else is taken for it.
#include "base/files.hpp"
#include "base/format/serial.hpp"
#include "program/codelet.hpp"

#include <sycl/exception.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <random>

namespace {

using namespace kiln;

format::record sample_record() {
  return {.name = "sample",
          .closure_size = 16,
          .captures = {{format::capture_role::pointer, 8, 8}},
          .attributes = {.required_work_group_size = {4, 2}},
          .features = {.fp64 = true},
          .exports = {{"_Z1fd", "double (double)", "its layouts"}},
          .imports = {{"exp", ""}},
          .bitcode = "not bitcode",
          .log = "a warning"};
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

/// Reads the sample after `change` has had its sections, as another release might write them.
template <typename Change>
std::string read_changed(format::record& read, const Change& change) {
  const std::string payload =
      format::write_record(sample_record()).substr(format::envelope_header_size);
  std::vector<format::section> sections;
  BOOST_REQUIRE(format::deserialize(payload, sections));
  change(sections);
  const std::string sealed = format::seal(format::record_kind, format::serialize(sections));
  std::string_view rest = sealed;
  std::string why = format::read_record(rest, read);
  BOOST_TEST((!why.empty() || read.bitcode == "not bitcode"));
  read.bitcode = {};
  return why;
}

} // namespace

BOOST_AUTO_TEST_CASE(a_record_reads_back_as_it_was_written) {
  const std::string bytes = format::write_record(sample_record()) + "next";
  std::string_view rest = bytes;
  format::record read;
  BOOST_TEST(format::read_record(rest, read) == "");
  BOOST_TEST(rest == "next");
  BOOST_TEST(read.exports.at(0).signature == "double (double)");
  BOOST_TEST(read.exports.at(0).layouts == "its layouts");
  BOOST_TEST(read.log == "a warning");
  BOOST_TEST(read.producer.starts_with("Kiln "));
  BOOST_TEST(format::write_record(read) + "next" == bytes);
}

BOOST_AUTO_TEST_CASE(optional_sections_may_be_unknown_or_absent_and_any_may_move) {
  format::record read;
  BOOST_TEST(read_changed(read, [](auto& sections) {
               sections.push_back({"notes", false, "anything"});
               std::ranges::reverse(sections);
             }) == "");
  BOOST_TEST(read.exports.at(0).layouts == "its layouts");
  BOOST_TEST(read_changed(read, [](auto& sections) {
               std::erase_if(sections, [](const auto& part) { return !part.is_required; });
             }) == "");
  BOOST_TEST(read.exports.at(0).name == "_Z1fd");
  BOOST_TEST(read.exports.at(0).layouts == "");
}

BOOST_AUTO_TEST_CASE(a_record_that_needs_a_newer_reader_says_so) {
  format::record read;
  const std::string producer = format::serialize("Kiln 9");
  BOOST_TEST(read_changed(read, [&](auto& sections) {
               std::ranges::find(sections, "producer", &format::section::tag)->bytes = producer;
               sections.push_back({"tensors", true, ""});
             }).starts_with("it is too new: Kiln 9 wrote the section 'tensors'"));

  format::envelope_kind newer = format::record_kind;
  ++newer.version;
  const std::string sealed = format::seal(newer, "");
  std::string_view rest = sealed;
  BOOST_TEST(format::read_record(rest, read).starts_with("it is too new: it has format version"));
}

BOOST_AUTO_TEST_CASE(a_section_that_is_lost_or_repeated_is_damage) {
  format::record read;
  BOOST_TEST(read_changed(read, [](auto& sections) { sections.pop_back(); }) ==
             "it is damaged: it lacks the section 'bitcode'");
  BOOST_TEST(read_changed(read, [](auto& sections) {
               sections.push_back(sections.back());
             }).starts_with("it is damaged"));
}

// Kiln 0.1.0 wrote the file from version1.cpp, beside it.
BOOST_AUTO_TEST_CASE(a_record_of_version_1_opens_whole) {
  const std::string file = read_file(KILN_STORED_FILES "/version1.records").value();
  const format::search_result found = format::find_records(file);
  BOOST_REQUIRE(found.records.size() == 2U);
  const format::record& kernel = found.records[0].contents;
  BOOST_TEST(kernel.name == "sample");
  BOOST_TEST((kernel.is_kernel && kernel.kind == kiln_abi::launch_kind::nd_range));
  BOOST_TEST(kernel.dimensions == 2);
  BOOST_TEST(kernel.closure_size == 16U);
  BOOST_TEST(kernel.closure_alignment == 8U);
  BOOST_REQUIRE(kernel.captures.size() == 1U);
  BOOST_TEST((kernel.captures[0].role == format::capture_role::pointer));
  BOOST_TEST(kernel.captures[0].offset == 8U);
  BOOST_TEST(kernel.captures[0].size == 8U);
  using numbers = std::vector<std::uint64_t>;
  BOOST_TEST(kernel.attributes.required_work_group_size == (numbers{4, 2}));
  BOOST_TEST(kernel.attributes.work_group_size_hint == (numbers{2, 1}));
  BOOST_TEST(kernel.attributes.required_sub_group_size == 8U);
  BOOST_TEST(kernel.attributes.required_aspects.size() == 1U);
  BOOST_TEST((!kernel.features.fp16 && kernel.features.fp64 && !kernel.features.atomic64));
  BOOST_TEST(kernel.constant_sizes == std::vector{4U});
  BOOST_TEST(kernel.imports.at(0).name == "_Z5twiced");
  BOOST_TEST(kernel.bitcode.starts_with("BC"));
  BOOST_TEST(kernel.producer.starts_with("Kiln 0.1.0"));
  BOOST_TEST(found.records[1].contents.exports.at(0).signature == "double (double)");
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
    BOOST_REQUIRE(read.bitcode.size() < sealed.size());
    for (const format::capture& part : read.captures) {
      BOOST_REQUIRE(std::uint64_t{part.offset} + part.size <= read.closure_size);
    }
  }
  BOOST_TEST(refused > 0);
}
