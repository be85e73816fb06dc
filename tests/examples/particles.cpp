// Tests custom_force's file readers and cell lists.
#include "messages.hpp"
#include "reference.hpp"

#include <custom_force/particles/cell_list.hpp>

using namespace custom_force;

namespace {

const std::vector<vector3> two_particles{{1.5, -2, 0.25}, {0, 30, -0.001}};

void check_reads(const std::string& text, vector3 box) {
  BOOST_TEST_CONTEXT(text) {
    const configuration system = parse_configuration(text, "f");
    BOOST_TEST((system.positions == two_particles));
    BOOST_TEST((system.box == rectangular_box(box)));
  }
}

std::string replaced(const std::string& text, char from, const std::string& to) {
  std::string result;
  for (const char c : text) {
    result += c == from ? to : std::string(1, c);
  }
  return result;
}

void check_pair_count(const configuration& system, double cutoff) {
  const double expected =
      reference::of_pairs(system.positions, system.box, cutoff, [](auto...) { return 1.0; }).energy;
  BOOST_TEST(count_pairs(build_cell_list(system, cutoff)) == static_cast<std::uint64_t>(expected),
             system.positions.size()
                 << " particles, box " << system.box[0][0] << ", cutoff " << cutoff);
}

} // namespace

BOOST_AUTO_TEST_SUITE(particles)

BOOST_AUTO_TEST_CASE(every_format_reads_the_same_however_it_was_saved) {
  const std::string rows = "Ar 1.5 -2 0.25\nAr 0 3e1 -1e-3\n";
  const std::pair<std::string, vector3> files[] = {
      {"8 9 1.0E+01\n2\n1 +1.5 -2. .25\n2 0 3.0D+01 -1e-3\n", {8, 9, 10}},
      {"2\nan argon dimer, lattice=none\n" + rows, {}},
      {"2\n\n" + rows, {}},
      {"2\n7 7 7\n18 1.5 -2 0.25 9 9 9\n18 0 30 -0.001 9 9 9\n", {}},
      {"2\nLattice=\"8 0 0 0 9 0 6e-16 0 10\" Properties=species:S:1:pos:R:3\n" + rows, {8, 9, 10}},
      {"2\nnote=\"a Lattice=1\" lattice = [[8,0,0],[0,9,0],[1,1,0]] pbc=\"T T F\"\n" + rows,
       {8, 9, 0}},
      {"2\nProperties=id:I:1:vel:R:3:pos:R:3\n1 7 7 7 1.5 -2 0.25\n2 7 7 7 0 30 -0.001\n", {}}};
  for (const auto& [text, box] : files) {
    std::string utf16 = "\xff\xfe";
    for (const char c : text) {
      utf16 += {c, '\0'};
    }
    for (const std::string& saved :
         {text, replaced(text, '\n', "\r\n"), replaced(text, '\n', "\r"), replaced(text, ' ', "\t"),
          "\n" + replaced(text, '\n', " \n\t\n"), "\xef\xbb\xbf" + text, utf16,
          text.substr(0, text.size() - 1)}) {
      check_reads(saved, box);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_bad_file_is_refused_with_its_line_and_cause) {
  const std::pair<const char*, const char*> cases[] = {
      {" \n", "f: the file is empty"},
      {"ATOM 1 2\n", "line 1: expected a particle count (XYZ) or three box lengths (NIST)"},
      {"8 -8 8\n1\n1 0 0 0\n", "line 1: a box length must be positive, not -8"},
      {"8 8 8\n", "truncated: it ends before the particle count"},
      {"8 8 8\n1.5\n", "line 2: the particle count must be a positive whole number, not '1.5'"},
      {"8 8 8\n99999999999\n1 0 0 0\n", "truncated: it holds 1 of the 99999999999 particles"},
      {"8 8 8\n1\n\n1 0 0\n", "line 4: expected 4 fields (an index, x, y and z), found 3"},
      {"8 8 8\n1\n1 1 0 0 0\n", "line 3: expected 4 fields"},
      {"8 8 8\n1\n1 0 nan 0\n", "line 3: 'nan' is not a finite number"},
      {"8 8 8\n1\n1 0 1,5 0\n", "'1,5' is not a finite number; write decimals with a point"},
      {"2\nAr 0 0 0\nAr 1 1 1\n", "truncated: it holds 1 of the 2 particles"},
      {"1\nfirst\nAr 0 0 0\n1\nsecond\nAr 1 1 1\n", "line 4: found '1' after the 1 particles"},
      {"1\nLattice=\"8 0 0 0 8 0 0 0 8\" pbc=\"T T\"\nAr 0 0 0\n", "pbc must be three of T and F"},
      {"1\nProperties=species:S:1\nAr 0 0 0\n", "one of them pos:R:3"}};
  for (const auto& [text, message] : cases) {
    check_contains(message_of([&] { parse_configuration(text, "f"); }), message);
  }
}

BOOST_AUTO_TEST_CASE(every_spelling_of_the_comment_line_gives_its_box) {
  const std::string box = R"(Lattice="8 0 0 0 9 0 0 0 10")";
  const std::string other = R"(Lattice=\"1 0 0 0 1 0 0 0 1\")";
  const auto check = [](const std::string& comment, vector3 expected) {
    check_reads("2\n" + comment + "\nAr 1.5 -2 0.25\nAr 0 3e1 -1e-3\n", expected);
  };
  for (const char* lattice :
       {R"("Lattice"="8 0 0 0 9 0 0 0 10")", R"("L\attice" = " 8 0 0  0 9 0  0 0 1.0d1 ")",
        "Lattice=[ [8,0,0], [0,9,0], [0,0,10] ]", "Lattice=[[8 0 0] [0 9. 0] [0 0 10]]",
        "Lattice=[8, 0, 0, 0, 9, 0, 0, 0, 10]", "Lattice={8 0 0 0 9 0 0 0 10}",
        "Lattice='8 0 0 0 9 0 0 0 10'", "Lattice=8 0 0 0 9 0 0 0 10 step=3", "Lattice=[8, 9, 10]",
        R"(LATTICE="8 9 10")"}) {
    check(lattice, {8, 9, 10});
  }
  for (const char* pbc : {R"("pbc"="T T F")", "pbc=[T, T, F]", "pbc = {True true FALSE}",
                          "pbc=T T F", "pbc=T,T,F", R"(PBC="1 1 0")", "pbc=T T F T=300"}) {
    check(box + " " + pbc, {8, 9, 0});
    check(pbc + (" " + box), {8, 9, 0});
  }
  for (const std::string& neighbour : std::initializer_list<std::string>{
           "lattice=fcc", R"(lattice="fcc, 4 atoms" properties=none)", R"(lattice="1 1 1")",
           R"(note="was \" )" + other + R"( pbc=F")", R"(folder="C:\\runs\\")",
           R"("a key with pbc=F"=1)", R"(names=["]", "pbc=F", "\""])", R"(names={a "} pbc=F"})",
           R"(table=[ ["a", "b"], ["]]", "pbc=F"] ])", R"(word=a\ pbc\=F)", "empty=", R"(empty="")",
           "relaxed", "who='tis", "i = 0, time = 0.5,", R"(a 5" wafer [1)", "old_pbc=F"}) {
    check(std::string(neighbour).append(" ").append(box), {8, 9, 10});
    check(std::string(box).append(" ").append(neighbour), {8, 9, 10});
  }
  for (const char* prose : {"Lattice=fcc", R"(lattice=5.26 "argon")", R"(an "open quote, a=[1)"}) {
    check(prose, {});
  }
  check_reads(R"(2
"Properties" = "id:I:1:on:L:1:pos:R:3"
1 T 1.5 -2 0.25
2 F 0 30 -0.001)",
              {});
}

