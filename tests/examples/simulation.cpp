// Runs the simulate program and checks what it prints.
#include "running.hpp"

using reference::point;

namespace {

outcome run(const std::string& arguments) { return run_command("'" SIMULATE "' " + arguments); }

struct last_state {
  double drift, potential, kinetic;
  std::vector<point> positions, velocities, forces;
  std::string log;
};

last_state simulate(const std::string& file, const std::string& arguments) {
  const temporary_file input(file);
  const outcome result = run(input.path + " --json " + arguments);
  BOOST_TEST_REQUIRE(result.status == 0, result.err);
  const std::vector<double> numbers = numbers_in(result.out);
  last_state last{numbers.at(1), numbers.at(2), numbers.at(3)};
  last.log = result.err;
  const double* next = &numbers.at(4);
  for (std::vector<point>* vectors : {&last.positions, &last.velocities, &last.forces}) {
    for (; vectors->size() < (numbers.size() - 4) / 9; next += 3) {
      vectors->push_back({next[0], next[1], next[2]});
    }
  }
  return last;
}

/// Soft beads in bonded twos. A well pulls them together, so their lists outgrow the first ones.
struct soft_dimers {
  static constexpr int count = 300;
  static constexpr double cutoff = 2;

  static std::vector<double> columns(std::size_t i) { return {1.0 + i % 3, 1.0 + i % 2}; }

  static std::string bond_rows() {
    std::string rows = "i j k\n";
    for (int i = 0; i < count; i += 2) {
      rows += std::to_string(i + 1) + " " + std::to_string(i + 2) + " " +
              std::to_string(5 + i % 7) + "\n";
    }
    return rows;
  }

  /// Each bond starts across the box's second edge.
  point moved(const point& from, int count) const {
    const auto [x, y, z] = edges[1];
    return {from[0] + count * x, from[1] + count * y, from[2] + count * z};
  }

  last_state run(const std::string& more) const {
    std::vector<point> start = reference::random_points(count, -8, 8);
    for (int i = 1; i < count; i += 2) {
      start[i] = moved({start[i - 1][0] + 0.9, start[i - 1][1], start[i - 1][2] - 0.1}, 1);
    }
    std::string box;
    for (int k = 0; k < 9; ++k) {
      box += (k == 0 ? " --box " : ",") + std::to_string(edges[k / 3][k % 3]);
    }
    return simulate(xyz(start, "Properties=s:S:1:pos:R:3:q:R:1:mass:R:1", columns),
                    "--pair '(2*q1 + q2)*(1 - r^2/4)^3' --cutoff 2 --bond 'k*(r-1)^2' --bonds " +
                        bonds.path +
                        " --external 'q*g*(x^2 + z^2)' --param g=0.1 --temperature 1 "
                        "--dt 0.004 --steps 600 " +
                        more + box);
  }

  reference::forces expected(const std::vector<point>& at) const {
    reference::forces sum = reference::of_pairs(at, edges, cutoff, [](double r, int i, int j) {
      return i / 2 == j / 2 ? 0 : (2 * columns(i)[0] + columns(j)[0]) * std::pow(1 - r * r / 4, 3);
    });
    for (int i = 0; i < count; i += 2) {
      const reference::forces bond =
          reference::of_pairs({at[i], moved(at[i + 1], -1)}, {}, INFINITY,
                              [&](double r, auto...) { return (5 + i % 7) * (r - 1) * (r - 1); });
      sum.energy += bond.energy;
      for (int k = 0; k < 6; ++k) {
        sum.on[i + k / 3][k % 3] += bond.on[k / 3][k % 3];
      }
    }
    for (int i = 0; i < count; ++i) {
      for (const int k : {0, 2}) {
        sum.energy += 0.1 * columns(i)[0] * at[i][k] * at[i][k];
        sum.on[i][k] -= 0.2 * columns(i)[0] * at[i][k];
      }
    }
    return sum;
  }

