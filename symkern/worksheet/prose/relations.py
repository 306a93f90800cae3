"""Marks one link of a chain, with care that what fails is what the student meant."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.forms import worst_weights
from symkern.worksheet.models.scope import (
    EVERYWHERE,
    MAPS,
    Definition,
    Scope,
    is_kernel_name,
    letter_of,
)
from symkern.worksheet.models.trials import (
    HOLDS,
    UNTESTED,
    Outcome,
    Trial,
    compared,
    value_of,
)
from symkern.worksheet.models.values import MATRICES
from symkern.worksheet.models.world import World
from symkern.worksheet.prose import exact, namings
from symkern.worksheet.prose.definitions import Key, choices
from symkern.worksheet.report import PLAUSIBLE, PROVED, UNKNOWN, Mark

ORDERS = ("<", "<=", ">", ">=")
_IDENTITY_WORLDS, _INEQUALITY_WORLDS, _SEARCHED_WORLDS = 5, 42, 8
_ENTRYWISE = "It holds entry by entry, but not for the matrix product: say which is meant."


@dataclass(frozen=True)
class Relation:
    left: Tree
    sign: str
    right: Tree
    line: int
    is_of_matrices: bool = False  # its sign is that of the semidefinite order

    def tried(self, scope: Scope, is_existential: bool = False) -> Outcome:
        return self.trial(scope, is_existential).run()

    def trial(self, scope: Scope, is_existential: bool = False) -> Trial:
        def test(world: World) -> tuple[bool, str]:
            found = once(world)
            if found[0] and self.sign in (">=", "<=") and world.seed < _SEARCHED_WORLDS:
                sides = (self.left, self.right)[:: 1 if self.sign == ">=" else -1]
                world.fixed = {} if is_existential else worst_weights(world, *sides)
            return once(world) if world.fixed else found

        def once(world: World) -> tuple[bool, str]:
            world.sides = []
            values, seen = [], dict[Any, Any]()
            for side in (self.left, self.right):
                world.start_side()
                values.append(world(side, {MATRICES: True} if self.is_of_matrices else {}))
                world.sides.append(set(world.sampled))
                seen |= world.sampled
            world.sampled = seen
            return compared(world, self.sign, values[0], values[1], self.is_of_matrices)

        worlds = _IDENTITY_WORLDS if self.sign in ("=", "~") else _INEQUALITY_WORLDS
        return Trial(scope, test, worlds, is_existential or self.sign.startswith("!"))


def other_scopes(
    scope: Scope, relation: Relation, outcome: Outcome, elsewhere: dict[Key, Definition]
) -> Iterator[Scope]:
    """Those in which new names are chosen to fit, or have the definitions of other places."""
    sides = [*outcome.world.sides, set(), set()]
    new = {n for n in sides[1] - sides[0] if not outcome.world.sampled.get(n, (None, True))[1]}
    new = {n for n in new if n not in scope.universal and not is_kernel_name(n)}
    if "Lambda" in new and "X" in relation.right.names:  # the eigenvectors, and no data
        new.add("X")
    if relation.sign == "=" and new:
        yield from choices(scope, relation.left, new, relation.line)
    for old, named in ((relation.left, relation.right), (relation.right, relation.left)):
        if relation.sign == "=" and (found := namings.halves(scope, old, named, relation.line)):
            other = scope.copy()
            other.definitions[found[0]] = found[1]
            yield other
    missing = {
        key: found
        for key, found in elsewhere.items()
        if not scope.is_defined(key[0]) and found.body != relation.right  # or it proves itself
        if not (scope.is_point(key[0]) and found.names)  # x = y is one case
        if found.names or key[0] not in sides[0] & sides[1]  # and so is a = 0
    }
    names = (
        {letter_of(label) for label in outcome.world.sampled}
        | relation.left.names
        | relation.right.names
    )
    if wanted := {key: found for key, found in missing.items() if letter_of(key[0]) in names}:
        for extra in (wanted, missing):
            other = scope.copy()
            other.definitions |= extra
            yield other


def other_sizes(scope: Scope, relation: Relation, outcome: Outcome) -> Iterator[Scope]:
    """Those with numbers for vectors or the reverse, or with as many points as are written out."""
    if outcome.status == UNTESTED and scope.dimension is None and outcome.count >= 0:
        yield replace(scope, dimension=0 if scope.has_vectors else -1)
    parts = [part for side in (relation.left, relation.right) for part in side.walk()]
    listed = {scope.habits.listed, *scope.habits.weights}
    places = {p.args[-1].text for p in parts if p.kind == "sub" and p.args[0].text in listed}
    is_whole = any(p.kind == "name" and p.text in "KG" for p in parts)
    if outcome.status != HOLDS and is_whole and places in ({"1", "2"}, {"1", "2", "3"}):
        if not any(part.kind in ("dots", "sum") for part in parts):
            yield replace(scope, sizes=scope.sizes | {"#points": len(places)})


def leaves_the_domain(scope: Scope, relation: Relation) -> bool:
    """Whether the kernel in hand is taken at a chosen point that is not in its domain."""
    low, high = scope.domain or EVERYWHERE
    parts = (part for side in (relation.left, relation.right) for part in side.walk())
    calls = (part for part in parts if part.kind == "call" and part.args[0].label == scope.kernel)
    points = (p for call in calls for p in call.args[1:] if not p.names or p.label in scope.chosen)
    values = (value_of(scope, point) for point in points) if scope.domain else ()
    return any(v is not None and (np.min(v) < low or np.max(v) > high) for v in values)


def reading_of(outcome: Outcome) -> str:
    return f" It was read so: {'; '.join(outcome.reading)}." if outcome.reading else ""


def holding(scope: Scope, relation: Relation, outcome: Outcome, is_existential: bool) -> Mark:
    if outcome.world.reading.get("entrywise") and scope.is_entrywise is None:
        return Mark(UNKNOWN, [_ENTRYWISE])
    is_positive = bool(outcome.world.reading.get("signs"))
    is_usual = set(outcome.world.reading) <= {"signs"} and not is_existential
    is_usual = is_usual and not relation.is_of_matrices
    if is_usual and relation.sign in ("=", "<", "<=", ">", ">=") and not outcome.world.rounding:
        if exact.is_proved(scope, relation.sign, relation.left, relation.right, is_positive):
            return Mark(PROVED, [f"It holds (exact).{reading_of(outcome)}"])
    tested = (
        "in an example"
        if is_existential
        else f"in {outcome.count} examples"
        if outcome.world.sampled
        else "as computed"
    )
    return Mark(
        PLAUSIBLE, [f"It was not proved, but it holds {tested} (numerical).{reading_of(outcome)}"]
    )


def note_universal(scope: Scope, outcome: Outcome) -> None:
    """A name that stood for anything in a line that holds stands for anything in the next."""
    if outcome.status == HOLDS:
        is_open = lambda label: label in ("K", "k", "G", "M", "kappa", *MAPS)  # noqa: E731
        scope.universal |= {label for label in outcome.world.sampled if not is_open(label)}
