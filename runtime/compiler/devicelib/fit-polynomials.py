#!/usr/bin/env python3
"""Prints coefficients.hpp, the polynomials of the device library. Needs mpmath.

Each is a weighted least-squares fit on Chebyshev nodes, with the fewest terms that keep the error
of the whole function under a fraction of an ulp. Coefficients are rounded one at a time, lowest
first, and the rest refitted to absorb the rounding.
"""

from collections.abc import Callable

from mpmath import (
    asin,
    atan,
    atanh,
    cos,
    erfc,
    exp,
    expm1,
    fdot,
    log,
    lu_solve,
    matrix,
    mp,
    mpf,
    pi,
    sin,
    sqrt,
    workprec,
)

mp.dps = 70
NODES = 96
TYPES = (("float", 24, "F"), ("double", 53, ""))

Function = Callable[[mpf], mpf]
Table = list[list[mpf]]
Polynomial = tuple[str, str, Function, Function, mpf, mpf, float]


def solve(rows: Table, values: list[mpf], terms: int, bits: int) -> tuple[list[mpf], mpf]:
    columns = [[row[k] for row in rows] for k in range(terms)]
    gram = matrix([[fdot(a, b) for b in columns] for a in columns])
    rest, fixed = list(values), []
    for k in range(terms):
        solution = lu_solve(gram[k:, k:], [fdot(column, rest) for column in columns[k:]])
        with workprec(bits):
            fixed.append(+solution[0])
        rest = [value - fixed[-1] * x for value, x in zip(rest, columns[k], strict=True)]
    return fixed, max(abs(value) for value in rest)


def fit(
    function: Function, weight: Function, low: mpf, high: mpf, bits: int, ulps: float
) -> list[mpf]:
    """`weight` is the relative error of the result for a unit error in the polynomial."""
    nodes = [(low + high + (high - low) * cos(pi * (i + 0.5) / NODES)) / 2 for i in range(NODES)]
    rows = [[weight(x) * x**k for k in range(32)] for x in nodes]
    values = [row[0] * function(x) for row, x in zip(rows, nodes, strict=True)]
    for terms in range(2, 32):
        columns = [[row[k] for row in rows] for k in range(terms)] if terms > 8 else None
        if columns and terms < 31 and too_few(columns, values, ulps / mpf(2) ** bits):
            continue
        coefficients, error = solve(rows, values, terms, bits)
        if error * 2**bits <= ulps:
            return coefficients
    raise ValueError("no polynomial is accurate enough")


def too_few(columns: Table, values: list[mpf], limit: mpf) -> bool:
    gram = matrix([[fdot(a, b) for b in columns] for a in columns])
    solution = lu_solve(gram, [fdot(column, values) for column in columns])
    return any(
        abs(fdot(row, solution) - value) > limit
        for row, value in zip(zip(*columns, strict=True), values, strict=True)
    )


def erfcx(x: mpf) -> mpf:
    return exp(x * x) * erfc(x)


def erfcx_tail(t: mpf) -> mpf:
    v = (t + 1) / 2
    x = 3 * v / (1 - v)
    return (erfcx(x) * (1 + 2 * x) - 1) / v


def of_root(function: Function) -> Function:
    return lambda z: function(sqrt(z))


def polynomials(is_double: bool) -> tuple[Polynomial, ...]:
    """Name, meaning, function, weight, interval and error in units of half an ulp of one."""
    half_ln2 = log(2) / 2 * 1.001
    log_z = (3 - 2 * sqrt(2)) ** 2 * 1.001
    quarter_pi = (pi / 4 * 1.005) ** 2
    return (
        ("exp", "exp(r) = 1 + r + r^2 P(r)", lambda r: (expm1(r) - r) / r**2,
         lambda r: r * r / abs(expm1(r)), -half_ln2, half_ln2, 0.75),
        ("exp2", "exp2(r) = 1 + r P(r)", lambda r: expm1(r * log(2)) / r,
         lambda r: abs(r) / 2**r, -0.5, 0.5, 0.5),
        ("log", "2 atanh(s) = 2 s + s^3 P(s^2)", of_root(lambda s: 2 * (atanh(s) - s) / s**3),
         lambda z: z / 2, 0, log_z, 0.3) if is_double else
        ("log", "log(1 + f) = f + f^2 P(f)", lambda f: (log(1 + f) - f) / f**2,
         abs, sqrt(0.5) - 1, sqrt(2) - 1, 0.8),
        ("cbrt", "1 / cbrt(1 + f) = P(f), as a first guess", lambda f: (1 + f)**(-1 / mpf(3)),
         lambda f: 1, sqrt(0.5) - 1, sqrt(2) - 1, 2**(53 - 14) if is_double else 2**(24 - 14)),
        ("long_log", "2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2)",
         of_root(lambda s: 2 * (atanh(s) - s - s**3 / 3) / s**5),
         lambda z: z * z / 2, 0, log_z, 0.001 if is_double else 0.005),
        ("sin", "sin(r) = r + r^3 P(r^2)", of_root(lambda r: (sin(r) - r) / r**3),
         lambda z: z, 0, quarter_pi, 0.4),
        ("cos", "cos(r) = 1 + r^2 P(r^2)", of_root(lambda r: (cos(r) - 1) / r**2),
         lambda z: z, 0, quarter_pi, 0.4),
        ("sinpi", "sin(pi r) = r P(r^2)", of_root(lambda r: sin(pi * r) / r),
         lambda z: 1 / pi, 0, 1 / mpf(16), 0.7),
        ("cospi", "cos(pi r) = 1 + r^2 P(r^2)", of_root(lambda r: (cos(pi * r) - 1) / r**2),
         lambda z: z, 0, 1 / mpf(16), 0.4),
        ("atan", "atan(t) = t + t^3 P(t^2)", of_root(lambda t: (atan(t) - t) / t**3),
         lambda z: z, 0, 1, 0.5),
        ("asin", "asin(s) = s + s^3 P(s^2)", of_root(lambda s: (asin(s) - s) / s**3),
         lambda z: z, 0, 0.25, 0.4),
        ("erf", "erfc(x)^(-1/8) = 1 + x P(x) / 8", lambda x: 8 * (erfc(x)**-0.125 - 1) / x,
         lambda x: x * erfc(x)**1.125 / (1 - erfc(x)), 0, 6.1 if is_double else 4.2, 2),
        ("erfc", "(1 + 2 x) exp(x^2) erfc(x) = 1 + v P(2 v - 1), where v = x / (x + 3)", erfcx_tail,
         lambda t: (t + 1) / 2, -1, 0.81 if is_double else 0.55, 1),
    )  # fmt: skip


def literal(value: mpf, suffix: str) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{suffix}"


print("// The device library's polynomials, lowest term first. Written by fit-polynomials.py.")
print("#pragma once\n\nnamespace kiln::devicelib {\n\ntemplate <typename T>\nstruct coefficients;")
for type_name, bits, suffix in TYPES:
    print(f"\ntemplate <>\nstruct coefficients<{type_name}> {{")
    for name, meaning, function, weight, low, high, ulps in polynomials(bits == 53):
        found = fit(function, weight, mpf(low), mpf(high), bits, ulps)
        print(f"  /// {meaning}")
        print(
            f"  static constexpr {type_name} {name}[] = "
            f"{{{', '.join(literal(c, suffix) for c in found)}}};",
            flush=True,
        )
    print("};")
print("\n} // namespace kiln::devicelib")
