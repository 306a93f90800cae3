"""Sums, products and families over an index, in a world.

Where no range is written, an index runs as far as it can.
"""

import itertools
import math
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from symkern.worksheet.documents.trees import NOTHING, Tree, bound_by, free_indices
from symkern.worksheet.models import subsets
from symkern.worksheet.models.sets import space_of
from symkern.worksheet.models.values import (
    Mismatch,
    OutOfRange,
    Undefined,
    Value,
    is_number,
    number,
    stacked,
    times,
    whole,
)

if TYPE_CHECKING:
    from symkern.worksheet.models.world import Local, World

_LONGEST_LIST, _MOST_TERMS = 19, 160
_ENDLESS = 60  # the members that stand for all of an endless family


def accumulated(world: "World", tree: Tree, local: "Local") -> Value:
    body, below, above = tree.args
    indices = bound_by(below)
    if below == NOTHING:
        indices = [
            index for index in free_indices(body) if index not in local and index in "ijklmrsab"
        ]
        inner = sum(part.kind == "sum" and part.args[1] == NOTHING for part in body.walk())
        indices = sorted(indices, key="ijklmrsab".index)[: 1 if inner else None]
    if not indices:
        raise Mismatch("a sum has no index: write it under the sign")
    if len(indices) == 1 and (members := subsets.members(world, below, local)) is not None:
        terms = [world(body, local | {indices[0]: member}) for member in members]
    else:
        terms = _terms(world, tree, indices, local)
    return world.total(terms) if tree.kind == "sum" else reduce(times, terms, np.float64(1))


def gathered(world: "World", tree: Tree, local: "Local") -> Value:
    """A vector, or for two indices that run alike a matrix."""
    body, below, above = tree.args
    indices = bound_by(below)
    if (elements := subsets.members(world, below, local)) is not None:
        return stacked([world(body, local | {indices[0]: element}) for element in elements])
    low, high, _ = _range(world, tree, indices[0], local)
    is_open = above == NOTHING and high is None and not _counts_through(indices[0], body)
    if len(indices) == 1 and (high == math.inf or is_open):
        low = low if high or below.kind == "relation" else 0
        low = max(low, world.choose("start", "", "the features count from 1"))
        places = np.arange(low, low + _ENDLESS, dtype=float)
        members = [world(body, local | {indices[0]: place}) for place in places]
        world.slack += _ENDLESS * np.abs(members[-2:]).max() ** 2
        return stacked(members)
    members = _terms(world, tree, indices, local)
    side = math.isqrt(len(members))
    if len(indices) == 2 and side**2 == len(members) and all(map(is_number, members)):
        return np.reshape(members, (side, side))
    return stacked(members)


def _counts_through(index: str, body: Tree) -> bool:
    """Whether the index picks from a list, so that it can run out."""
    picks = (p.args[1:] for p in body.walk() if p.kind in ("sub", "upper"))
    return any(index in pick.names for pick in itertools.chain(*picks))


def _terms(world: "World", tree: Tree, indices: list[str], local: "Local") -> list[Value]:
    """For the first index, with the others summed inside."""
    body, below, above = tree.args
    index, *others = indices
    low, high, is_filtered = _range(world, tree, index, local)

    def term(value: int) -> list[Value]:
        inside = local | {index: np.float64(value)}
        if others:
            return _terms(world, tree, others, inside)
        found = world(body, inside)
        return [found] if not is_filtered or world.holds(below, inside) else []

    if high is not None and math.isfinite(high):
        return [found for value in range(low, int(high) + 1) for found in term(value)]
    is_listed = _counts_through(index, body)
    if high is None and not is_listed and above == NOTHING and body.has("power"):
        if not world.choose("endless", "", "a sum with no end is finite"):
            low, high = low if below.kind == "relation" else 0, math.inf
    if high is None:
        end = whole(world(above, local | {"#index": True})) if above.kind == "name" else world.count
        end = subsets.SIZE if world.scope.habits.has_sets and body.has("indicator") else end
    groups: list[list[Value]] = []
    longest = _MOST_TERMS if high else _LONGEST_LIST if is_listed else end - low + 1
    for value in range(low, low + longest):
        try:
            groups.append(term(value))
        except OutOfRange:
            if value == 0:  # a list that the student counts from 0
                continue
            if not groups:
                raise
            return [found for group in groups for found in group]
        if high and len(groups) > 8 and _has_settled(groups):
            return [found for group in groups for found in group]
    if high is None:
        return [found for group in groups[: end - low + 1] for found in group]
    return [_slow_sum(world, [world.total(group) for group in groups])]


def _has_settled(groups: list[list[Value]]) -> bool:
    sizes = [sum(np.abs(found).max() for found in group) for group in groups[-4:]]
    return bool(max(sizes) <= 1e-14 * max(np.abs(f).max() for g in groups[:24] for f in g or [0]))


def _range(
    world: "World", tree: Tree, index: str, local: "Local"
) -> tuple[int, float | None, bool]:
    """The first value, the last unless it is a bare letter, and whether to test each."""
    _, below, above = tree.args
    inside, low, high = local | {"#index": True}, 1, None
    is_simple = (
        below.kind == "relation"
        and below.text in ("=", ">=")
        and not set(bound_by(below)) & below.args[1].names
    )
    if is_simple:
        start = below.args[1].args[0] if below.args[1].kind == "list" else below.args[1]
        if start.has("infinity"):
            raise Mismatch("a sum over all the integers is not read")
        low, high = whole(world(start, inside)), math.inf if below.text == ">=" else None
    elif below.kind == "relation" and below.text == "in":
        space = space_of(world, below.args[1], local)
        is_endless = space is not None and space.is_whole and below.args[1].stem is not None
        return (
            (0, math.inf, False)
            if is_endless and space and space.within[0] >= 0
            else (1, None, False)
        )
    elif below.kind == "name" and above != NOTHING and not _counts_through(index, tree.args[0]):
        low = 1 - world.choose("first", "", "a sum with no start counts from 0")
    is_letter = above.label and above.label not in local and not world.scope.is_defined(above.label)
    if above != NOTHING and not is_letter:
        end = number(world(above, inside))
        high = end if math.isinf(end) else whole(end)
    return low, high, below.kind == "relation" and not is_simple


def _slow_sum(world: "World", terms: list[Value]) -> Value:
    """A series that has not settled, to the few digits that its partial sums give."""
    if not all(map(is_number, terms)):
        raise Undefined
    sizes, half = np.abs(terms), len(terms) // 2
    if not sizes[half + half // 2 :].max() < 0.75 * sizes[half // 2 : half].max():
        raise Undefined
    world.slack += 2 * len(terms) * sizes[-half // 2 :].max()
    return np.cumsum(terms)[-half // 2 :].mean()
