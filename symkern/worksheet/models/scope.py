"""What the text above a statement has said of its names, and how its part tends to use them."""

import math
import re
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from symkern.worksheet.documents.trees import Tree, bound_by
from symkern.worksheet.models.habits import POINTS, Habits

MAPS = ("phi", "psi", "Phi", "Psi")
FUNCTION_LETTERS = ("f", "g", "h", "p", "q", "F", *MAPS)
KERNEL, PSD, SYMMETRIC, ORTHOGONAL, DIAGONAL, MATRIX = (
    "kernel", "psd", "symmetric", "orthogonal", "diagonal", "matrix",
)  # fmt: skip
VECTOR, REAL, WHOLE, POINT, MAP, FUNCTION, UNIT = (
    "vector", "real", "whole", "point", "map", "function", "unit",
)  # fmt: skip
SPHERE, BALL, SIMPLEX, CORNERS = "sphere", "ball", "simplex", "corners"
CENTRED = "centred"  # a vector whose entries sum to 0
POLYNOMIAL, SIGNED = "polynomial", "signed"  # with no negative coefficient, and with any
Range = tuple[float, float]
EVERYWHERE, POSITIVE = (-math.inf, math.inf), (0.0, math.inf)


@lru_cache(maxsize=1024)
def letter_of(label: str) -> str:
    """K for K_1, K' and K with a tilde."""
    return re.sub(r"^[~^-]+|['_].*", "", label)


def is_kernel_name(label: str) -> bool:
    return letter_of(label) in ("k", "K", "kappa", "calK")


@dataclass(frozen=True)
class Definition:
    """`w_{ri}(x) = body` has two indices and a variable. Or `compute` gives the value in a world.

    `period` is the start and the length of the stretch over which the body repeats.
    """

    body: Tree | None
    line: int
    indices: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    compute: Callable[..., Any] | None = None
    period: Range | None = None
    is_supposed: bool = False  # it stood after "if", so a later line may give another
    is_inferred: bool = False  # no line states it, but one could hold in no other way
    is_curried: bool = False  # its first variable is written as a subscript, as in f_x(t)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self.body.names if self.body else ())

    @cached_property
    def open_names(self) -> frozenset[str]:
        """Those that a sum or an integral around its use may bind, as the t of G_t(x, y)."""
        parts = self.body.walk() if self.body else ()
        bound = (bound_by(p.args[1]) for p in parts if p.kind in ("sum", "prod", "family"))
        own = {*self.variables, *self.indices, *(POINTS if self.variables else ())}
        return self.names.difference(own, *bound)


@dataclass
class Scope:
    """`definitions` are kept by name and number of variables.

    `dimension` is that of a point: 0 for a number, -1 for any, and None where nothing says.
    `universal` names stand for anything of their kind. Of `lost` ones something was said, but not
    read.
    """

    habits: Habits = field(default_factory=Habits)
    definitions: dict[tuple[str, int], Definition] = field(default_factory=dict)
    qualities: dict[str, frozenset[str]] = field(default_factory=dict)
    ranges: dict[str, Range] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    conditions: list[Tree] = field(default_factory=list)
    universal: set[str] = field(default_factory=set)
    lost: dict[str, int] = field(default_factory=dict)
    dimension: int | None = None
    domain: Range | None = None
    is_discrete: bool = False
    region: str = ""  # SPHERE, BALL, SIMPLEX or CORNERS
    is_sorted: bool = False  # whether x_1 < x_2 < ...
    has_distinct_points: bool = False  # whether its part says anywhere that some differ
    has_derivatives: bool = False  # whether the words speak of them
    is_entrywise: bool | None = None  # what the words say of products of matrices
    inner: Definition | None = None  # of an inner product of functions
    zeros: dict[str, float] = field(default_factory=dict)  # where an arbitrary function vanishes
    null_points: dict[str, Tree] = field(default_factory=dict)  # where any kernel is to vanish
    kernel: str | None = None  # the one that the part is about
    matrix: str | None = None  # the last that was written out

    def copy(self) -> "Scope":
        return Scope(**{name: copy(value) for name, value in vars(self).items()})

    def declare(self, label: str, *qualities: str) -> None:
        self.qualities[label] = self.qualities.get(label, frozenset()) | set(qualities)

    def says(self, label: str, *qualities: str) -> bool:
        return not self.qualities.get(label, frozenset()).isdisjoint(qualities)

    def is_defined(self, label: str) -> bool:
        return any((label, count) in self.definitions for count in range(4))

    def is_point(self, letter: str) -> bool:
        return letter in self.habits.points or self.says(letter, POINT)

    @property
    def has_vectors(self) -> bool:
        return (
            self.habits.has_vectors or self.habits.has_sets
            if self.dimension is None
            else bool(self.dimension)
        )

    @property
    def chosen_weights(self) -> int:
        """How many were given values, if more than one was."""
        given = (
            at for at in range(2, 9) for c in self.habits.weights if self.is_defined(f"{c}_{at}")
        )
        return max(given, default=0)

    @property
    def chosen(self) -> list[str]:
        """The names of the points to which values were given."""
        letters = [
            p
            for p in sorted(self.habits.points)
            if (f"{p}_2", 0) in self.definitions or (f"{p}_1", 0) in self.definitions
        ]
        if letters:
            labels = [f"{letters[0]}_{at}" for at in range(12)]
        else:
            labels = [p for p in POINTS if p not in self.habits.weights]
        found = [label for label in labels if (label, 0) in self.definitions]
        return [
            label
            for label in found
            if not (self.definitions[label, 0].body or Tree("name")).names - {"pi", "e"}
        ]
