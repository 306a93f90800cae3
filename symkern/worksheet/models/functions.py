"""The named functions and the signs between factors, on numbers, vectors and matrices."""

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from symkern.numeric.functions import IN_FLOATS
from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.products import multiplied
from symkern.worksheet.models.values import (
    MATRICES,
    Identity,
    Mismatch,
    Value,
    alike,
    flat,
    inner,
    is_number,
    number,
    plus,
    raised,
    spectrum,
    square,
    stacked,
    times,
    whole,
)  # fmt: skip

if TYPE_CHECKING:
    from symkern.worksheet.models.world import Local, World

_NAMES = {
    "ln": "log",
    "arccos": "acos",
    "arcsin": "asin",
    "arctan": "atan",
    "sgn": "sign",
    "binom": "binomial",
}


def _size(value: Value) -> int:
    if not 0 < whole(value) <= 64:
        raise Mismatch("the matrix is too large to test")
    return whole(value)


LEAST_EIGENVALUE = "#least"
_OWN: dict[str, Callable[..., Value]] = {
    LEAST_EIGENVALUE: lambda matrix: spectrum(matrix)[0][-1],
    **dict.fromkeys(("tr", "Tr", "trace"), lambda matrix: np.trace(square(matrix))),
    "det": lambda matrix: matrix if is_number(matrix) else np.linalg.det(square(matrix)),
    "rank": lambda matrix: np.float64(np.linalg.matrix_rank(matrix)),
    "diag": lambda *parts: np.diag(stacked(list(parts)) if np.ndim(parts[0]) < 2 else parts[0]),
    "norm": lambda value, order=None: np.linalg.norm(flat(value), order),
    "root": lambda value, order: raised(value, 1 / order),
    "eye": lambda size: np.eye(_size(size)),
    "ones": lambda *sizes: np.ones([_size(size) for size in (sizes * 2)[:2]]).squeeze(),
    "cot": lambda value: 1 / np.tan(value),
    "card": lambda members: flat(members).sum(),
    "dot": inner, "vec": flat, "conj": np.conj, "Re": np.real, "Im": np.imag,
}  # fmt: skip
_ENTRYWISE: dict[str, Callable[[Value, Value], Value]] = {
    "o": np.multiply, "cap": np.minimum, "wedge": np.minimum, "cup": np.maximum, "vee": np.maximum,
    "minus": lambda first, second: first * (1 - second),
    "triangle": lambda first, second: np.abs(first - second),
}  # fmt: skip


def applied(world: "World", tree: Tree, local: "Local") -> Value:
    name = _NAMES.get(tree.text, tree.text)
    if name == "ind":
        return np.float64(world.holds(tree.args[0], local))
    is_of_matrix = name in ("det", "tr", "Tr", "trace", "rank")
    values = world.each(tree.args, local | {MATRICES: True} if is_of_matrix else local)
    if name in ("min", "max", "abs", "sign", "sgn") and all(map(is_number, values)):
        world.note_switches(values[0] - values[1] if values[1:] else values[0])
    if any(isinstance(value, Identity) for value in values):
        raise Mismatch("the size of the identity matrix is not known")
    try:
        if name in _OWN:
            return _OWN[name](*values)
        if name in ("min", "max"):
            return reduce(IN_FLOATS[name], map(number, values) if values[1:] else flat(values[0]))
        if name == "log" and world.scope.habits.needs_domain and world.rounding:
            base = [np.e, 10, 2][world.choose("log", "", "log is to base 10", "log is to base 2")]
            return np.log(number(*values)) / np.log(base)
        return IN_FLOATS[name](*(v if np.ndim(v) == 2 else number(v) for v in values))[()]
    except (KeyError, TypeError, ValueError):
        raise Mismatch(f"{name} cannot take these arguments") from None


def joined(world: "World", tree: Tree, local: "Local") -> Value:
    is_composed = tree.text == "o" and tree.args[0].stem and tree.args[1].kind in ("call", "either")
    if is_composed and len(tree.args) == 2 and world.choose("o", "", "the ring composes maps"):
        return world(Tree("call", "", tree.args), local)
    if (
        any(arg.kind == "dots" for arg in tree.args)
        or tree.args[0].has("dots")
        and tree.args[0].kind == "join"
    ):
        return world(Tree("times", "", _operands(tree)), local)
    if tree.text == "o" and any(arg.kind == "times" for arg in tree.args):
        if world.choose("ring", "", "the ring joins its two neighbours"):
            before, after = (arg.args if arg.kind == "times" else (arg,) for arg in tree.args)
            middle = Tree("join", "o", (before[-1], after[0]))
            return world(Tree("times", "", (*before[:-1], middle, *after[1:])), local)
    if tree.text in ("*", "x"):
        return multiplied(world, tree.args, local)
    left, right = (world(arg, local) for arg in tree.args)
    if tree.text in ("wedge", "vee"):
        world.note_switches(plus(left, times(-1.0, right)))
    if tree.text == "kron":
        return np.kron(left, right)
    if tree.text == "stack":
        return stacked([left, right])
    if tree.text not in _ENTRYWISE:
        raise Mismatch("an arrow stands in a formula")
    return _ENTRYWISE[tree.text](*alike(left, right))


def _operands(tree: Tree) -> tuple[Tree, ...]:
    return (*_operands(tree.args[0]), tree.args[1]) if tree.kind == "join" else (tree,)