BOOST_AUTO_TEST_CASE(a_comment_line_that_leaves_the_box_in_doubt_is_refused) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(Lattice="8 0 0 0 8 0")", "line 2: Lattice must hold three vectors of three numbers"},
      {R"(Lattice="8,5 8,5 8,5")", "with decimal points"},
      {"Lattice=\u201c8 8 8\u201d", "in plain double quotes"},
      {"Lattice=\"8\u00a08\u00a08\"", "three vectors of three numbers"},
      {"Lattice=[[8, 0, 0, 0, 8, 0, 0, 0, 8]]", "three vectors of three numbers"},
      {"Lattice=fcc Properties=species:S:1:pos:R:3", "found 'fcc'"},
      {R"(Lattice="8 8 x")", "'x' is not a finite number"},
      {"Lattice=[[8, 0], [0, 0, 8, 0], [0, 0, 8]]", "rows of different lengths"},
      {"Lattice=[8, 8, 8 pbc=T", "Lattice cannot be read: '[8, 8, 8 pbc=T' has no closing bracket"},
      {R"(Lattice="8 8 8)", "has no closing quote"},
      {R"(Lattice="8 8 8" pbc="T T F)", "pbc cannot be read"},
      {R"(folder="C:\runs\" Lattice="8 8 8")", "goes on after its closing quote"},
      {R"(step=1Lattice="8 8 8")", "an equals sign in a value"},
      {R"(Lattice="8 8 8" Lattice="9 9 9")", "Lattice is given twice"},
      {"Properties=pos:R:3:pos:R:3", "the positions twice"}};
  for (const auto& [comment, message] : cases) {
    const std::string text = "1\n" + std::string(comment) + "\nAr 0 0 0\n";
    check_contains(message_of([&] { parse_configuration(text, "f"); }), message);
  }
}

