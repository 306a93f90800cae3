"""One choice of values for all the names, and the value of a formula there.

Where a formula can be read in several ways, the world asks its reading, which records the question.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from symkern.core.budget import tick
from symkern.worksheet.documents.shapes import as_matrix_of_entries
from symkern.worksheet.documents.trees import NOTHING, VARIABLE, WEIGHTED, Tree
from symkern.worksheet.models import calculus, calls, dots, drawing, products, spaces, subsets, sums
from symkern.worksheet.models.functions import applied, joined
from symkern.worksheet.models.names import Names
from symkern.worksheet.models.scope import Scope
from symkern.worksheet.models.sets import contains
from symkern.worksheet.models.values import (
    COMPARE,
    INNER,
    MATRICES,
    PAIR,
    Identity,
    Mismatch,
    NeedsVariable,
    Value,
    flat,
    inner,
    is_number,
    is_row,
    number,
    plus,
    quotient,
    stacked,
    times,
    transposed,
)  # fmt: skip

Local = dict[str, Any]
_SIZES, _SCALES = (3, 2, 3, 4), (1.0, 0.5, 1.0, 1.6, 0.15, 1.0, 2.5)
_MOST_STEPS = 150_000
_REMEMBERED = ("call", "either", "sub", "upper")  # what nested sums ask for again and again


def _key(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    return value.tobytes() if isinstance(value, np.ndarray) else value


class TooLong(Exception):
    """The formula takes too many steps to evaluate."""


class World:
    """`reading` answers some questions, and the first option answers the others.

    `sampled` holds each name that took an arbitrary value, and whether it is arbitrary by nature.
    `largest` is the size of the terms that were added, and `slack` the error that was allowed for.
    """

    def __init__(self, scope: Scope, reading: Mapping[str, int], seed: int) -> None:
        self.scope, self.reading, self.seed = scope, reading, seed
        self.size, self.scale = _SIZES[seed % len(_SIZES)], _SCALES[seed % len(_SCALES)]
        self.count = (
            len(scope.chosen) or scope.chosen_weights or scope.sizes.get("#points", self.size)
        )
        self.asked: dict[str, tuple[str, ...]] = {}
        self.sampled: dict[str, tuple[Value, bool]] = {}
        self.used: set[str] = set()
        self.sides: list[set[str]] = []  # the names that each side of a relation sampled
        self.largest = self.slack = self.rounding = 0.0
        self.steps, self.is_guess, self.variable = 0, False, "t"
        self.is_collapsed = False  # whether all the arbitrary points are one
        self.unit = 1.0  # the smallest power of 10 that scales a formula
        self.fixed: dict[str, Value] = {}  # what some names are in place of a sample
        self.switches: list[float] | None = None  # gathered while an integral looks for kinks
        self.known: dict[Any, Any] = {}
        self.open_names = frozenset[str]().union(
            *(d.open_names for d in scope.definitions.values())
        )
        self.names = Names(self)

    def within(self, scope: Scope) -> "World":
        """The same choices, under other definitions."""
        other = World(scope, self.reading, self.seed)
        other.asked, other.is_collapsed = self.asked, self.is_collapsed
        return other

    def value_from(self, other: "World", tree: Tree, local: Local) -> Value:
        """With all that computing it there has used and cost."""
        value = other(tree, local)
        self.steps, self.slack = self.steps + other.steps, self.slack + other.slack
        self.sampled |= {n: found for n, found in other.sampled.items() if n not in other.fixed}
        self.is_guess |= other.is_guess
        return value

    def start_side(self) -> None:
        """From here on, `sampled` holds only what is sampled anew."""
        self.sampled, self.known = {}, {}

    def choose(self, question: str, *options: str) -> int:
        """The options say, for the report, what each one takes the formula to mean."""
        self.asked.setdefault(question, options)
        return min(self.reading.get(question, 0), len(options) - 1)

    def noted(self, label: str, value: Value, is_universal: bool) -> Value:
        self.sampled[label] = value, is_universal
        return value

    def note_switches(self, *gaps: Value) -> None:
        """Numbers at whose zeros the formula may bend or jump."""
        if self.switches is not None:
            self.switches += [float(np.real(gap)) for gap in gaps if is_number(gap)]

    def note_inner(self, tree: Tree) -> None:
        """A product or a norm, which the text may have given a meaning of its own."""
        self.is_guess |= tree.text == WEIGHTED
        if INNER in self.scope.lost:
            self.used.add(INNER)

    def point(self, label: str) -> Value:
        return drawing.point(self, label)

    def __call__(self, tree: Tree, local: Local) -> Value:
        self.steps += 1
        if not self.steps % 2048:
            tick()
            if self.steps > _MOST_STEPS:
                raise TooLong
        if tree.kind not in _METHODS:
            causes = {"unread": tree.text, "set": "a set that is given by a condition is not read"}
            raise Mismatch(causes.get(tree.kind, f"{tree.kind} cannot stand here"))
        if tree.kind not in _REMEMBERED or self.switches is not None:
            return _METHODS[tree.kind](self, tree, local)
        names = tree.names | self.open_names
        seen = ((n, _key(value)) for n, value in local.items() if n in names or n.startswith("#"))
        key = (id(tree), len(self.names.open), *seen)
        if key in self.known:
            self.slack += self.known[key][2]
        else:  # the tree is kept too, so that its id stays its own
            before, value = self.slack, _METHODS[tree.kind](self, tree, local)
            self.known[key] = (tree, value, self.slack - before)
        return self.known[key][1]

    def each(self, trees: tuple[Tree, ...], local: Local) -> list[Value]:
        """The values of the items of a list, sum or product, with any dots filled in."""
        if any(tree.kind == "dots" for tree in trees):
            return dots.filled(self, trees, local)
        return [self(tree, local) for tree in trees]

    def total(self, terms: list[Value]) -> Value:
        for term in terms:
            if not isinstance(term, Identity):
                self.largest = max(
                    self.largest, abs(term) if is_number(term) else np.abs(term).max()
                )
        arrays = [term for term in terms if isinstance(term, np.ndarray) and term.ndim]
        if arrays and any(map(is_number, terms)):
            if self.choose("spread", "", "a number is added to each entry"):
                self.is_guess |= not self.scope.habits.has_sets
                terms = [term + 0 * arrays[0] if is_number(term) else term for term in terms]
        return reduce(plus, terms) if terms else np.float64(0)

    def holds(self, condition: Tree, local: Local) -> bool:
        condition = condition.bare
        if condition.kind == "list":
            return all(self.holds(part, local) for part in condition.args)
        if condition.kind != "relation":
            raise Mismatch("a condition is needed")
        if condition.text == "in":
            return contains(self, condition.args[1], self(condition.args[0], local), local)
        sides = [self(side, local) for side in condition.args]
        for sign, left, right in zip(condition.text.split(), sides, sides[1:], strict=False):
            if sign == "subset":
                return bool((subsets.as_set(left) <= subsets.as_set(right)).all())
            if sign not in COMPARE or np.size(left) != np.size(right) > 1:
                raise Mismatch("the condition is not read")
            self.note_switches(left - right)
            if not (np.any if sign == "!=" else np.all)(COMPARE[sign](flat(left), flat(right))):
                return False
        return True

    def _number(self, tree: Tree, local: Local) -> Value:
        if places := len(tree.text.partition(".")[2]):
            self.rounding = max(self.rounding, 10.0**-places)
            self.unit = min(self.unit, 10.0**-places)
        return np.float64(tree.text)

    def _name(self, tree: Tree, local: Local) -> Value:
        if tree.stem is not None:
            return self.names.value(tree, local)
        if (
            tree.args[-1].kind == "name"
            and tree.args[0].bare.kind == "add"
            and tree.args[-1].text == "+"
        ):
            return np.maximum(number(self(tree.args[0], local)), 0)
        call = tree.args[0].bare
        family = call.kind == "call" and self.scope.definitions.get((call.args[0].label or "", 1))
        if family and family.indices:  # phi(x)_ij is phi_ij(x)
            member = Tree("sub", "", (call.args[0], *tree.args[1:]))
            return self(Tree("call", "", (member, *call.args[1:])), local)
        value = self(tree.args[0], local)
        return self.names.indexed(value, self.names.places(tree.args[1:], local))

    def _times(self, tree: Tree, local: Local) -> Value:
        if tree.has("dots"):
            return reduce(times, self.each(tree.args, local))
        return products.multiplied(self, tree.args, local)

    def _slash(self, tree: Tree, local: Local) -> Value:
        top, first, rest = (self(part, local) for part in tree.args)
        if is_number(rest) and not self.choose("slash", "", "only one factor divides"):
            return times(top, 1 / (number(first) * rest))
        return times(times(top, 1 / number(first)), rest)

    def _transpose(self, tree: Tree, local: Local) -> Value:
        call = tree.args[0]
        if call.kind == "call" and call.args[0].text == self.scope.matrix and call.args[2:]:
            return times(self(call.args[0], local), stacked(self.each(call.args[1:], local)))
        value = self(tree.args[0], local if PAIR in local else local | {MATRICES: True})
        # (1, 2)^T is how a column is written in a line of text.
        is_listed = tree.args[0].bare.kind == "list" and np.ndim(value) == 1
        return value if is_listed and self.choose("columns", "", "") else transposed(value)

    def _list(self, tree: Tree, local: Local) -> Value:
        values = self.each(tree.args, local)
        if self.scope.habits.has_sets and tree.text == "\\{\\}":
            return subsets.listed(values)
        if _is_mirrored(tree) and np.ndim(values[0]) == 1 and "#argument" not in local:
            if not self.choose("pair", "(u, v) is an inner product", ""):
                return inner(*values)
        is_nested = all(arg.kind in ("list", "matrix") for arg in tree.args)
        if is_nested and len({np.shape(v) for v in values}) == 1:
            return np.array(values)
        return self._in_line(values, tree.text != "()")

    def _in_line(self, parts: list[Value], may_be_row: bool) -> Value:
        """One long column; or a row, which of vectors is a matrix."""
        shapes = set(map(np.shape, parts))
        if len(parts) > 1 and all(map(is_row, parts)) and len(shapes) == 1:
            return (
                stacked(parts) if self.choose("stack", "", "rows are joined") else np.vstack(parts)
            )
        if may_be_row and len(shapes) == 1 and len(parts) > 1 and np.ndim(parts[0]) < 2:
            if self.choose("row", "", "a list is a row"):
                return np.column_stack(parts)
        return stacked(parts)

    def _matrix(self, tree: Tree, local: Local) -> Value:
        rows = [row.args for row in tree.args]
        if not any(rows):
            raise Mismatch("a matrix is empty")
        if all(len(row) == 1 for row in rows) or len(rows) == 1:
            cells = tuple(cell for row in rows for cell in row)
            return self._in_line(self.each(cells, local), len(rows) == 1)
        if tree.has("dots"):
            return dots.matrix(self, rows, local)
        if (whole := products.of_blocks(self, rows, local)) is not None:
            return whole
        entries = [[self(cell, local) for cell in row] for row in rows]
        if len(set(map(len, entries))) > 1 or not all(is_number(c) for row in entries for c in row):
            raise Mismatch("a matrix needs one number in each place")
        return np.array(entries)

    def _bracket(self, tree: Tree, local: Local) -> Value:
        if tree.args[0].kind == "relation":  # Iverson's
            return self._indicator(tree, local)
        entries = as_matrix_of_entries(tree) if local.keys().isdisjoint("ij") else tree
        if entries is not tree and self.choose("entries", "", "brackets make a matrix of entries"):
            return self(entries, local)
        return self(tree.args[0], local)

    def _mended(self, tree: Tree, local: Local) -> Value:
        self.is_guess = True
        self.choose("mended", "a missing bracket or differential is supplied")
        return self(tree.args[0], local)

    def _indicator(self, tree: Tree, local: Local) -> Value:
        (condition,) = tree.args
        is_bare = condition.args[:1] == (VARIABLE,) and VARIABLE.text not in local
        if is_bare and self.scope.habits.has_sets:
            return subsets.as_set(self(condition.args[1], local))
        return np.float64(self.holds(condition, local))

    def _inner(self, tree: Tree, local: Local) -> Value:
        if self.scope.inner:
            return spaces.defined_inner(self, tree.args, local)
        self.note_inner(tree)
        try:
            return inner(*self.each(tree.args, _outside(local)))
        except NeedsVariable:
            return calculus.inner_of_functions(self, tree.args, local)

    def _norm(self, tree: Tree, local: Local) -> Value:
        if self.scope.inner and tree.kind == "norm":
            return np.sqrt(spaces.defined_inner(self, tree.args * 2, local))
        if tree.kind == "norm":
            self.note_inner(tree)
        elif (count := subsets.size_of_listed(self, tree.args[0], local)) is not None:
            return count
        try:
            whole = self(tree.args[0], local if tree.kind == "bars" else _outside(local))
        except NeedsVariable:
            if tree.kind == "bars":
                raise
            return np.sqrt(calculus.inner_of_functions(self, tree.args * 2, local))
        if isinstance(whole, frozenset):
            return np.float64(len(whole))
        value = flat(whole)
        if tree.kind == "bars":
            self.note_switches(whole)
            is_set = len(value) == subsets.SIZE and np.isin(value, (0, 1)).all()
            if self.scope.habits.has_sets and is_set:
                return value.sum()
            if np.ndim(whole) == 2 and len(whole) > 1:
                return np.linalg.det(whole)
        return np.linalg.norm(value, {"1": 1, "oo": np.inf}.get(tree.text))

    def _cases(self, tree: Tree, local: Local) -> Value:
        for value, condition in zip(tree.args[::2], tree.args[1::2], strict=True):
            if condition is NOTHING or condition == NOTHING or self.holds(condition, local):
                return self(value, local)
        return np.float64("nan")

    def _negative(self, tree: Tree, local: Local) -> Value:
        sign = -1.0 if tree.text == "-" or self.seed % 2 else 1.0
        return times(sign, self(tree.args[0], local))


def _is_mirrored(tree: Tree) -> bool:
    """As (phi(x), phi(y)) is: one map at two points."""
    calls = [arg.bare for arg in tree.args]
    is_pair = tree.text == "()" and [call.kind for call in calls] == ["call", "call"]
    return is_pair and calls[0].args[0] == calls[1].args[0]


def _outside(local: Local) -> Local:
    """An inner product takes whole functions, also under an integral."""
    return {name: value for name, value in local.items() if name != VARIABLE.text}


_METHODS: dict[str, Callable[[World, Tree, Local], Value]] = {
    **dict.fromkeys(("name", "sub", "upper"), World._name),
    **dict.fromkeys(("norm", "bars"), World._norm),
    **dict.fromkeys(("sum", "prod"), sums.accumulated),
    "number": World._number, "times": World._times, "slash": World._slash, "power": calls.power,
    "call": calls.call, "either": calls.either, "list": World._list, "matrix": World._matrix,
    "cases": World._cases, "negative": World._negative, "family": sums.gathered,
    "integral": calculus.integrated, "mean": calculus.averaged, "between": calculus.between,
    "derivative": calculus.differentiated, "limit": calculus.limit, "join": joined,
    "bracket": World._bracket, "mended": World._mended, "transpose": World._transpose,
    "inner": World._inner, "indicator": World._indicator,
    "infinity": lambda world, tree, local: np.float64("inf"),
    "add": lambda world, tree, local: world.total(world.each(tree.args, local)),
    "fraction": lambda world, tree, local: quotient(*world.each(tree.args, local)),
    "factorial": lambda w, tree, local: applied(w, Tree("function", "factorial", tree.args), local),
    "function": applied,
}  # fmt: skip
