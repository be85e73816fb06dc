// Runs the custom_force program and checks what it prints.
#include "running.hpp"

using reference::point;

namespace {

outcome run(const std::string& arguments, const std::string& environment = "") {
  return run_command(environment + " '" CUSTOM_FORCE "' " + arguments);
}

outcome check_json(const std::string& file, const std::string& arguments,
                   const reference::forces& expected) {
  const temporary_file input(file);
  outcome result = run(input.path + " --json " + arguments);
  BOOST_TEST_REQUIRE(result.status == 0, result.err);
  BOOST_TEST_REQUIRE((result.out.starts_with("{\"device\": \"") && result.out.ends_with("]]}\n")));
  const std::vector<double> numbers = numbers_in(result.out.substr(result.out.rfind("\"energy\"")));
  BOOST_TEST_REQUIRE(numbers.size() == 1 + 3 * expected.on.size());
  BOOST_TEST(std::abs(numbers[0] - expected.energy) <= 1e-11 * (1 + std::abs(expected.energy)),
             "energy " << numbers[0] << ", expected " << expected.energy);
  double worst = 0;
  for (std::size_t i = 0; i + 1 < numbers.size(); ++i) {
    const double wanted = expected.on[i / 3][i % 3];
    worst = std::max(worst, std::abs(numbers[i + 1] - wanted) / (1 + std::abs(wanted)));
  }
  BOOST_TEST(worst < 1e-8);
  return result;
}

template <typename Energy>
reference::forces external_forces(const std::vector<point>& points, Energy energy) {
  reference::forces result;
  for (const auto [x, y, z] : points) {
    result.energy += energy(x, y, z);
    result.on.push_back({-reference::slope([&](double v) { return energy(v, y, z); }, x),
                         -reference::slope([&](double v) { return energy(x, v, z); }, y),
                         -reference::slope([&](double v) { return energy(x, y, v); }, z)});
  }
  return result;
}

} // namespace

BOOST_AUTO_TEST_SUITE(results)

BOOST_AUTO_TEST_CASE(pair_forces_match_a_sum_over_all_pairs_in_every_kind_of_box) {
  const std::string formula = "--pair 'D*(w^2 - 1) + erfc(r)/(1+r); w = 1-exp(-a*(r-1.1))' "
                              "--param D=1.2 --param=a=0.9 --cutoff=3";
  const auto energy = [](double r, auto...) {
    return 1.2 * (std::pow(1 - std::exp(-0.9 * (r - 1.1)), 2) - 1) + std::erfc(r) / (1 + r);
  };
  const auto points = reference::random_points(333, -9, 9);
  const auto in_box = [&](point sides) {
    return reference::of_pairs(points, {{{sides[0], 0, 0}, {0, sides[1], 0}, {0, 0, sides[2]}}}, 3,
                               energy);
  };
  check_json(xyz(points, "Lattice=\"6 0 0 0 7 0 0 0 16\""), formula, in_box({6, 7, 16}));
  check_json(xyz(points, ""), formula + " --box 13,0,10", in_box({13, 0, 10}));
  check_contains(check_json(xyz(points, ""), formula, in_box({})).err, "isolated cluster");
}

BOOST_AUTO_TEST_CASE(a_pair_reads_both_particles_columns_in_the_files_order_in_a_triclinic_box) {
  const auto points = reference::random_points(120, -9, 9);
  const auto columns = [](std::size_t i) { return std::vector{0.5 + i % 7, 1.0 * (i % 2)}; };
  const temporary_file strengths("0 0 1\n1 0 2\n0 1 3\n1 1 4\n");
  check_json(xyz(points, "Lattice=\"7 0 0 3 8 0 -2 4 6\" Properties=s:S:1:pos:R:3:q:R:1:type:I:1",
                 columns),
             "--pair 'sqrt(q1*q2)*exp(-r) + q1*w(type1, type2)*r' --cutoff 3 --discrete-table w=" +
                 strengths.path,
             reference::of_pairs(points, {{{7, 0, 0}, {3, 8, 0}, {-2, 4, 6}}}, 3,
                                 [&](double r, int i, int j) {
                                   const auto one = columns(i), two = columns(j);
                                   return std::sqrt(one[0] * two[0]) * std::exp(-r) +
                                          one[0] * (1 + one[1] + 2 * two[1]) * r;
                                 }));
}

