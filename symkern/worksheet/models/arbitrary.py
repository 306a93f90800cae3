"""Values for the names that a solution leaves arbitrary: kernels, maps, matrices and numbers."""

import itertools
from typing import TYPE_CHECKING

import numpy as np

from symkern.worksheet.documents.trees import INDEX_LETTERS, MEASURES, VARIABLE, Tree
from symkern.worksheet.models import calculus, drawing, samples, subsets
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import MAPS, is_kernel_name, letter_of
from symkern.worksheet.models.values import (
    MATRICES,
    PAIR,
    SLOT,
    Identity,
    Mismatch,
    NeedsVariable,
    Value,
    flat,
    inner,
    is_number,
    number,
    spectrum,
    stacked,
    transposed,
)  # fmt: skip

if TYPE_CHECKING:
    from symkern.worksheet.models.names import Names
    from symkern.worksheet.models.world import Local


def arbitrary_call(
    names: "Names", label: str, arguments: tuple[Value, ...], is_indexed: bool
) -> Value:
    world, letter = names.world, letter_of(label)
    points = [argument for argument in arguments if argument is not SLOT]
    if (
        len(points) < len(arguments)
        or is_kernel_name(label)
        and len(points) == 1
        and label[-2:-1] == "_"
        and label[-1] in POINTS
    ):
        return names.section(label, points[0])
    if _is_derivative(names, label, points):
        base, order = label.rstrip("'"), label.count("'")
        # Its values at the ends may be given in words.
        world.is_guess |= not names.scope.is_defined(base) and base not in names.scope.zeros
        return calculus.slope(world, lambda at: names.called(base, at), number(points[0]), order)
    if names.scope.habits.has_sets and label in MEASURES and len(points) == 1:
        return subsets.masses(world, label) @ subsets.as_set(points[0])
    if len(points) == 2 and letter not in MAPS:
        twin = label.replace(letter, letter.swapcase(), 1)
        if is_kernel_name(label) and (twin, 2) in names.scope.definitions.keys() - set(names.open):
            return names.called(twin, *points)
        return inner(*(names.features(label, point) for point in points))
    point = stacked(points)
    world.noted(label, None, False)
    is_map = (
        names.scope.says(label, said.MAP)
        or label in names.scope.habits.vectors
        and label in names.scope.habits.indexed
        or letter in MAPS
        and not names.scope.says(label, said.FUNCTION)
    )
    if (
        is_map
        or is_indexed
        or not names.scope.says(label, said.FUNCTION)
        and world.choose(label, "", f"{label} has vectors as values")
    ):
        kernel = names.scope.kernel
        is_free = (
            kernel is not None
            and (kernel, 2) not in names.open
            and letter in MAPS
            and "_" not in label
        )
        owners = _owners(names, kernel, label) if kernel and is_free else []
        options = [f"{label} is a feature map of {owner}" for owner in owners]
        if owners and (at := world.choose(f"map {label}", *options, "")) < len(owners):
            return names.section(owners[at], points[0])
        found = samples.features(world.seed, label.replace("Phi", "phi"), point, world.size)
        is_unit = any(names.scope.says(label.replace(letter, k), said.UNIT) for k in "kK")
        return found / np.linalg.norm(found) if is_unit and letter in MAPS else found
    if names.scope.habits.has_sections:
        section = names.section(names.scope.kernel or "k", points[0])
        return inner(_element(names, label), section)
    if len(point) == 1 and names.scope.says(label, said.SIGNED):
        first, second = (samples.polynomial(world.seed, label + end, point[0]) for end in "+-")
        return first - second
    if len(point) == 1 and (
        names.scope.says(label, said.POLYNOMIAL)
        or letter in "pq"
        and not world.choose(label + "()", "", f"{label} is any function")
    ):
        return samples.polynomial(world.seed, label, point[0])
    value = samples.features(world.seed, label, point, 1)[0]
    if (zero := names.scope.zeros.get(label)) is not None:
        return value - samples.features(world.seed, label, np.float64(zero), 1)[0]
    is_positive = names.scope.ranges.get(label, said.EVERYWHERE)[0] >= 0
    if not is_positive and names.scope.habits.needs_domain and label not in names.scope.ranges:
        is_positive = bool(world.choose("values", "", "the functions are positive"))
    return abs(value) + 0.1 if is_positive else value


