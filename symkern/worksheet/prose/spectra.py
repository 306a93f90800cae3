"""Eigenvalues and eigenvectors that a text states of a matrix in numbers."""

from collections.abc import Callable

import numpy as np

from symkern.worksheet.documents.trees import Tree
from symkern.worksheet.models.scope import Scope
from symkern.worksheet.models.values import Value, flat, is_number, is_symmetric, shown
from symkern.worksheet.prose.matrices import fixed_matrix, fixed_value
from symkern.worksheet.report import PLAUSIBLE, WRONG, Mark

# Whether a matrix is as the text says, and what it is like in truth.
Test = Callable[[Value], tuple[bool, str]]


def _with_sign(tree: Tree, sign: str) -> Tree:
    """With each ± as this sign."""
    args = tuple(_with_sign(arg, sign) for arg in tree.args)
    if tree.kind == "negative" and tree.text == "+-":
        return Tree("negative", "-", args) if sign == "-" else args[0]
    return Tree(tree.kind, tree.text, args)


def _precision(tree: Tree) -> float:
    places = (len(p.text.partition(".")[2]) for p in tree.walk() if p.kind == "number")
    return 1.5 * 10.0**-most if (most := max(places, default=0)) else 0.0


def _eigenvalues(matrix: Value) -> Value:
    return np.sort(np.real_if_close(np.linalg.eigvals(matrix)))


def has_eigenvalues(scope: Scope, trees: list[Tree], place: int | None = None) -> Test | None:
    """Each as often as it is listed. `place` is that of a lone one, in ascending order."""
    signed = [s for t in trees for s in dict.fromkeys(_with_sign(t, sign) for sign in "-+")]
    values = [fixed_value(scope, tree) for tree in signed]
    if not values or any(value is None or not is_number(value) for value in values):
        return None

    def test(matrix: Value) -> tuple[bool, str]:
        true = _eigenvalues(matrix)
        noise = (1e-13 if is_symmetric(matrix) else 1e-7) * np.abs(true).max()
        candidates, holds = true if place is None else true[[place]], True
        for at, (tree, value) in enumerate(zip(signed, values, strict=True)):
            gaps = np.sort(np.abs(candidates - value))
            repeats = min(signed[:at].count(tree), len(gaps) - 1)
            holds &= gaps[repeats] <= (_precision(tree) or max(1e-7 * abs(value), noise))
        return bool(holds), f"the eigenvalues are {shown(true)}"

    return test


def has_eigenvectors(
    scope: Scope, trees: list[Tree], eigenvalues: list[Tree], is_in_order: bool
) -> Test | None:
    """With these eigenvalues, if there is one for each."""
    vectors = [fixed_value(scope, tree) for tree in trees]
    stated = [fixed_value(scope, tree) for tree in eigenvalues if "+-" not in repr(tree)]
    if not vectors or any(v is None or is_number(v) for v in vectors) or "+-" in repr(trees):
        return None
    is_paired = len(stated) == len(vectors) and all(s is not None and is_number(s) for s in stated)
    allowed = 2 * max(map(_precision, [*trees, *eigenvalues])) or 1e-7

    def test(matrix: Value) -> tuple[bool, str]:
        size = np.linalg.norm(matrix, 2)
        for at, vector in enumerate(map(flat, vectors)):
            if len(vector) != len(matrix):
                return False, "its size is another"
            image = matrix @ vector
            factors = stated if is_paired else [image @ vector / (vector @ vector or 1)]
            factors = factors[at : at + 1] if is_paired and is_in_order else factors
            gap = min(np.abs(image - factor * vector).max() for factor in factors)
            if gap > allowed * (size + (allowed > 1e-7)) * max(
                allowed > 1e-7, np.abs(vector).max()
            ):
                return False, f"it takes {shown(vector)} to {shown(image)}"
        return True, ""

    return test


def has_minors(scope: Scope, trees: list[Tree]) -> Test | None:
    """The leading ones, in order."""
    values = [fixed_value(scope, tree) for tree in trees]
    if len(values) < 2 or any(value is None or not is_number(value) for value in values):
        return None

    def test(matrix: Value) -> tuple[bool, str]:
        sizes = range(1, len(matrix) + 1)
        true = np.array([np.linalg.det(matrix[:size, :size]) for size in sizes])
        noise = 1e-9 * np.cumprod(np.abs(matrix).max(axis=1)) + max(map(_precision, trees))
        runs = (slice(start, start + len(values)) for start in range(len(true) - len(values) + 1))
        holds = any((np.abs(true[run] - values) <= noise[run]).all() for run in runs)
        return holds, f"the leading minors are {shown(true)}"

    return test


def has_signs(present: tuple[int, ...], absent: tuple[int, ...], slack: float) -> Test:
    """Among its eigenvalues. One within `slack` of 0, as a share of the largest, may be absent."""

    def test(matrix: Value) -> tuple[bool, str]:
        true = _eigenvalues(matrix).real
        shares = true / (np.abs(true).max() or 1)
        holds = all((sign * shares).max() > 1e-13 for sign in present)
        holds = holds and all((sign * shares).max() <= slack for sign in absent)
        return holds, f"the eigenvalues are {shown(true)}"

    return test


def mark_of_any(scope: Scope, trees: list[Tree], test: Test | None) -> Mark | None:
    """It holds if it does of any of these matrices. None if none is given in numbers."""
    values = (fixed_matrix(scope, tree) for tree in trees)
    results = [test(value) for value in values if value is not None] if test else []
    if any(holds for holds, _ in results):
        return Mark(PLAUSIBLE, ["It holds as computed (numerical)."])
    return Mark(WRONG, [f"Here {results[0][1]} (numerical)."]) if results else None
