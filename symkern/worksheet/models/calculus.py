"""Integrals, derivatives and limits in a world, each with the error that must be allowed for."""

import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from symkern.numeric.quadrature import gauss_legendre
from symkern.worksheet.documents.trees import NOTHING, VARIABLE, Tree
from symkern.worksheet.models import samples, subsets
from symkern.worksheet.models.sets import space_of
from symkern.worksheet.models.values import Mismatch, Undefined, Value, number, plus, times, whole

if TYPE_CHECKING:
    from symkern.worksheet.models.world import Local, World

_FAR_OUT = 1e10  # (1 + 1/n)^n still has its first digits there
_MOST_PANELS, _MOST_KINKS, _ATOMS = 60, 12, 3
_STEPS = (1e-5, 1e-3, 1e-2, 3e-2)  # of a difference, by its order


def integrated(world: "World", tree: Tree, local: "Local") -> Value:
    body, below, above = tree.args
    if above != NOTHING:
        low, high = (number(world(end, local)) for end in (below, above))
    else:
        space = None if below == NOTHING else space_of(world, below, local)
        if space is not None and space.shape or space is None and world.scope.has_vectors:
            raise Mismatch("an integral over several dimensions is not tested")
        world.is_guess |= space is None
        low, high = space.within if space else world.scope.domain or (-math.inf, math.inf)
    depth = local.get("#integrals", 0) + 1
    if (
        depth > 2
        or depth == 2
        and math.isinf(high - low)
        or math.isinf(high - low)
        and body.has("integral")
    ):
        raise Mismatch("a double integral is tested only between finite limits")
    world.variable = tree.text

    def height(at: float) -> Value:
        at = np.float64(at)
        return number(world(body, local | {tree.text: at, VARIABLE.text: at, "#integrals": depth}))

    return (1 if low <= high else -1) * _area(world, height, *sorted((low, high)))


def _kinks(
    world: "World", height: Callable[[float], Value], low: float, high: float
) -> list[float]:
    """Where the conditions that it tests would turn, if each were linear."""
    start = float(np.clip(0.0, low, max(low, high - 1)))
    places = [start + share * min(high - start, 1) for share in (0.37, 0.61)]
    outer, slack, seen = world.switches, world.slack, list[list[float]]()
    for place in places:
        world.switches = []
        height(place)
        seen.append(world.switches)
    world.switches, world.slack = outer, slack
    lines = ((a, b) for a, b in zip(*seen, strict=False) if abs(a - b) > 1e-12)
    roots = (round(places[0] + a * (places[1] - places[0]) / (a - b), 11) for a, b in lines)
    return [root for root in dict.fromkeys(roots) if low < root < high][:_MOST_KINKS]


def _area(world: "World", height: Callable[[float], Value], low: float, high: float) -> Value:
    def panel(start: float, end: float) -> Value:
        nodes, weights = gauss_legendre(10)
        slack, heights = world.slack, [height(start + (end - start) * at) for at in nodes]
        world.slack = slack + (world.slack - slack) * (end - start) / len(nodes)
        return (end - start) * (weights @ heights)

    far = [side * 3.0**n for n in range(6) for side in (1, -1)] if math.isinf(high - low) else []
    marks = (low, high, 0.0, *_kinks(world, height, low, high), *far)
    cuts = sorted({float(np.clip(mark, max(low, -243), min(high, 243))) for mark in marks})
    outer, world.switches = world.switches, None
    pending = [(a, b, panel(a, b)) for a, b in itertools.pairwise(cuts)]
    size, total = sum(abs(value) for *_, value in pending), np.float64(0)
    for end, part in zip((low, high), pending[:1] + pending[-1:], strict=False):
        world.slack += 50 * abs(part[2]) if math.isinf(end) else 0
    for count, (start, end, value) in enumerate(pending):  # it grows meanwhile
        if abs(value) > 1e-12 * size or not far:
            ends = (start, (start + end) / 2, end)
            halves = [(a, b, panel(a, b)) for a, b in itertools.pairwise(ends)]
            gap, value = abs(halves[0][2] + halves[1][2] - value), halves[0][2] + halves[1][2]
            if gap > 1e-8 * size and count < _MOST_PANELS:
                pending += halves
                continue
            world.slack += 20 * gap
        total += value
    world.largest, world.switches = max(world.largest, size), outer
    return total