  void check(const std::string& more, double tolerance) const {
    const last_state last = run(more);
    const reference::forces wanted = expected(last.positions);
    BOOST_TEST(std::abs(last.potential / wanted.energy - 1) < tolerance);
    double worst = 0;
    for (int i = 0; i < 3 * count; ++i) {
      worst = std::max(worst, std::abs(last.forces[i / 3][i % 3] - wanted.on[i / 3][i % 3]));
    }
    BOOST_TEST(worst < 100 * tolerance);
    BOOST_TEST(std::abs(last.drift) < 2e-4);
  }

  reference::box edges;
  temporary_file bonds{bond_rows()};
};

} // namespace

BOOST_AUTO_TEST_SUITE(dynamics)

BOOST_AUTO_TEST_CASE(a_run_keeps_its_energy_and_ends_with_the_forces_of_a_sum_over_all_pairs) {
  soft_dimers{{{{15, 0, 0}, {4, 6, 0}, {-5, 2, 14}}}}.check("--precision double", 1e-8);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(cases)

BOOST_AUTO_TEST_CASE(the_box_may_be_open_or_only_two_cutoffs_wide_and_the_skin_any_size) {
  soft_dimers{}.check("--skin 0", 1e-5);
  soft_dimers{{{{}, {0, 4, 0}, {0, 2, 3.5}}}}.check("--skin 2", 1e-5);
}

BOOST_AUTO_TEST_CASE(masses_and_velocities_come_from_the_file_and_a_mass_of_zero_is_fixed) {
  const last_state last = simulate("2\nProperties=pos:R:3:masses:R:1:momenta:R:3\n"
                                   "0 0 0 4 8 0 0\n1 2 3 0 5 5 5\n",
                                   "--external 8*z --dt 0.25 --steps 8 --report-every 3");
  BOOST_TEST((last.positions == std::vector<point>{{4, 0, -4}, {1, 2, 3}}));
  BOOST_TEST((last.velocities == std::vector<point>{{2, 0, -4}, {0, 0, 0}}));
  check_contains(last.log, " 6   75% ");
  check_contains(last.log, "energy drift: 0 ");
}

BOOST_AUTO_TEST_CASE(the_demonstration_starts_at_its_temperature) {
  const outcome result = run("--steps 2");
  BOOST_TEST(result.status == 0, result.err);
  check_contains(result.out, "32000 particles and 24000 bonds");
  check_contains(result.out, " 48000 ");
  check_contains(result.out, "steps per second");
}

BOOST_AUTO_TEST_CASE(bad_input_and_a_run_that_blows_up_get_a_message) {
  const temporary_file two(xyz({{0, 0, 0}, {0.1, 0, 0}}, ""));
  const temporary_file from_zero("0 1\n"), loop("2 2\n"), unnamed("1 2 5\n");
  const std::pair<std::string, const char*> cases[] = {
      {"", "give a force"},
      {"--pair r", "--pair needs --cutoff"},
      {"--bond r", "--bond needs --bonds"},
      {"--pair r --cutoff 3 --box 5", "above half the box"},
      {"--pair r --cutoff 1 --skin 2", "--skin must be between 0 and the cutoff"},
      {"--external x --dt 0", "--dt must be positive"},
      {"--external x --steps 1.5", "--steps must be a whole number"},
      {"--external x --precision half", "takes mixed or double, not 'half'"},
      {"--external x*k", "--external: formula, column 3: unknown parameter 'k'"},
      {"--bond r --bonds " + from_zero.path, "line 1: there is no particle 0"},
      {"--bond r --bonds " + loop.path, "particle 2 is bonded to itself"},
      {"--bond r --bonds " + unnamed.path, "name the 3 columns"},
      {"--external 1/x", "after step 0 the energy or the force of particle 1 is not finite"},
      {"--pair r^-12 --cutoff 1", "in step 1 particle 2 moved farther than the cutoff"}};
  for (const auto& [arguments, message] : cases) {
    check_fails(run(two.path + " --json " + arguments), message);
  }
  check_fails(run("--external x"), "give a file of particles");
}

BOOST_AUTO_TEST_SUITE_END()
