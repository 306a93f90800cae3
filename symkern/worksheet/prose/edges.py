"""Where a relation that holds in general may still fail: at equal points, or in a null direction.

Students often leave these cases out on purpose, so a failure there is a doubt and no fault.
"""

from contextlib import suppress

import numpy as np

from symkern.worksheet.models.forms import form_of
from symkern.worksheet.models.trials import Outcome, compared
from symkern.worksheet.models.values import Mismatch, Undefined, is_number
from symkern.worksheet.models.world import TooLong, World
from symkern.worksheet.prose.relations import Relation

_WITHOUT_VALUE = (Mismatch, Undefined, TooLong, np.linalg.LinAlgError)
_NOISE = 1e-13  # of rounding, as a share of the terms
_AT_EQUAL_POINTS = "It fails where the points are equal. Say that they differ, if that is meant."
_NOT_STRICT = "Its sides may be equal, so it holds only with ≥ or ≤."


def doubt_at_the_edge(relation: Relation, outcome: Outcome) -> str | None:
    """Of a relation that held in every example."""
    scope = outcome.world.scope
    names = outcome.world.sampled.keys() - scope.habits.weights
    points = [label for label in names if scope.is_point(label.split("_")[0])]
    is_of_table = any(d.compute and key[1] == 2 for key, d in scope.definitions.items())
    is_exact = outcome.world.slack <= 1e-4 and relation.sign in ("=", "<", ">")
    if len(points) < 2 or is_of_table or not is_exact:
        return None
    may_coincide = not (scope.has_distinct_points or scope.is_sorted or scope.conditions)
    for is_collapsed in (False, True)[relation.sign == "=" : 1 + may_coincide]:
        world = World(scope, outcome.world.reading, 0)
        world.is_collapsed = is_collapsed
        with (
            suppress(*_WITHOUT_VALUE),
            np.errstate(all="ignore"),
        ):
            if doubt := _doubt_in(world, relation):
                return doubt
    return None


def _doubt_in(world: World, relation: Relation) -> str | None:
    left, right = world(relation.left, {}), world(relation.right, {})
    if relation.sign == "=":
        is_smooth = not any(side.has("derivative") for side in (relation.left, relation.right))
        return _AT_EQUAL_POINTS if is_smooth and not compared(world, "=", left, right)[0] else None
    if not (is_number(left) and is_number(right)) or np.isinf([left, right]).any():
        return None
    if abs(left - right) <= _NOISE * max(abs(left), world.largest) and world.is_collapsed:
        return _NOT_STRICT
    if (found := form_of(world, relation.left, relation.right)) is None:
        return None
    weights, sizes = world.sampled[found[0]][0], np.abs(np.linalg.eigvalsh(found[1]))
    is_quadratic = abs(weights @ found[1] @ weights - left + right) <= 1e-9 * sizes.max()
    return _NOT_STRICT if is_quadratic and sizes.min() <= _NOISE * sizes.max() else None
