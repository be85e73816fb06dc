"""Tests the Python example against NumPy."""

import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from custom_force import Source, external_forces, pair_forces
from numpy.testing import assert_allclose

POSITIONS = np.random.default_rng(1).uniform(-5, 5, (100, 3))

GAUSSIAN = Source("""
double pair_energy(double r, const double* p, double& slope) {
  const double energy = p[0] * sycl::exp(-p[1] * r * r);
  slope = -2 * p[1] * r * energy;
  return energy;
}""")

SLOPE = Source("""
double external_energy(const double* position, const double* p, double* gradient) {
  gradient[2] = p[0];
  return p[0] * position[2];
}""")


class CustomForce(unittest.TestCase):
    def test_a_formula_and_its_cxx_give_the_pair_forces_that_numpy_does(self) -> None:
        box = np.array([6.0, 7.0, 12.0])
        offsets = POSITIONS[:, None] - POSITIONS[None]
        offsets -= box * np.rint(offsets / box)
        r2 = (offsets**2).sum(axis=2)
        energies = np.where((r2 > 0) & (r2 < 9), 2 * np.exp(-0.5 * r2), 0)
        for energy in ("a*exp(-b*r^2)", GAUSSIAN):
            result = pair_forces(
                energy, POSITIONS, cutoff=3, box=box, parameters={"a": 2, "b": 0.5}
            )
            assert_allclose(result.energy, energies.sum() / 2, rtol=1e-12)
            assert_allclose(result.forces, (energies[..., None] * offsets).sum(axis=1), atol=1e-12)

    def test_positions_may_have_any_type_layout_and_number(self) -> None:
        for positions in (np.arange(18).reshape(3, 6).T[::2], np.empty((0, 3))):
            for energy in ("g*z", SLOPE):
                result = external_forces(energy, positions, parameters={"g": 9.5})
                self.assertEqual(result.energy, 9.5 * positions[:, 2].sum())
                self.assertEqual(result.forces.tolist(), [[0, 0, -9.5]] * len(positions))

    def test_particles_have_their_own_parameters_in_a_triclinic_box(self) -> None:
        box = [[8, 0, 0], [4, 8, 0], [0, 0, 8]]
        positions, charges = [[0, 0, 0], [4, 10, 0]], {"q": [3, 5]}
        pair = pair_forces("q1*q2/r", positions, cutoff=3, box=box, per_particle=charges)
        assert_allclose(pair.forces, [[0, -3.75, 0], [0, 3.75, 0]], atol=1e-14)
        tether = "q*periodicdistance(x, y, z, 0, 0, 0)"
        assert_allclose(
            external_forces(tether, positions, box=box, per_particle=charges).energy, 10
        )

    def test_a_skewed_box_with_an_open_axis_gives_each_pair_its_nearest_image(self) -> None:
        box = np.array([[7.0, 1, 2], [0, 0, 0], [15, -1, 12]])
        images = np.array([i * box[0] + k * box[2] for i in range(-6, 7) for k in range(-3, 4)])
        offsets = POSITIONS[:, None, None] - POSITIONS[None, :, None] + images
        r = np.linalg.norm(offsets, axis=3).min(axis=2)
        result = pair_forces("r", POSITIONS, cutoff=3, box=box)
        assert_allclose(result.energy, r[r < 3].sum() / 2, rtol=1e-12)

    def test_a_distant_particle_and_the_users_macros_change_no_other_energy(self) -> None:
        distance = Source("""#define cutoff 7
            double pair_energy(double r, const double*, double& slope) { return slope = 1, r; }""")
        positions = [[0.1, 0, 0], [1.13, 0, 0], [-1e15, 5, 5]]
        assert_allclose(pair_forces(distance, positions, cutoff=2, box=10).energy, 1.03)

    def test_threads_run_different_formulas_at_once(self) -> None:
        def energy_of_power(power: int) -> float:
            return external_forces(f"x^{power}", [[2, 0, 0]]).energy

        with ThreadPoolExecutor(3) as pool:
            self.assertEqual(list(pool.map(energy_of_power, [2, 3, 4])), [4, 8, 16])

    def test_bad_input_raises_an_error_that_names_it(self) -> None:
        with self.assertRaisesRegex(ValueError, "column 3: unknown parameter 'k'"):
            external_forces("x*k", POSITIONS)
        with self.assertRaisesRegex(ValueError, r"shape \(n, 3\)"):
            external_forces("x", [1, 2, 3])
        with self.assertRaisesRegex(ValueError, "above half the box"):
            pair_forces("r", POSITIONS, cutoff=3, box=5)
        with self.assertRaisesRegex(ValueError, "position is not finite"):
            pair_forces("r", [[0, np.nan, 0]], cutoff=3)
        with self.assertRaisesRegex(RuntimeError, "potential.cpp:2:.*undeclared identifier 'oops'"):
            external_forces(Source("\ndouble f() { return oops; }"), POSITIONS)


if __name__ == "__main__":
    unittest.main()
