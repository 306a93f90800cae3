"""The weights at which a quadratic form is least. Random ones seldom find a thin negative cone."""

import itertools

import numpy as np

from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.values import Mismatch, Undefined, Value, is_number
from symkern.worksheet.models.world import World

_CLEARLY_NEGATIVE = 1e-4  # as a share of the form's largest eigenvalue


def worst_weights(world: World, larger: Tree, smaller: Tree) -> dict[str, Value]:
    if (found := form_of(world, larger, smaller)) is None:
        return {}
    sizes, directions = np.linalg.eigh(found[1])
    is_negative = sizes[0] < -_CLEARLY_NEGATIVE * sizes[-1]
    return {found[0]: np.round(directions[:, 0], 3)} if is_negative else {}


def form_of(world: World, larger: Tree, smaller: Tree) -> tuple[str, Value] | None:
    """The name of the weights, and the matrix that the gap has if it is quadratic in them.

    The world has evaluated both sides.
    """
    scope = world.scope
    labels = [label for label in world.sampled if label in scope.habits.weights]
    if len(labels) != 1 or np.ndim(drawn := world.sampled[labels[0]][0]) != 1 or world.slack:
        return None
    (label,) = labels
    is_bound = label in scope.ranges or any(label in c.names for c in scope.conditions)
    if is_bound or scope.says(label, said.CENTRED, said.UNIT):
        return None

    def gap(weights: Value) -> Value:
        other = world.within(scope)
        other.fixed = {label: weights}
        try:
            sides = other(larger, {}), other(smaller, {})
        except (Mismatch, Undefined):
            return np.nan
        finally:
            world.steps += other.steps
        return np.real(sides[0] - sides[1]) if all(map(is_number, sides)) else np.nan

    units = np.eye(len(drawn))
    form = np.diag(list(map(gap, units)))
    for i, j in itertools.combinations(range(len(units)), 2):
        form[i, j] = form[j, i] = (gap(units[i] + units[j]) - form[i, i] - form[j, j]) / 2
    return (label, form) if np.isfinite(form).all() else None
