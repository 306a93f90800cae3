"""Draws the points, whole numbers, vectors and matrices of a world, as the text describes them."""

import math
from typing import TYPE_CHECKING

import numpy as np

from symkern.worksheet.models import samples, subsets
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.scope import letter_of
from symkern.worksheet.models.values import Mismatch, Value

if TYPE_CHECKING:
    from symkern.worksheet.models.world import World


def point(world: "World", label: str) -> Value:
    scope = world.scope
    if label in world.fixed:
        return world.fixed[label]
    label = "x" if world.is_collapsed and label not in scope.ranges else label
    within = scope.ranges.get(label, scope.domain)
    if within is None and scope.habits.needs_domain:
        options = ("", "the points are positive", "the points lie in (0, 1)")
        within = [said.EVERYWHERE, said.POSITIVE, (0.0, 1.0)][world.choose("domain", *options)]
    size = scope.dimension if scope.dimension and scope.dimension > 0 else world.size
    if scope.dimension is None and scope.has_vectors and (count := scope.habits.coordinates):
        size = count if world.choose("size", "", f"the points have {count} coordinates") else size
    found = samples.numbers(
        world.seed,
        label,
        size,
        within or said.EVERYWHERE,
        world.scale * (1 + 4 * scope.is_discrete),
    )
    if scope.habits.has_sets:
        return 1.0 * (samples.uniform(world.seed, label)[: subsets.SIZE] < 0.6)
    found = np.ceil(found) if scope.is_discrete else found
    found = _in_region(found if scope.has_vectors else found[:1], scope.region)
    return found if scope.has_vectors else found[0]


def _in_region(vector: Value, region: str) -> Value:
    match region:
        case said.SPHERE:
            return vector / np.linalg.norm(vector)
        case said.BALL:
            return vector / np.sqrt(1 + vector @ vector)
        case said.SIMPLEX:
            return np.abs(vector) / np.abs(vector).sum()
        case said.CORNERS:
            return 1.0 * (np.sin(99 * vector) > 0)
    return vector


def whole(world: "World", label: str) -> Value:
    scope = world.scope
    low, high = scope.ranges.get(label, (1, math.inf))
    if label in scope.habits.counts and not any(label in c.names for c in scope.conditions):
        if scope.habits.has_sets and not scope.habits.weights:
            return np.float64(subsets.SIZE)
        is_dimension = label == "d" and (scope.dimension or 0) > 0
        return np.float64(scope.dimension if is_dimension else world.count)
    options = range(max(0, math.ceil(low)), int(min(high, max(low, 1) + world.count - 1)) + 1)
    if not options:
        raise Mismatch(f"{label} is not a whole number")
    at = int(samples.uniform(world.seed, label)[0] * len(options))
    return world.noted(label, np.float64(options[at]), True)


def sample(world: "World", label: str, indices: int) -> Value:
    """An arbitrary number, vector or matrix, by what was said of it or by its letter."""
    scope, letter = world.scope, letter_of(label)
    if label in world.fixed:
        return world.noted(label, world.fixed[label], True)
    if letter == "Lambda":  # its diagonal is lambda
        sizes = samples.numbers(
            world.seed, label.replace("L", "l"), world.count, said.POSITIVE, 1.0
        )
        return world.noted(label, np.diag(sizes), False)
    kinds = [
        q
        for q in (said.ORTHOGONAL, said.DIAGONAL, said.PSD, said.SYMMETRIC, said.MATRIX)
        if scope.says(label, q)
    ]
    is_capital = (
        letter[0].isupper()
        and not scope.says(label, said.REAL, said.VECTOR)
        and label not in scope.ranges
    )
    size = scope.sizes.get(label) or length_of(world, label)
    is_matrix = kinds or indices == 2 or is_capital and label in scope.habits.matrices
    if is_capital and not kinds and label in scope.habits.columns & set("CVYZ") and not indices:
        if world.choose(label, "", f"{label} is a vector"):
            return world.noted(
                label, samples.numbers(world.seed, label, size, said.EVERYWHERE, 1.0), False
            )
    if is_matrix or is_capital and not world.choose(label, "", f"{label} is a number"):
        usual = said.ORTHOGONAL if letter in "QUV" else said.DIAGONAL if letter == "D" else said.PSD
        is_frame = is_capital or letter in "uvqe"  # as where u_i is a vector, below
        usual = usual if is_capital else said.ORTHOGONAL
        quality = kinds[0] if kinds else usual if is_frame else None
        return world.noted(label, samples.matrix(world.seed, label, size, quality), False)
    if label in scope.habits.exponents and not indices and not scope.says(label, said.REAL):
        if scope.ranges.get(label, said.POSITIVE)[1] > 3 and world.choose(
            label, "", f"{label} is whole"
        ):
            return whole(world, label)
    is_weights = label in scope.habits.weights or scope.says(label, said.VECTOR)
    within = scope.ranges.get(label)
    if within is None:
        is_positive = label not in scope.habits.weights and world.choose(
            "signs", "", "the constants are positive"
        )
        is_positive = is_positive or letter in ("sigma", "ell") or letter == "lambda" and indices
        within = said.POSITIVE if is_positive else said.EVERYWHERE
    is_tested = any(label in condition.names for condition in scope.conditions)  # as in |b| > 2
    scale = 3 * world.scale if is_tested else max(1.0, world.scale * (label in scope.ranges))
    found = samples.numbers(world.seed, label, size, within, scale)
    if scope.says(label, said.CENTRED, said.UNIT):
        found = found - found.mean() if scope.says(label, said.CENTRED) else found
        return world.noted(
            label, found / np.linalg.norm(found) if scope.says(label, said.UNIT) else found, True
        )
    if indices and not is_weights and world.choose(f"{label}_i", "", f"each {label}_i is a vector"):
        return world.noted(
            label,
            samples.matrix(world.seed, label, size, said.ORTHOGONAL if letter in "uvqe" else None),
            False,
        )
    if indices or is_weights:
        return world.noted(label, found, label in scope.habits.weights)
    is_vector = not scope.says(label, said.REAL) and is_vector_name(world, label)
    return world.noted(label, found if is_vector else found[0], False)


def is_vector_name(world: "World", label: str) -> bool:
    options = ["", f"{label} is a vector"]
    is_usual = letter_of(label) in ("u", "v", "w", "mu", "omega") and world.scope.has_vectors
    if label in world.scope.habits.columns:
        return True
    if is_usual or label in world.scope.habits.vectors:
        return not world.choose(label + " shape", *options[::-1])
    return label not in world.scope.ranges and bool(world.choose(label + " shape", *options))


def length_of(world: "World", label: str) -> int:
    dimension = world.scope.dimension or 0
    if dimension <= 0 or dimension == world.count:
        return world.count
    sizes = [world.count, dimension][:: 1 if label in world.scope.habits.weights else -1]
    return sizes[world.choose(f"length {label}", "", "")]
