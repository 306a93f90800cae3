"""Claims that look like definitions: a Gram matrix in numbers, a discriminant, an eigenvalue."""

from dataclasses import replace

import numpy as np

from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models.scope import (
    Definition,
    Scope,
    letter_of,
)
from symkern.worksheet.models.trials import FAILS, HOLDS, value_of
from symkern.worksheet.models.values import (
    Value,
    is_semidefinite,
    number,
)
from symkern.worksheet.models.world import World
from symkern.worksheet.prose import doubts, matrices, relations, spectra
from symkern.worksheet.prose.definitions import Key, define
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.prose.relations import Relation
from symkern.worksheet.report import (
    PLAUSIBLE,
    UNCHECKED,
    UNKNOWN,
    WRONG,
    Mark,
)


def as_gram_matrix(
    progress: Progress, relation: Relation, shape: tuple[Key, Definition]
) -> Mark | None:
    """A matrix of numbers, after points were chosen for a known kernel, claims to be theirs."""
    scope, (label, count), body = progress.scope, shape[0], relation.right.bare
    is_table = body.kind in ("matrix", "list") or matrices.is_written_out(body)
    if count or not is_table or np.ndim(matrix := value_of(scope, body)) != 2:
        return None
    is_usual = label in ("K", "G", "M", matrices.UNNAMED)
    kernel = label if (label, 2) in scope.definitions else scope.kernel if is_usual else None
    is_theirs = len(scope.chosen) == len(matrix) and not body.has("call")
    claim = replace(relation, left=name(matrices.GRAM))
    outcome = claim.tried(matrices.with_gram(scope, kernel)) if kernel and is_theirs else None
    progress.define(shape)
    scope.matrix = label
    if label == "K" and not scope.is_defined("k") and not body.has("call"):
        scope.lost["k"] = relation.line  # an arbitrary k would not have these values
    if outcome and outcome.status == HOLDS:
        progress.argument.note(scope, "=", relation.left, body, False, True)
        return Mark(PLAUSIBLE, [f"It is the Gram matrix of {kernel} at these points (numerical)."])
    if outcome and outcome.status == FAILS and not outcome.world.sampled:
        words = f"It was read as the Gram matrix of {kernel} at these points"
        others = (formula for formula in progress.formulas if formula.kind in ("power", "function"))
        is_sure = not any(kernel in formula.names for formula in others)  # as exp(-k) is
        return Mark(WRONG if is_sure else UNKNOWN, [f"{words}, but {outcome.detail} (numerical)."])
    return as_choice_of_kernel(scope, label, body) or Mark(
        UNCHECKED, [f"It was read as a definition of {label}."]
    )


def as_choice_of_kernel(scope: Scope, label: str, table: Tree) -> Mark | None:
    """The mark against numbers that are given to any kernel k_1, if no kernel has them."""
    kernel = matrices.arbitrary_kernel_of(scope, label)
    matrix = matrices.fixed_matrix(scope, table) if kernel else None
    if matrix is None or is_semidefinite(matrix, 1e-2 if "." in repr(table) else 1e-9):
        return None
    return Mark(WRONG, [f"It was read as a Gram matrix of {kernel}, but it is not semidefinite."])


def as_discriminant(
    progress: Progress, relation: Relation, shape: tuple[Key, Definition]
) -> Mark | None:
    """Of the last quadratic in one variable, in full or as a quarter of that."""
    quadratics = [
        (v, t)
        for t in progress.seen
        for v in ("lambda", "t", "alpha")
        if t.kind == "add" and Tree("power", "", (name(v), Tree("number", "2"))) in t.walk()
    ]
    if (
        "discriminant" not in progress.words
        or letter_of(shape[0][0]) not in ("Delta", "D")
        or not quadratics
    ):
        return None
    variable, quadratic = quadratics[-1]

    def discriminant(world: World) -> Value:
        low, c, high = (number(world(quadratic, {variable: np.float64(at)})) for at in (-1, 0, 1))
        return ((high - low) ** 2 / 4 - 2 * (high + low - 2 * c) * c) / 4 ** world.choose(
            "quarter", "", "it is a quarter of the discriminant"
        )

    trial = progress.scope.copy()
    trial.definitions["#discriminant", 0] = Definition(None, 0, compute=discriminant)
    claim = replace(relation, left=name("#discriminant"))
    outcome = claim.tried(trial)
    progress.define(shape)
    found = (
        relations.holding(trial, claim, outcome, False)
        if outcome.status == HOLDS
        else doubts.not_holding(trial, claim, outcome, False)
    )
    return Mark(found.status, [f"It was read as the discriminant in {variable}. ", *found.words])


def as_eigenvalue(progress: Progress, label: str, values: list[Tree]) -> Mark | None:
    scope = progress.scope
    is_pair = "eigenvalue" in progress.words and "+-" in repr(values)
    is_meant = letter_of(label) == "lambda" or is_pair
    if not is_meant or not scope.matrix or any(v.names - {"pi", "e"} for v in values):
        return None
    stamp = scope.definitions[scope.matrix, 0].line
    earlier = [
        found.body
        for (other, _), found in scope.definitions.items()
        if other != label and letter_of(other) == "lambda" and found.line == stamp
        if found.body in values and "+-" not in repr(found.body)
    ]
    test = spectra.has_eigenvalues(scope, [*filter(None, earlier), *values])
    if (mark := spectra.mark_of_any(*matrices.in_hand(scope, progress.mentioned), test)) is None:
        return None
    if "_" in label and len(values) == 1 and mark.status != WRONG:
        define(scope, (label, 0), Definition(values[0], stamp))
    return Mark(mark.status, [f"It was read as an eigenvalue of {scope.matrix}. ", *mark.words])
