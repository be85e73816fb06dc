"""Run one system in `simulate` and in OpenMM, check that they agree, and compare their speeds.

usage: python beside_openmm.py SIMULATE [--cells N] [--steps N] [--rounds N] [--platform NAME]
"""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import openmm  # type: ignore[import-not-found]

PAIR = (
    "4*e*((s/r)^12 - (s/r)^6 - (s/2.5)^12 + (s/2.5)^6);"
    "s = (sigma1 + sigma2)/2; e = sqrt(epsilon1*epsilon2)"
)
BOND = "50*(r - 1.1)^2"
TETHER = "0.5*k*periodicdistance(x, y, z, x0, y0, z0)^2"
CUTOFF, TIME_STEP, SPACING = 2.5, 0.005, 1.68
CHECKED_STEPS = 20


class Melt:
    """Chains of four beads on a shaken lattice, as in the demonstration, for both programs."""

    def __init__(self, cells: int, folder: Path, program: str) -> None:
        random = np.random.default_rng(1)
        corners = np.array(list(itertools.product(range(cells), repeat=3)))
        basis = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2
        sites = SPACING * (corners[:, None] + basis).reshape(-1, 3)
        index = np.arange(len(sites))
        self.side = cells * SPACING
        self.positions = sites + random.uniform(-0.1, 0.1, sites.shape)
        self.velocities = random.normal(size=sites.shape)
        self.kinds = np.where(index[:, None] % 4 == 0, [1.05, 1.2], [0.95, 1])
        self.tethers = np.c_[np.where(index % 40 == 0, 10, 0), sites]
        self.bonds = [(int(i) - 1, int(i)) for i in index if i % 4]

        particles, bonds = folder / "melt.xyz", folder / "bonds.txt"
        columns = ":".join(f"{name}:R:1" for name in ("sigma", "epsilon", "k", "x0", "y0", "z0"))
        comment = f'Lattice="{f"{self.side} " * 3}" Properties=pos:R:3:velo:R:3:{columns}'
        rows = np.c_[self.positions, self.velocities, self.kinds, self.tethers]
        np.savetxt(particles, rows, header=f"{len(sites)}\n{comment}", comments="")
        np.savetxt(bonds, np.array(self.bonds) + 1, fmt="%d")
        self.command = [program, str(particles), "--json", f"--dt={TIME_STEP}", f"--pair={PAIR}"]
        self.command += [f"--cutoff={CUTOFF}", f"--bond={BOND}", f"--bonds={bonds}"]
        self.command += [f"--external={TETHER}"]

    def simulate(self, steps: int, precision: str = "mixed") -> dict[str, Any]:
        command = [*self.command, f"--steps={steps}", f"--precision={precision}"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return dict(json.loads(done.stdout))

    def context(self, platform: str) -> openmm.Context:
        system = openmm.System()
        system.setDefaultPeriodicBoxVectors(*(self.side * np.eye(3)))
        pair = openmm.CustomNonbondedForce(PAIR)
        pair.setNonbondedMethod(pair.CutoffPeriodic)
        pair.setCutoffDistance(CUTOFF)
        bond = openmm.CustomBondForce(BOND)
        bond.setUsesPeriodicBoundaryConditions(True)
        tether = openmm.CustomExternalForce(TETHER)
        for name in ("sigma", "epsilon"):
            pair.addPerParticleParameter(name)
        for name in ("k", "x0", "y0", "z0"):
            tether.addPerParticleParameter(name)
        for i, (kind, place) in enumerate(zip(self.kinds, self.tethers, strict=True)):
            system.addParticle(1)
            pair.addParticle(kind)
            if place[0] != 0:
                tether.addParticle(i, place)
        for ends in self.bonds:
            bond.addBond(*ends)
            pair.addExclusion(*ends)
        for force in (pair, bond, tether):
            system.addForce(force)
        integrator = openmm.VerletIntegrator(TIME_STEP)
        context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform))
        context.setPositions(self.positions)
        # OpenMM's velocities are half a step behind its positions.
        forces = context.getState(getForces=True).getForces(asNumpy=True)._value
        context.setVelocities(self.velocities - TIME_STEP / 2 * forces)
        return context


def check(melt: Melt, platform: str, precision: str, tolerance: float) -> None:
    context = melt.context(platform)
    context.getIntegrator().step(CHECKED_STEPS)
    state = context.getState(getEnergy=True, getForces=True)
    forces = state.getForces(asNumpy=True)._value
    ours = melt.simulate(CHECKED_STEPS, precision)
    energy_error = abs(ours["potential"] / state.getPotentialEnergy()._value - 1)
    force_error = np.linalg.norm(ours["forces"] - forces) / np.linalg.norm(forces)
    print(f"{precision} beside {platform}, after {CHECKED_STEPS} steps: ", end="")
    print(f"the energies differ by {energy_error:.1e} and the forces by {force_error:.1e}")
    if not max(energy_error, force_error) < tolerance:
        raise SystemExit(f"that is more than {tolerance}")


def processor_seconds(melt: Melt, steps: int) -> tuple[float, dict[str, Any]]:
    before = os.times()
    result = melt.simulate(steps)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), result


def race(melt: Melt, platform: str, steps: int) -> None:
    starting, _ = processor_seconds(melt, 0)
    in_all, ours = processor_seconds(melt, steps)
    context = melt.context(platform)
    wall, processor = time.perf_counter(), time.process_time()
    context.getIntegrator().step(steps)
    context.getState(getPositions=True)
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    speed, used = ours["steps_per_second"], in_all - starting
    print(f"steps per second: {speed:.1f} beside {steps / wall:.1f}, ", end="")
    print(f"{speed * wall / steps:.2f} times as many; ", end="")
    print(f"processor seconds: {used:.2f} beside {processor:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulate")
    parser.add_argument("--cells", type=int, default=20, help="there are 4 cells^3 beads")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--platform", default="CPU")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        check(Melt(6, Path(folder), given.simulate), "Reference", "double", 1e-8)
        melt = Melt(given.cells, Path(folder), given.simulate)
        check(melt, given.platform, "mixed", 1e-3)
        for _ in range(given.rounds):
            race(melt, given.platform, given.steps)


if __name__ == "__main__":
    main()
