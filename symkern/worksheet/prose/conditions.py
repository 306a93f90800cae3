"""Claims that turn on a constant, as "a kernel if a >= 0" and "only if" do."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from symkern.worksheet.documents.sentences import Clause
from symkern.worksheet.documents.trees import Tree, name, numeral
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.functions import LEAST_EIGENVALUE
from symkern.worksheet.models.scope import Definition, Scope
from symkern.worksheet.models.values import Mismatch, Undefined
from symkern.worksheet.models.world import World
from symkern.worksheet.prose import verdicts
from symkern.worksheet.prose.conclusions import Conclusion
from symkern.worksheet.prose.declarations import declare_bounds
from symkern.worksheet.report import PLAUSIBLE, PROVED, UNKNOWN, WRONG, Mark

_SIZES = ("1", "2", "3", "1/2", "3/2", "1/4", "3/4", "10")
_VALUES = ("0", *(sign + size for size in _SIZES for sign in ("", "-")))
_BESIDE = 1e-6


def refuted_under(conclusion: Conclusion, scope: Scope) -> Mark | None:
    """The mark against it, if either half of what it claims is false."""
    condition = conclusion.condition
    if condition is None or conclusion.is_denied or conclusion.is_vague or not condition.links:
        return None
    scope = scope.copy()
    scope.conditions = [c for c in scope.conditions if c.args != tuple(condition.trees)]
    scope.conditions = [c for c in scope.conditions if c.args[0].text != LEAST_EIGENVALUE]
    bounded = scope.copy()
    names = {label for tree in condition.trees for label in tree.names}
    is_bounded = declare_bounds(condition, bounded) and names <= bounded.ranges.keys()
    if conclusion.is_sufficient and is_bounded:
        if (truth := verdicts.truth_of(conclusion, bounded)) and truth.status == WRONG:
            return truth
    if len(names) != 1 or len(condition.subjects) != 1 or scope.is_point(min(names)):
        return None
    marks = list(_marks_at_values(conclusion, scope, condition, min(names), not is_bounded))
    return min(marks, key=lambda mark: mark.status != WRONG, default=None)


def _marks_at_values(
    conclusion: Conclusion, scope: Scope, condition: Clause, label: str, is_open: bool
) -> Iterator[Mark]:
    """`is_open` says that the values which meet the condition have not been tried."""
    test = Tree("relation", " ".join(link.sign for link in condition.links), tuple(condition.trees))
    low, high = scope.ranges.get(label, said.EVERYWHERE)
    is_whole = scope.says(label, said.WHOLE) or label in scope.habits.exponents

    def is_met(value: float) -> bool | None:
        with suppress(Mismatch, Undefined), np.errstate(all="ignore"):
            return World(scope, {}, 0).holds(test, {label: np.float64(value)})
        return None

    for text in _VALUES if not scope.is_defined(label) else ():
        value = float(Fraction(text))
        if not low < value < high or is_whole and (value % 1 or value < 1):
            continue
        is_claimed = is_met(value)
        is_tried = conclusion.is_sufficient and is_open if is_claimed else conclusion.is_necessary
        if is_claimed is None or not is_tried:
            continue
        fixed = scope.copy()
        fixed.definitions[label, 0] = Definition(numeral(text), conclusion.line)
        truth = verdicts.truth_of(conclusion, fixed) if label in _used(conclusion, scope) else None
        is_matrix = conclusion.is_of_matrix and bool(scope.matrix)
        if truth and is_claimed and truth.status == WRONG:
            yield Mark(WRONG, [f"Take {label} = {text}. ", *truth.words])
            return
        if truth and not is_claimed and truth.status in (PROVED, PLAUSIBLE)[: 1 + is_matrix]:
            is_edge = is_met(value - _BESIDE) or is_met(value + _BESIDE)
            yield Mark(UNKNOWN if is_edge else WRONG, [f"It holds at {label} = {text} too."])
            if not is_edge:
                return


def _used(conclusion: Conclusion, scope: Scope) -> set[str]:
    formulas = [d.names for d in scope.definitions.values()]
    return set().union(*formulas, (conclusion.subject or name("")).names)