def _is_derivative(names: "Names", label: str, points: list[Value]) -> bool:
    base, scope = label.rstrip("'"), names.scope
    if (
        base == label
        or len(points) != 1
        or np.ndim(points[0])
        or is_kernel_name(label)
        and not scope.is_defined(base)
    ):
        return False
    is_likely = (
        scope.has_derivatives or (base, 1) in scope.definitions and letter_of(base) not in MAPS
    )
    return is_likely and not names.world.choose(label, f"{label} is a derivative", "")


def _owners(names: "Names", kernel: str, label: str) -> list[str]:
    """The kernel in hand and those that it is made of, unless it is made of the map."""
    definitions = names.scope.definitions
    definition = definitions.get((kernel, 2)) or definitions.get((kernel, 0))
    if definition is None or definition.body is None or letter_of(label) in definition.names:
        return []
    calls = (
        part.args[0].label if part.kind == "call" else part.label
        for part in definition.body.walk()
        if part.kind == "call" or part.kind == "sub" and not definition.variables
    )
    parts = [part for part in dict.fromkeys(calls) if part and is_kernel_name(part)]
    if any(label in found.names for key, found in definitions.items() if key[0] in parts):
        return []
    is_ingredient = any(label in d.names for key, d in definitions.items() if key[0] in MAPS)
    return parts if is_ingredient and parts else [kernel, *parts]


def _element(names: "Names", label: str) -> Value:
    size = len(names.section(names.scope.kernel or "k", names.world.point("x")))
    return samples.numbers(names.world.seed, label, size, said.EVERYWHERE, 1.0)


def arbitrary(names: "Names", label: str, local: "Local", indices: int) -> Value:
    """A name with no definition, which is followed by so many `indices`."""
    world, scope, letter = names.world, names.scope, letter_of(label)
    if letter in ("partial", "nabla"):
        raise Mismatch("write a derivative as a fraction, such as df/dx")
    if label == VARIABLE.text:
        raise NeedsVariable("a function stands without its variable")
    if scope.habits.has_sets and (members := subsets.named(world, label)) is not None:
        return members
    if (entries := _chosen_entries(names, label, local)) is not None:
        return entries
    if label == "lambda" and indices and scope.matrix:
        sizes = spectrum(world(Tree("name", scope.matrix), {}))[0]
        return sizes[:: -1 if world.choose("ascending", "", "the eigenvalues ascend") else 1]
    if label in ("pi", "e") and not indices and label not in scope.ranges:
        return np.float64(np.pi if label == "pi" else np.e)
    if letter in ("I", "delta") and indices == 2 or letter == "I" and not indices:
        return Identity()
    if label == "e" and indices and not world.choose("basis", "e_i is a unit vector", ""):
        return np.eye(drawing.length_of(world, label))
    if label in ("one", "one_n", "J") or letter == "one":
        ones = np.ones(world.count)
        return (
            np.outer(ones, ones)
            if world.choose(label, "", "1 is a matrix of ones") != (label == "J")
            else ones
        )
    if label == "i" and "#index" not in local:
        options = ["i is the imaginary unit", ""][:: -1 if scope.habits.counts_by_i else 1]
        may_count = scope.habits.counts_by_i or "i" in scope.habits.exponents
        if options[world.choose("i", *options[: 1 + may_count])]:
            return 1j
    if (
        label == "k"
        and not indices
        and ("#index" in local or world.choose("k", "", "k is a number"))
    ):
        return drawing.whole(world, label)
    if label == "k" and not indices and "k" in scope.habits.exponents - scope.habits.called:
        return drawing.whole(world, label)
    is_count = label == "M" and ("#index" in local or label in scope.habits.counts)
    if _is_kernel(names, label) and not is_count:
        return _bare_kernel(names, label, local, indices)
    if is_kernel_name(label) or letter in ("calH", "calX", "setR"):
        raise Mismatch(f"{label} is no number, vector or matrix")
    is_weights = label in scope.habits.weights and "#argument" not in local
    if scope.is_point(label) and not (
        is_weights and not world.choose(label, f"{label} holds weights", "")
    ):
        return world.noted(label, world.point(label), True)
    if not indices and (
        label in INDEX_LETTERS - {"r", "s", "l", "ell"} | scope.habits.counts
        or scope.says(label, said.WHOLE)
        or "#index" in local
    ):
        return drawing.whole(world, label)
    if label in ("X'", "Phi'") and label not in scope.habits.points:
        return transposed(world(Tree("name", letter), local))
    if letter in (*MAPS, "X") and not scope.says(label, said.REAL):
        return _design(names, label)
    if scope.inner and letter in "fgh" and not indices:
        return names.called(label, world(VARIABLE, local))
    if letter in "fgh" and scope.habits.has_sections and not indices:
        return world.noted(label, _element(names, label), False)
    is_function = letter in scope.habits.functions or (label, 1) in scope.definitions
    if is_function and not indices and label not in scope.habits.exponents:
        return _bare_function(names, label, local)
    return drawing.sample(world, label, indices)


