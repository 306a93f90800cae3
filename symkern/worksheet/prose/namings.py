"""Names that a line brings in without saying what they are, as h_i for c_i*f(x_i).

Each is only a proposal. It stands if the line then holds.
"""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from symkern.worksheet.documents.shapes import times
from symkern.worksheet.documents.trees import Tree, free_indices, labelled
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.habits import weights_in
from symkern.worksheet.models.scope import Definition, Scope, is_kernel_name
from symkern.worksheet.models.values import MATRICES, Value, number, spectrum
from symkern.worksheet.models.world import World
from symkern.worksheet.prose.definitions import Key, as_definition, mentions


def _factors(tree: Tree) -> list[Tree]:
    """Those of a term, under whatever sums, brackets and transposes."""
    if tree.kind in ("times", "inner") or tree.kind == "join" and tree.text in ("*", "x"):
        return [factor for arg in tree.args for factor in _factors(arg)]
    if tree.kind == "either" and not tree.args[0].has("sum", "add"):
        return _factors(tree.args[0])
    return _factors(tree.args[0]) if tree.kind in ("sum", "bracket", "transpose") else [tree]


def _head(factor: Tree) -> Tree:
    return factor.args[0] if factor.kind == "call" else factor


def halves(scope: Scope, old: Tree, new: Tree, line: int) -> tuple[Key, Definition] | None:
    """What the new name must be in `g(x)*h(x)*g(y)*h(y) = eta(x)*eta(y)`, or with i and j."""
    left, right = _factors(old), _factors(new)

    def is_new(factor: Tree) -> bool:
        stem = _head(factor).stem
        label = stem and labelled(stem[0], [i.text for i in stem[1] if i.kind == "number"])
        return bool(
            label and not (mentions(old, label) or scope.is_defined(label) or scope.is_point(label))
        )

    named = list(filter(is_new, right))
    for factor in (f for f in right if f not in named):
        if factor not in left:
            return None
        left.remove(factor)
    if len(named) != 2 or is_kernel_name(_head(named[0]).label or ""):
        return None

    def marks(factor: Tree) -> set[str]:
        return {*free_indices(factor), *factor.names & scope.habits.points}

    own, other = (marks(a) - marks(b) for a, b in (named, named[::-1]))
    half = [factor for factor in left if marks(factor) & own and not marks(factor) & other]
    return as_definition(named[0], times(half), line) if half else None


def kernel_of_form(
    scope: Scope, form: Tree, value: Tree, line: int, stale: Container[str]
) -> tuple[Key, Definition] | None:
    """The K of `z^T K z = ...`, where the problem that defines it is not restated.

    A `stale` name was defined by an earlier part alone.
    """
    weights = sorted(set().union(*map(weights_in, form.walk())))
    labels = {_head(f).label or "" for f in _factors(form)}
    labels = {label.removesuffix("_ij") for label in labels if is_kernel_name(label)}
    if len(weights) != 1 or len(labels) != 1 or form.has("add"):
        return None
    (label,), listed = labels, scope.habits.listed
    if (
        scope.is_defined(label)
        and label not in stale
        or scope.says(label, said.KERNEL)
        or label[-1].isdigit()
    ):
        return None
    if mentions(value, label):
        return None

    def polarised(world: World, first: Value, second: Value) -> Value:
        key = (label, np.asarray(first).tobytes(), np.asarray(second).tobytes())
        if key not in world.known:
            values, others = [], {k: d for k, d in world.scope.definitions.items() if k[0] != label}
            small = replace(world.scope, definitions=others, sizes={"#points": 2})
            for sign in (1.0, -1.0):
                pair = world.within(small)
                pair.fixed = {f"{listed}_1": first, f"{listed}_2": second}
                pair.fixed[weights[0]] = np.array([1, sign])
                values.append(number(world.value_from(pair, value, {MATRICES: True})))
            world.known[key] = (values[0] - values[1]) / 4
        return world.known[key]

    return (label, 2), Definition(None, line, compute=polarised, is_inferred=True)


def kernel_of_table(matrix: Value, line: int) -> Definition:
    """One with this Gram matrix, to which any other point is as the nearest of those."""

    def entry(world: World, *pair: Value) -> Value:
        points = np.array([np.ravel(point) for point in world.names.points()])
        row, column = (np.linalg.norm(points - np.ravel(p), axis=1).argmin() for p in pair)
        return matrix[row, column]

    return Definition(None, line, compute=entry)


def eigenpair(scope: Scope, left: Tree, right: Tree) -> dict[Key, Definition]:
    """The u and the lambda of `K u = lambda u`."""
    if any(side.kind != "times" or len(side.args) != 2 for side in (left, right)):
        return {}
    (matrix, vector), (size, again) = left.args, right.args
    labels = [tree.text for tree in (vector, size) if tree.kind == "name"]
    if vector != again or len(labels) != 2 or any(map(scope.is_defined, labels)):
        return {}

    def part(world: World, is_vector: bool) -> Value:
        sizes, directions = spectrum(world(matrix, {MATRICES: True}))
        length = 1.0 if world.scope.says(vector.text, said.UNIT) else 1.7
        return world.noted(vector.text, length * directions[:, 0], True) if is_vector else sizes[0]

    return {
        (label, 0): Definition(None, 0, compute=partial(part, is_vector=label == vector.text))
        for label in labels
    }


def constraints(scope: Scope, names: set[str]) -> Iterator[Scope]:
    """Scopes in which one vector has entries that sum to 0, or has length 1."""
    for label in sorted(names):
        for quality in (said.CENTRED, said.UNIT):
            other = scope.copy()
            if scope.is_point(said.letter_of(label)) and label not in scope.habits.weights:
                other.region = said.SPHERE
            else:
                other.declare(label, quality, said.VECTOR)
            yield other
