"""Eigenvalues that a text states of the integral operator of the kernel in hand."""

import re

import numpy as np

from symkern.numeric.quadrature import gauss_legendre
from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models.scope import Definition, Scope
from symkern.worksheet.models.values import Value, is_number, number, shown
from symkern.worksheet.models.world import World
from symkern.worksheet.prose.matrices import fixed_matrix, fixed_value
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.report import PLAUSIBLE, UNKNOWN, WRONG, Mark

# For min(x, y), so many nodes give the eigenvalues above that share of the largest to 0.5%.
_NODES, _ERROR, _SMALLEST = 40, 0.04, 0.03
_OF_A_MEASURE = re.compile(r"measure|weight|densit|uniform|normali[sz]ed|period|circle")


def _eigenvalues(scope: Scope, low: float, high: float, count: int) -> Value:
    """By Nyström's method, in descending order. None if the kernel has anything arbitrary."""
    nodes, weights = gauss_legendre(count)
    points, roots = low + (high - low) * nodes, np.sqrt((high - low) * weights)

    def weighted(world: World) -> Value:
        rows = [
            [number(world.names.called(scope.kernel or "", a, b)) for b in points] for a in points
        ]
        return roots * np.array(rows) * roots[:, None]

    other = scope.copy()
    other.definitions["#operator", 0] = Definition(None, 0, compute=weighted)
    matrix = fixed_matrix(other, name("#operator"))
    return None if matrix is None else np.linalg.eigvalsh(matrix)[::-1]


def mark_of_operator(progress: Progress, trees: list[Tree]) -> Mark | None:
    """A formula in n is taken at n = 1."""
    scope = progress.scope
    low, high = scope.domain or (-np.inf, np.inf)
    is_of_function = (
        (scope.kernel, 2) in scope.definitions and not scope.matrix and not scope.chosen
    )
    if not is_of_function or np.isinf(high - low) or scope.has_vectors or scope.is_discrete:
        return None
    first = [tree.replaced({name(n): Tree("number", "1") for n in "jkmn"}) for tree in trees]
    values = [fixed_value(scope, tree) for tree in first]
    if not values or any(value is None or not is_number(value) for value in values):
        return None
    true, rough = (_eigenvalues(scope, low, high, count) for count in (_NODES, _NODES // 2))
    if true is None or rough is None:
        return None
    floor = _SMALLEST * np.abs(true).max()
    leading = true[true > floor]
    if len(leading) > len(rough) or not np.allclose(rough[: len(leading)], leading, _ERROR, 0):
        return Mark(UNKNOWN, ["The kernel is too narrow for its eigenvalues to be tested."])
    tested = [value for value in values if abs(value) > floor]
    if all(np.abs(true - value).min() <= _ERROR * abs(value) for value in tested):
        return Mark(PLAUSIBLE, ["The operator has about these (numerical)."]) if tested else None
    words = f"On this interval the operator has about the eigenvalues {shown(true[:3].round(4))}."
    has_operator = "operator" in progress.words or any(t.has("integral") for t in progress.seen)
    is_scaled = all(np.abs(true / (high - low) - v).min() <= _ERROR * abs(v) for v in tested)
    is_sure = has_operator and not is_scaled and not _OF_A_MEASURE.search(progress.words)
    return Mark(WRONG if is_sure else UNKNOWN, [words])