BOOST_AUTO_TEST_CASE(a_file_cut_at_any_byte_is_refused) {
  const std::string text = "8 8 8\n2\n1 1.25E+00 2.25E+00 3.25E-01\n2 4.25E+00 5.25E+00 6.25E-01";
  for (std::size_t size = 0; size < text.size(); ++size) {
    BOOST_TEST(message_of([&] { parse_configuration(text.substr(0, size), "f"); }) != "no error",
               "cut at " << size);
  }
}

BOOST_AUTO_TEST_CASE(cell_lists_find_each_pair_once_in_any_box) {
  for (const int count : {1, 5, 150}) {
    for (const periodic_box& box :
         {rectangular_box({6, 6, 6}), rectangular_box({6.1, 9.2, 30}), rectangular_box({20, 0, 7}),
          periodic_box{}, periodic_box{{{6, 0, 0}, {3, 6, 0}, {-3, 3, 6}}},
          periodic_box{{{0, 4.3, 4.3}, {4.3, 4.3, 0}, {4.3, 0, 4.3}}},
          periodic_box{{{5, 5, 1}, {}, {-2, 9, 4}}}, periodic_box{{{}, {0, 0, -7}, {}}}}) {
      for (const double cutoff : {0.7, 2.0, 3.0}) {
        check_pair_count({reference::random_points(count, -3, 3), box}, cutoff);
        check_pair_count({reference::random_points(count, -20, 20), box}, cutoff);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_box_is_as_good_as_its_lattice_however_its_edges_are_chosen) {
  const auto points = reference::random_points(100, -9, 9);
  const periodic_box sheared{{{6, 0, 0}, {600, 7, 0}, {-54, 700, 8}}};
  BOOST_TEST(count_pairs(build_cell_list({points, sheared}, 3)) ==
             count_pairs(build_cell_list({points, rectangular_box({6, 7, 8})}, 3)));
  const auto refusal = [&](periodic_box box) {
    return message_of([&] { build_cell_list({points, box}, 3); });
  };
  check_contains(refusal({{{20, 0, 0}, {23, 4, 0}, {0, 0, 20}}}),
                 "which is 5 long in the direction");
  check_contains(refusal({{{9, 0, 0}, {0, 9, 0}, {9, 9, 0}}}), "must not lie in a plane");
  check_contains(refusal({{{9, 0, 0}, {18, 0, 0}, {}}}), "must not lie in a plane or a line");
}

BOOST_AUTO_TEST_CASE(further_columns_are_parameters_and_a_bad_one_keeps_its_problem) {
  const auto columns = parse_configuration("2\nProperties=species:S:1:pos:R:3:at:R:3:on:L:1:q:R:1\n"
                                           "Ar 0 0 0 1 2 3 T 0.12500\nAr 0 0 0 4 5 nan F 0.37",
                                           "f")
                           .columns;
  BOOST_TEST_REQUIRE(columns.size() == 6U);
  BOOST_TEST((columns[2].name == "at_y" && columns[2].values == std::vector{2.0, 5.0}));
  BOOST_TEST((columns[4].name == "on" && columns[4].values == std::vector{1.0, 0.0}));
  check_contains(columns[3].problem, "f, line 4: 'nan' is not a finite number");
  check_contains(columns[5].problem, "truncated inside '0.37'");
}

BOOST_AUTO_TEST_CASE(a_pair_exactly_at_the_cutoff_is_outside_it) {
  configuration grid{.box = rectangular_box({4, 4, 4})};
  for (int i = 0; i < 64; ++i) {
    const int row = i / 4 % 4, layer = i / 16;
    grid.positions.push_back({i % 4 - 2.0, row + 4.0, layer * -1.0});
  }
  for (const double cutoff : {1.0, std::sqrt(2.0), std::sqrt(3.0), 2.0}) {
    check_pair_count(grid, cutoff);
  }
}

BOOST_AUTO_TEST_CASE(a_dilute_system_has_no_more_cells_than_particles) {
  const configuration system{{{0, 0, 0}, {0.5, 0, 0}, {1e15, -1e300, 1e9}},
                             rectangular_box({1e12, 0, 1e12})};
  BOOST_TEST(build_cell_list(system, 1).cell_starts.size() <= 4U);
  BOOST_TEST(count_pairs(build_cell_list(system, 1)) == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