def inner_of_functions(world: "World", pair: tuple[Tree, ...], local: "Local") -> Value:
    """In L^2 of the interval that the text names, or else of the line."""
    line = (Tree("negative", "-", (Tree("infinity"),)), Tree("infinity"))
    world.is_guess |= not world.scope.habits.interval
    body = Tree("times", "", tuple(Tree("bracket", "", (part,)) for part in pair))
    whole_tree = Tree("integral", VARIABLE.text, (body, *(world.scope.habits.interval or line)))
    return integrated(world, whole_tree, local)


def averaged(world: "World", tree: Tree, local: "Local") -> Value:
    """Against an arbitrary measure, for which one with a few atoms stands."""
    body, _, measure = tree.args
    if world.scope.habits.has_sets:
        atoms = list(np.arange(1.0, subsets.SIZE + 1))
        masses = subsets.masses(world, measure.text)
    else:
        atoms = [world.point(f"atom {at}") for at in range(_ATOMS)]
        masses = samples.uniform(world.seed, measure.text)[:_ATOMS]
        masses = masses / masses.sum()
    world.is_guess = True  # the text may have said which measure it is
    values = (world(body, local | {tree.text: atom, VARIABLE.text: atom}) for atom in atoms)
    return world.total([times(mass, value) for mass, value in zip(masses, values, strict=True)])


def slope(world: "World", function: Callable[[Value], Value], at: Value, order: int = 1) -> Value:
    """By central differences at two steps, whose disagreement is the error."""
    if not 0 < order < 5:
        raise Mismatch("only the first four derivatives are tested")

    def difference(step: float) -> Value:
        shifts = ((k, at + (order / 2 - k) * step) for k in range(order + 1))
        terms = ((-1) ** k * math.comb(order, k) * number(function(u)) for k, u in shifts)
        return sum(terms) / step**order

    coarse, fine = (difference(step * _STEPS[order - 1]) for step in (2, 1))
    world.slack += 3 * abs(coarse - fine) + 1e-7
    return (4 * fine - coarse) / 3


def differentiated(world: "World", tree: Tree, local: "Local") -> Value:
    body, order = tree.args
    variable, *others = tree.text.split()
    body = Tree("derivative", others[0], tree.args) if others else body
    world.is_guess |= variable not in body.names  # it may hide in another name
    at = number(world(Tree("name", variable), local))
    count = whole(world(order, local))
    return slope(world, lambda u: world(body, local | {variable: u}), at, count)


def between(world: "World", tree: Tree, local: "Local") -> Value:
    """[F]_a^b, in the variable of the integrals around it."""
    body, *ends = tree.args
    variable = (
        ends[0].args[0].text
        if ends[0].kind == "relation"
        else next((v for v in (world.variable, "t", "x", "u", "s") if v in body.names), "t")
    )
    values = [world(end.args[-1] if end.kind == "relation" else end, local) for end in ends]
    low, high = (world(body, local | {variable: np.clip(value, -1e4, 1e4)}) for value in values)
    return world.total([high, times(-1.0, low)])


def limit(world: "World", tree: Tree, local: "Local") -> Value:
    body, below, _ = tree.args
    if below.kind != "join" or below.args[0].kind != "name":
        raise Mismatch("a limit needs its variable, as in n -> oo")
    target = number(world(below.args[1], local))
    steps = (30, 60) if body.has("sum") else (1e5, 1e6)
    places = [math.copysign(s, target) if math.isinf(target) else target + 1 / s for s in steps]
    largest = world.largest

    def at(place: float) -> Value:
        return world(body, local | {below.args[0].text: np.float64(place)})

    def distance(first: Value, second: Value) -> float:
        return float(np.abs(plus(first, times(-1.0, second))).max())

    near, nearer = map(at, places)
    error = 3 * distance(near, nearer) + 1e-16 * world.largest
    if math.isinf(target) and not body.has("sum"):  # a wide bump looks settled from inside
        far, farther = (at(math.copysign(_FAR_OUT / part, target)) for part in (7, 1))
        if distance(farther, nearer) > error + 1e-3 * np.abs(nearer).max():
            raise Undefined
        if (sharper := 3 * distance(far, farther) + 1e-5 * np.abs(farther).max()) < error:
            nearer, error = farther, sharper
    world.slack += error
    world.largest = largest  # the huge terms on the way would excuse any error
    return nearer