BOOST_AUTO_TEST_CASE(a_restraint_holds_each_particle_to_its_own_place) {
  const std::string file = "2\nProperties=species:S:1:pos:R:3:x0:R:1:y0:R:1:z0:R:1:k:R:1\n"
                           "Ar 1 2 3 1 2 3 5\nAr 9 0 0 0 2 0 4\n";
  check_json(file, "--external '0.5*k*((x-x0)^2+(y-y0)^2+(z-z0)^2)'",
             {170, {{0, 0, 0}, {-36, 8, 0}}});
  const std::string periodic = "--external '0.5*k*periodicdistance(x,y,z,x0,y0,z0)^2'";
  check_contains(
      check_json(file, periodic + " --box 10 --param k=2", {5, {{0, 0, 0}, {2, 4, 0}}}).err,
      "parameter 'k' hides the column 'k'");
}

BOOST_AUTO_TEST_CASE(a_periodic_distance_does_not_depend_on_the_edges_that_name_the_lattice) {
  check_json("1\nLattice=\"50 10 0 10 0 0 0 0 10\"\nAr 0 2 0\n",
             "--external 'periodicdistance(x,y,z,0,0,0)'", {2, {{0, -1, 0}}});
}

BOOST_AUTO_TEST_CASE(a_table_is_a_natural_spline) {
  const temporary_file table("r,energy\n1,0\n2,1\n3,0\n");
  check_json(xyz({{0, 0, 0}, {1.5, 0, 0}, {5, 0, 0}}, ""),
             "--pair 'u(r)' --cutoff 9 --table u=" + table.path,
             {0.6875, {{1.125, 0, 0}, {-1.125, 0, 0}, {0, 0, 0}}});
}

BOOST_AUTO_TEST_CASE(a_changed_parameter_never_meets_the_old_kernel) {
  for (const double k : {2.0, -3.0}) {
    check_json(xyz({{0, 0, 0}, {2, 0, 0}}, ""),
               "--pair k*r^2 --cutoff 5 --param k=" + std::to_string(k),
               {4 * k, {{4 * k, 0, 0}, {-4 * k, 0, 0}}});
  }
}

BOOST_AUTO_TEST_CASE(every_function_and_its_derivative_runs_on_the_device) {
  const auto points = reference::random_points(37, 0.1, 0.9);
  check_json(
      xyz(points, ""),
      "--external 'sqrt(x)*exp(y) + log(z)*sin(x) + cos(y)*tan(z) + asin(x)*acos(y) + atan(z)"
      " + atan2(x,y) + sinh(x)*cosh(y)*tanh(z) + erf(x)*erfc(y) + x^y + (1+z)^-7 + abs(x-2)/3"
      " + min(x,y)*max(y,z) + x*floor(3*y) + y*ceil(3*z) + z*step(x-.5) + x*delta(floor(2*y))"
      " + select(step(z-.5), x^2, y^3) + select(step(x), 0, 1/0)'",
      external_forces(points, [](double x, double y, double z) {
        using namespace std;
        return sqrt(x) * exp(y) + log(z) * sin(x) + cos(y) * tan(z) + asin(x) * acos(y) + atan(z) +
               atan2(x, y) + sinh(x) * cosh(y) * tanh(z) + erf(x) * erfc(y) + pow(x, y) +
               pow(1 + z, -7) + (2 - x) / 3 + min(x, y) * max(y, z) + x * floor(3 * y) +
               y * ceil(3 * z) + (x >= 0.5 ? z : 0) + (y < 0.5 ? x : 0) +
               (z >= 0.5 ? x * x : y * y * y);
      }));
}

BOOST_AUTO_TEST_CASE(a_division_that_decides_a_jump_is_exact) {
  // 49 * (1 / 49.0) is below 1.
  check_json(xyz({{49, 0, 0}}, ""), "--external 'floor(x/49) + x/49'", {2, {{-1 / 49.0, 0, 0}}});
}

BOOST_AUTO_TEST_CASE(parameters_have_any_names_and_any_number) {
  std::string formula = "double*x + return*y + t1*z";
  std::string values = " --param double=2 --param return=3 --param t1=4";
  double sum = 0;
  for (int i = 1; i <= 100; ++i) {
    formula += "+p" + std::to_string(i) + "*" + std::to_string(i);
    values += " --param p" + std::to_string(i) + "=" + std::to_string(1000 - i);
    sum += (1000.0 - i) * i;
  }
  check_json(xyz({{1, 1, 1}}, ""), "--external '" + formula + "'" + values,
             {9 + sum, {{-2, -3, -4}}});
}