def _chosen_entries(names: "Names", label: str, local: "Local") -> Value:
    """The vector c, once c_1, c_2 and so on were given values; or else None."""
    scope = names.scope
    if label not in scope.habits.weights | scope.habits.columns or "#argument" in local:
        return None
    labels = list(itertools.takewhile(scope.is_defined, (f"{label}_{at}" for at in range(1, 9))))
    if len(labels) < 2 or label in POINTS and scope.kernel and label not in scope.habits.weights:
        return None
    entries = [names.world(Tree("name", own), local) for own in labels]
    return stacked(entries) if all(map(is_number, entries)) else None


def _bare_function(names: "Names", label: str, local: "Local") -> Value:
    """Its values at the points of a Gram matrix, or the function as a whole."""
    names.world.is_guess = True
    if VARIABLE.text in local:
        return names.called(label, local[VARIABLE.text])
    if names.world.choose(f"bare {label}", f"{label} holds its values at the points", ""):
        raise NeedsVariable(f"{label} stands without its variable")
    return stacked([names.called(label, point) for point in names.points()])


def _is_kernel(names: "Names", label: str) -> bool:
    if is_kernel_name(label) or (label, 2) in names.scope.definitions:
        return True
    is_gram = letter_of(label) in ("G", "M") and not names.scope.says(label, said.REAL, said.MATRIX)
    is_gram = is_gram and label not in names.scope.ranges
    return is_gram or names.scope.says(label, said.KERNEL)


def _bare_kernel(names: "Names", label: str, local: "Local", indices: int) -> Value:
    """Its Gram matrix, or its value at the points in hand."""
    written, letter = label, letter_of(label)
    if label == "K" and not names.scope.is_defined("K") and names.scope.is_defined("k"):
        label = "k"
    if letter in ("G", "M") and not names.scope.is_defined(label):
        label = label.replace(letter, "K", 1)
        label = names.scope.kernel if label == "K" and names.scope.kernel else label
    if label[-2:-1] == "_" and label[-1] in POINTS and names.scope.inner:
        return names.called(
            label[:-2], *(names.world(p, local) for p in (Tree("name", label[-1]), VARIABLE))
        )
    if label[-2:-1] == "_" and label[-1] in POINTS and names.scope.habits.has_sections:
        return names.section(label[:-2], names.value(Tree("name", label[-1]), local))
    if names.scope.says(written, said.MATRIX) and not names.scope.is_defined(label):
        return drawing.sample(names.world, written, 2)
    if MATRICES in local and letter.isupper():
        return names.gram(label)
    if PAIR in local and not indices:
        return names.called(label, *local[PAIR])
    options = [f"{written} is a Gram matrix", f"{written} is its value at two points"][
        :: -1 if letter.islower() else 1
    ]
    is_matrix = indices or names.scope.is_entrywise is False and letter.isupper()
    if is_matrix or options[names.world.choose(f"bare {letter}", *options)].endswith("matrix"):
        return names.gram(label)
    second = ("y", "z", "x'")[names.world.choose("second point", "", "", "")]
    return names.called(label, *(names.world(Tree("name", p), local) for p in ("x", second)))


def _design(names: "Names", label: str) -> Value:
    """The matrix with a point, or its features, in each row."""
    name = label.replace("Phi", "phi").replace("Psi", "psi")
    name = label if names.scope.is_defined(label) else name
    rows = np.array([flat(p if label == "X" else names.called(name, p)) for p in names.points()])
    return rows.T if names.world.choose("design", "", "the points stand in columns") else rows
