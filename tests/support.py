"""Known answers, random kernels, and an eigenvalue check that shares no arithmetic with symkern."""

import json
import random
from fractions import Fraction
from pathlib import Path

import mpmath
import oracle

import symkern as sk

CASES = Path(__file__).parent / "cases"


def cases(name):
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text().splitlines()]


def check_case(case, seconds=120):
    wanted = case.get("property", "kernel")
    return sk.check(
        case["kernel"],
        seconds,
        wanted,
        order=case.get("order"),
        on=case["domain"],
        assume=case["assume"],
    )


_MAPS = ["{}", "2*{}", "{}^2", "sin({})", "({} + 1)", "abs({})", "1/(1 + {}^2)", "tanh({})"]
_WEIGHTS = ["2", "3", "1/2", "1/3", "5/4"]


def random_kernel(generator: random.Random, depth=3, x="x", y="y"):
    """A formula on R that the closure rules make a kernel."""

    def part():
        return random_kernel(generator, depth - 1, x, y)

    f = generator.choice(_MAPS)
    fx, fy, weight = f"({f.format(x)})", f"({f.format(y)})", generator.choice(_WEIGHTS)
    seeds = [f"{x}*{y}", weight, f"{fx}*{fy}", f"exp(-({x} - {y})^2)", f"cos({x} - {y})"]
    if depth == 0:
        return f"({generator.choice(seeds)})"
    return generator.choice(
        [
            lambda: f"({part()} + {weight}*{part()})",
            lambda: f"({part()}*{part()})",
            lambda: f"({fx}*{part()}*{fy})",
            lambda: f"({part()}^2)",
            lambda: f"exp({random_kernel(generator, 0, x, y)})",
            lambda: random_kernel(generator, depth - 1, fx, fy),
        ]
    )()


def damaged(generator: random.Random, formula):
    """The formula with one small change, which may or may not leave it a kernel."""
    changes = [
        (" + ", " - "),
        (" - ", " + "),
        ("*", "/"),
        ("^2", "^3"),
        ("cos", "cosh"),
        ("2", "3"),
    ]
    changes += [("exp(-", "exp("), ("exp(", "exp(-"), ("1/", "-1/"), ("sin", "cos"), ("*", " + ")]
    old, new = generator.choice(
        [pair for pair in changes if pair[0] in formula] or [("(", "(1 + ")]
    )
    places = [at for at in range(len(formula)) if formula.startswith(old, at)]
    at = generator.choice(places)
    return formula[:at] + new + formula[at + len(old) :]


def oracle_gram(kernel, points, **params):
    x, y = kernel.x.name, kernel.y.name
    rows = [[oracle.value(kernel._formula, {x: a, y: b, **params}) for b in points] for a in points]
    return mpmath.matrix(rows)


def survives_eigenvalue_check(formula, generator: random.Random):
    """Whether Gram matrices on R, at 60 digits, are symmetric with no negative eigenvalue."""
    kernel = sk.Kernel(formula)
    for spread in (4, 64):
        points = [Fraction(2 * n + 1, spread * 2) for n in generator.sample(range(-12, 12), 7)]
        with mpmath.workdps(60):
            gram = oracle_gram(kernel, points)
            noise = mpmath.mnorm(gram, 1) * mpmath.mpf(10) ** -45 + mpmath.mpf(10) ** -45
            if mpmath.mnorm(gram - gram.T, 1) > noise:
                return False
            if min(mpmath.eigsy(gram, eigvals_only=True)) < -noise:
                return False
    return True


def statuses(text):
    """The marks that a solution gets, with time enough for a slow machine."""
    return {step.status for step in sk.check_proof(text, 200).steps}