BOOST_AUTO_TEST_CASE(a_result_that_is_not_finite_is_an_error) {
  const temporary_file input(xyz({{1, 0, 0}, {0, 0, 0}, {-1, 0, 0}}, ""));
  check_fails(run(input.path + " --json --external 'sqrt(x)'"),
              "force on particle 2 is not finite");
  const temporary_file overlap(xyz({{0, 0, 0}, {1, 0, 0}, {1, 0, 0}}, ""));
  check_fails(run(overlap.path + " --json --pair 1/r --cutoff 2"),
              "energy of particle 2 is not finite");
}

BOOST_AUTO_TEST_CASE(with_no_arguments_lennard_jones_agrees_with_the_host) {
  const outcome result = run("");
  BOOST_TEST(result.status == 0, result.err);
  check_contains(result.out, "pairs/s");
  check_contains(result.out, "  ok\n");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(errors)

BOOST_AUTO_TEST_CASE(bad_input_gets_a_message_and_a_failing_status) {
  const temporary_file box("8 8 5\n1\n1 0 0 0\n");
  const temporary_file cut("8 8 8\n2\n1 0 0 0\n");
  const temporary_file charged("1\nProperties=pos:R:3:q:R:1:m:R:1:m:R:1:s:R:1\n0 0 0 1 1 1 ?\n");
  const temporary_file table("0 1\n1 2\n2 3\n");
  const std::pair<std::string, const char*> cases[] = {
      {"--pair 'r +* 2' --cutoff 1", "column 4: expected a number"},
      {"--pair k*r --cutoff 1", "column 1: unknown parameter 'k'"},
      {"--external r", "unknown parameter 'r'"},
      {box.path + " --pair r --cutoff 3",
       "above half the box, which is 5 long in z; use at most 2.5"},
      {cut.path + " --external x", "truncated"},
      {charged.path + " --pair q*r --cutoff 1", "The columns give these names: q1 q2 m1"},
      {charged.path + " --external m", "two columns are named 'm'"},
      {charged.path + " --external s", "line 3: '?' is not a finite number"},
      {"--external 'f(x)' --periodic-table f=" + table.path,
       "table 'f': a tabulated function that is periodic"},
      {"--external x --table f", "--table takes NAME=FILE"},
      {box.path + ".absent --external x", "cannot read"},
      {". --external x", "cannot read .: Is a directory"},
      {"/dev/zero --external x", "not a text file"},
      {box.path, "give a formula"},
      {"a b --external x", "expected one file"},
      {"--pair r", "--pair needs --cutoff"},
      {"--pair r --cutoff", "--cutoff needs a value"},
      {"--pair r --cutoff 0", "must be a positive number"},
      {"--pair r --cutoff 3x", "--cutoff must be a finite number, not '3x'"},
      {"--pair r --cutoff 1 --cutoff 2", "--cutoff is given twice"},
      {"--pair r --cutoff 1 --box 5,5", "--box takes one length or three"},
      {"--pair r --cutoff 1 --box=-5", "a box length must be a positive number"},
      {"--pair r --external x", "not both"},
      {"--external x --cutoff 1", "go with --pair"},
      {"--external x --param k", "--param takes NAME=VALUE"},
      {"--external x --param k=inf", "parameter 'k' must be a finite number"},
      {"--external x --param k=1 --param k=2", "parameter 'k' is given twice"},
      {"--external x --param y=1", "parameter 'y' has the name of a coordinate"},
      {"--external x --param 2k=1", "parameter '2k' is not a name"},
      {"--frobnicate", "unknown option '--frobnicate'"}};
  for (const auto& [arguments, message] : cases) {
    check_fails(run("--json " + arguments), message);
  }
}

BOOST_AUTO_TEST_CASE(the_code_ignores_the_names_order_and_values_of_parameters) {
  const outcome one = run("--show-codelet --cutoff 1 --pair p*r+q --param p=1 --param q=2");
  check_contains(one.out, "double energy(");
  BOOST_TEST(
      one.out ==
      run("--show-codelet --cutoff 1 --pair int*r+t1 --param t1=3 --param spare=4 --param int=5")
          .out);
}

BOOST_AUTO_TEST_CASE(a_device_that_does_not_exist_is_named) {
  check_fails(run("", "KILN_DEVICE=abacus"), "abacus");
  check_fails(run("--json", "KILN_DEVICE=abacus"), "abacus");
}

BOOST_AUTO_TEST_SUITE_END()
