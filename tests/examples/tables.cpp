// Tests the files of rows that hold tables.
#include "messages.hpp"

#include <custom_force/table_file.hpp>

using namespace custom_force;

namespace {

table read(const std::string& text, table_kind kind = table_kind::spline) {
  return make_table("t", kind, parse_rows(text, "f"));
}

} // namespace

BOOST_AUTO_TEST_SUITE(tables)

BOOST_AUTO_TEST_CASE(a_table_reads_the_same_however_it_was_saved) {
  for (const char* text :
       {"-1 4\n0 5.5\n1 6\n", "\xef\xbb\xbfx,f\r\n-1,4\r\n0, 5.5\r\n1,6,\r\n,\r\n",
        "Table 1 of 2\n\n\"x\";\"f\"\n\"-1\";\"4\"\n0;5.5\n1;6",
        "# x f\n1\t6 # last\n0.001\t5.5D0\n# 7 7\n-1\t4\n"}) {
    const table result = read(text);
    BOOST_TEST((result.values == std::vector{4.0, 5.5, 6.0}), text);
    BOOST_TEST((result.axes.size() == 1 && result.axes[0].min == -1 && result.axes[0].max == 1));
  }
  BOOST_TEST((read("0 0 1\n0 1 2\n1 0 3\n1 1 4\n").values == std::vector{1.0, 3.0, 2.0, 4.0}));
}

BOOST_AUTO_TEST_CASE(a_bad_table_is_refused_with_its_line_and_cause) {
  const std::pair<const char*, const char*> cases[] = {
      {"x f\n", "f: there is no row of numbers"},
      {"1\n2\n", "line 1: a table's row holds one to three arguments and then the value"},
      {"0 1\n1 2 3\n", "line 2: expected 2 numbers"},
      {"0,5 1,5\n1,5 2,5\n", "write decimals with a point"},
      {"0,5;1\n1;2\n", "line 1: '0,5' is not a finite number"},
      {"\u22121 1\n0 2\n1 3\n", "line 1: '\u22121' is not a finite number"},
      {"x,f\nnan,1\n1,2\n2,3\n", "line 2: 'nan,1' is neither a row of numbers nor a header"},
      {"0,1\n1,2\n#DIV/0!,3\n", "line 3: '#DIV/0!' is not a finite number"},
      {"0 1\n1 2\n3 3\n", "line 2: a table's points must be evenly spaced"},
      {"0 1\n1 2\n1 3\n", "line 3: the table already has a value at this point"},
      {"0 1 -1\n1 2 -1\n", "span a grid of 4 points, but there are only 2 rows"}};
  for (const auto& [text, message] : cases) {
    check_contains(message_of([&] { read(text); }), message);
  }
  check_contains(message_of([] { read("1 5\n2 6\n", table_kind::discrete); }),
                 "indices are 0, 1, 2");
}

BOOST_AUTO_TEST_SUITE_END()
