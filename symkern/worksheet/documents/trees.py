"""A formula as it was written. What its names stand for is left to those who use it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

INDEX_LETTERS = frozenset("ijklmnrs") | {"ell"}


class Unreadable(Exception):
    """The message says what to write instead."""


@dataclass(frozen=True)
class Tree:
    """The kinds, with their arguments:

    | Kind | Arguments |
    |---|---|
    | number, name, infinity, dots, slot | None. A slot is the dot of k(., x) |
    | sub, upper | A base and its indices, as in x_i and x^(i) |
    | add, times, fraction, power, negative, transpose, factorial | Operands |
    | join | Operands, with their sign as `text` |
    | slash | A numerator, the factor after the slash, and the factors that may or may not divide |
    | call, function | A head and its arguments; the arguments of the function that `text` names |
    | either | f(u) as a call, and as a product |
    | bracket, list, matrix | One formula; entries, with the brackets as `text`; rows, each a list |
    | norm, bars, inner, indicator, cases | What they enclose. Cases alternate values and tests |
    | sum, prod, integral, limit | A body, then what stands below and above the sign |
    | between, family | The same, for [F]_a^b and for (a_i)_{i=1}^n |
    | mean | An integral against a measure: a body, its set and the measure |
    | derivative | A body and the order, with the variable as `text` |
    | set | The names in a set that is given by a condition |
    | mended | A formula in which a missing bracket or dt was supplied |
    | relation | Its sides, with their signs as `text` |
    """

    kind: str
    text: str = ""
    args: tuple["Tree", ...] = ()

    def walk(self) -> Iterator["Tree"]:
        yield self
        for arg in self.args[:1] if self.kind == "either" else self.args:
            yield from arg.walk()

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(part.text for part in self.walk() if part.kind == "name")

    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(part.kind for part in self.walk())

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def replaced(self, changes: Mapping["Tree", "Tree"]) -> "Tree":
        if self in changes:
            return changes[self]
        return Tree(self.kind, self.text, tuple(arg.replaced(changes) for arg in self.args))

    @property
    def bare(self) -> "Tree":
        """Without brackets around it, and with f(u) as a call."""
        return self.args[0].bare if self.kind in ("bracket", "either") else self

    @cached_property
    def stem(self) -> tuple[str, tuple["Tree", ...]] | None:
        """The letter and the indices, if this is a name with or without any."""
        if self.kind == "name":
            return self.text, ()
        inner = self.args[0].stem if self.kind in ("sub", "upper") else None
        return inner and (inner[0], inner[1] + self.args[1:])

    @cached_property
    def label(self) -> str | None:
        """A name as it is looked up: K_1 and K^(1) are both "K_1"."""
        found = self.stem
        return found and labelled(found[0], [index.text for index in found[1]])


NOTHING, ONE = Tree("nothing"), Tree("number", "1")


VARIABLE = Tree("name", "#at")  # that of a function which is written without it, as 1_A is
WEIGHTED = "weighted"  # the text of a norm or an inner product that has a matrix as its subscript
MEASURES = ("mu", "nu", "P", "setP")


def name(text: str) -> Tree:
    return Tree("name", text)


def numeral(text: str) -> Tree:
    """As -2, 0.5 or 1/3 is typed."""
    parts = tuple(Tree("number", part) for part in text.removeprefix("-").split("/"))
    size = Tree("fraction", "", parts) if parts[1:] else parts[0]
    return Tree("negative", "-", (size,)) if text.startswith("-") else size


def labelled(letter: str, indices: list[str]) -> str:
    return f"{letter}_{''.join(indices)}" if indices else letter


def bound_by(below: Tree) -> list[str]:
    """The indices that stand under a sum: i and j for `i, j = 1` and for `1 <= i < j <= n`."""
    if below.kind == "relation" and below.text in ("=", "in", "subset"):
        return bound_by(below.args[0])
    if below.kind == "relation":
        sides = (
            below.args[1:-1]
            if len(below.args) > 2 and below.args[0].kind == "number"
            else below.args
        )
        first, *others = (index for side in sides for index in bound_by(side) or [""])
        return [index for index in [first, *(o for o in others if o in "ijklrs")] if index]
    if below.kind in ("list", "times", "bracket"):
        return list(dict.fromkeys(index for part in below.args for index in bound_by(part)))
    return [below.text] if below.kind == "name" else []


def free_indices(tree: Tree) -> list[str]:
    """The letters in subscripts that no sum binds, in order."""
    if tree.kind in ("sum", "prod", "family"):
        return [
            index for index in free_indices(tree.args[0]) if index not in bound_by(tree.args[1])
        ]
    own = [
        index.text
        for index in tree.args[1:]
        if tree.kind in ("sub", "upper") and index.kind == "name"
    ]
    parts = tree.args[:1] if tree.kind == "either" else tree.args
    return list(dict.fromkeys([*(index for part in parts for index in free_indices(part)), *own]))
