"""How far one part of a solution has come: its names, its argument and its marks."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from symkern.core.budget import OutOfTime, deadline
from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models.scope import (
    MAPS,
    Definition,
    Range,
    Scope,
    is_kernel_name,
    letter_of,
)
from symkern.worksheet.models.trials import value_of
from symkern.worksheet.models.values import is_semidefinite
from symkern.worksheet.prose import conditions, features, verdicts
from symkern.worksheet.prose.argument import Argument
from symkern.worksheet.prose.conclusions import Conclusion, speaks_of_a_derived_one
from symkern.worksheet.prose.definitions import Key, define
from symkern.worksheet.prose.matrices import is_written_out
from symkern.worksheet.prose.operators import Operator
from symkern.worksheet.prose.relations import Relation
from symkern.worksheet.report import (
    ERROR,
    GAP,
    PLAUSIBLE,
    PROVED,
    UNCHECKED,
    UNKNOWN,
    WRONG,
    Mark,
    Step,
    printable,
)

_NO_FEATURES = re.compile(
    r"^(?!.*feature).*\b(eigen ?\w+|profile|density|characteristic)\b"
    r"|\bthe linear kernel has\b|\bthe (\w+ )?(term|factor|exponent|summand) (is|has)\b"
)
_FOREIGN = "Only English words are read, and these may hold a hypothesis. Without them it fails: "


@dataclass
class Progress:
    scope: Scope
    seconds: float
    earlier: dict[Key, Definition]  # what other parts defined
    later: dict[Key, Definition]  # what this part defines anywhere
    is_denied: bool  # whether it argues that something is no kernel
    argument: Argument = field(default_factory=Argument)
    steps: list[Step] = field(default_factory=list)
    borrowed: set[str] = field(default_factory=set)  # names that this sentence gave a new meaning
    pending: set[str] = field(default_factory=set)  # the maps that it will go on to define
    no_features: set[str] = field(default_factory=set)  # maps that are called something else
    stale: set[str] = field(default_factory=set)  # what only the part before this one defined
    unsolved: list[Relation] = field(default_factory=list)  # equations that are no identities
    settled: Tree | None = None  # the side of this chain after which the steps were not followed
    ranges: dict[str, Range] = field(default_factory=dict)  # as they were before this sentence
    form: tuple[Tree, set[str]] | None = None  # the last that was called >= 0, and its names
    may_use_schur: bool = True  # whether it cites or derives anything on products
    operator: Operator | None = None
    above: Tree | None = None  # what a leading relation continues
    has_concluded: bool = False
    has_other_topic: bool = False  # whether it has turned to a formula of the kernel, as -K is
    is_refuting: bool = False  # whether it objects to something, and calls nothing a kernel
    is_supposing: bool = False  # whether it has supposed the opposite, to reach a contradiction
    is_complex: bool = False  # whether it speaks of the complex numbers, which no example has
    is_foreign: bool = False  # whether its words are in another language than English
    cell: int | None = None
    words: str = ""  # the latest prose
    sentence: str = ""  # the words of the present one
    place: int = 0  # of the present clause in it
    defined: list[tuple[Key, Tree | None]] = field(default_factory=list)  # all so far, in order
    seen: list[Tree] = field(default_factory=list)  # the sides of all relations so far
    mentioned: list[Tree] = field(default_factory=list)  # the latest formulas of any kind
    formulas: list[Tree] = field(default_factory=list)  # those that stand in no relation
    topics: list[Tree] = field(default_factory=list)  # formulas of two points that open a chain
    topic: Tree | None = None  # the last of those, or of the ones that stand alone
    waiting: list[tuple[Conclusion, int | None, Mark | None]] = field(default_factory=list)

    def guarded(
        self, line: int, text: str, mark_it: Callable[[], Mark | None], is_timed: bool = True
    ) -> None:
        try:
            with deadline(self.seconds if is_timed else np.inf):
                mark = mark_it()
        except OutOfTime:
            mark = Mark(UNKNOWN, ["The check ran out of its time."])
        except Exception as error:  # a fault of ours must not cost a student the other lines
            mark = Mark(
                UNKNOWN, [f"The check failed with {type(error).__name__}: please report the line."]
            )
        if mark is not None and self.is_complex and mark.status not in (UNCHECKED, ERROR):
            mark = Mark(UNKNOWN, ["Complex points and weights are not tested."])
        if mark is not None and self.is_foreign and mark.status in (WRONG, GAP):
            mark = Mark(UNKNOWN, [_FOREIGN, *mark.words])
        if mark is not None:
            self.steps.append(Step(line, printable(text), mark.status, mark.words, self.cell))
            if mark.status == WRONG and self.argument.fault is None:
                self.argument.fault, self.argument.fault_cell = line, self.cell or 0

    def define(self, shape: tuple[Key, Definition]) -> None:
        label, count = shape[0]
        is_over = (
            self.argument.is_closed
            or shape[0] in self.scope.definitions
            and any(not found.is_premise and truth for found, _, truth in self.waiting)
        )
        if is_kernel_name(label) and label == self.scope.kernel and is_over:
            self.close()  # a new problem, with no heading of its own
            self.argument = Argument(used=self.argument.used & set(MAPS))
        define(self.scope, *shape)
        self.no_features |= {label} if _NO_FEATURES.search(self.sentence) else set()
        self.defined.append((shape[0], shape[1].body))
        self.argument.used.discard(label)
        self.stale.discard(label)
        self.has_other_topic &= not is_kernel_name(label)
        if label == self.scope.matrix and (matrix := value_of(self.scope, name(label))) is not None:
            self.argument.has_example = True
            is_square = (
                np.ndim(matrix) == 2
                and matrix.shape[0] == matrix.shape[1]
                and np.isfinite(matrix).all()
            )
            self.argument.is_indefinite |= is_square and not is_semidefinite(matrix)

    def conclude(self, conclusion: Conclusion) -> None:
        """Its truth is judged now if it can be, and its support once the whole part is read."""
        if conclusion.is_supposed and self.is_supposing and not conclusion.is_denied:
            return
        if conclusion.condition is not None:
            before = replace(self.scope, ranges=self.ranges)
            refuted = partial(conditions.refuted_under, conclusion, before)
            return self.guarded(conclusion.line, conclusion.text, refuted)
        entries = self.scope.definitions.get((self.scope.matrix or "", 0))
        if conclusion.is_supposed and entries and (unknowns := entries.names - {"pi", "e"}):
            self.scope.lost |= dict.fromkeys(unknowns, conclusion.line)  # it is a condition on them
            return None
        own = self.scope.definitions.get((self.scope.kernel or "", 2))
        free = {n for n in own.open_names if letter_of(n) in "fgh"} if own else set()
        if conclusion.is_supposed and free and re.search("suppos|assum", self.sentence):
            self.scope.lost |= dict.fromkeys(free, conclusion.line)
            return None
        if conclusion.hypotheses is not None:
            if not verdicts.is_ready(conclusion, self.scope):
                return None  # it states a theorem, of no kernel in particular
            chosen = (n for n in conclusion.hypotheses if n != self.scope.kernel and "_" not in n)
            is_overruled = any(map(self.scope.is_defined, chosen))
            conclusion = replace(conclusion, is_vague=conclusion.is_vague or is_overruled)
        if conclusion.subject is None and self._has_rivals(conclusion):
            conclusion = replace(conclusion, is_vague=True)
        is_ready = verdicts.is_ready(conclusion, self.scope)
        truth = verdicts.truth_of(conclusion, self.scope) if is_ready else None
        self.has_concluded = True
        self.waiting.append((conclusion, self.cell, truth))
        is_argued = self.argument.has_general_step or self.argument.has_example
        self.argument.is_closed |= (
            not conclusion.is_premise and not conclusion.is_of_matrix and is_argued
        )

    def _has_rivals(self, conclusion: Conclusion) -> bool:
        """Whether "it" may be something else than the kernel or the matrix in hand."""
        scope = self.scope
        if self.has_other_topic or speaks_of_a_derived_one(self.words):
            return True
        if conclusion.is_of_matrix and scope.matrix:
            tables = [body for _, body in self.defined if body and is_written_out(body)]
            return scope.matrix not in ("K", "G", "M") and (len(tables) > 1 or scope.matrix == "X")
        kernels = {key[0] for key, _ in self.defined if is_kernel_name(key[0])}
        is_affirmed = any(not c.is_denied and not c.is_premise for c, _, _ in self.waiting)
        is_ingredient = "_" in (scope.kernel or "") and len(kernels) > 1
        return is_ingredient or conclusion.is_denied and is_affirmed

    def doubt_the_kernel(self) -> Mark | None:
        """A text that may end by calling it a kernel does not pass if it is none."""
        if self.scope.kernel in self.stale:
            return None
        truth = verdicts.truth_of(Conclusion(None, False, False, False, 0, "", 0), self.scope)
        if truth is None or truth.status != WRONG:
            return None
        return Mark(UNKNOWN, [f"If this says that {self.scope.kernel} is a kernel, it is false."])

    def close(self) -> None:
        cell = self.cell
        self._mark_unused_maps()
        fault = self.argument.fault, self.argument.fault_cell
        for conclusion, self.cell, truth in self.waiting:  # noqa: B020
            mark = partial(self._with_support, conclusion, truth)
            self.guarded(conclusion.line, conclusion.text, mark)
            self.argument.fault, self.argument.fault_cell = fault
            self._move_to_the_fallacy(conclusion)
        self.waiting, self.cell = [], cell

    def _with_support(self, conclusion: Conclusion, truth: Mark | None) -> Mark | None:
        was_ready = truth is not None
        if not conclusion.is_premise:  # or it spoke of the name before its definition
            truth = truth or verdicts.truth_of(conclusion, self.scope)
        argument, place = self.argument, (self.cell or 0, conclusion.line)
        if argument.fault is not None and (argument.fault_cell, argument.fault) > place:
            argument.fault = None
        found = verdicts.with_argument(conclusion, truth, self.scope, argument)
        is_ingredient = "_" in (self.scope.kernel or "") and not was_ready
        is_vague = conclusion.subject is None and (self.scope.kernel in self.stale or is_ingredient)
        is_vague = is_vague and not self.scope.matrix or conclusion.is_vague
        if is_vague and found and found.status in (WRONG, GAP):
            return Mark(UNKNOWN, ["It does not say of which function it speaks."])
        unread = [step.line for step in self.steps if step.status in (UNKNOWN, ERROR)]
        if found and found.status == GAP and unread and argument.fault is None:
            return Mark(UNKNOWN, [f"It is true, but may need line {unread[0]}, which is in doubt."])
        return found

    def _move_to_the_fallacy(self, conclusion: Conclusion) -> None:
        """A true claim that is stated first breaks where the reason for it is given."""
        last, line = self.steps[-1] if self.steps else None, self.argument.fallacy_line
        is_its = last and (last.line, last.status) == (conclusion.line, GAP) and self.argument.gap()
        if last and is_its and last.line < line and self.cell is None:
            self.steps[-1] = replace(last, line=line)

    def _mark_unused_maps(self) -> None:
        """A feature map that no line puts to the test still claims to be the kernel's."""
        owner, lines = features.owner_of_maps(self.scope, self.topics), self.later.values()
        for label, definition in features.defined_maps(self.scope).items():
            is_own = any(other.line == definition.line for other in lines)
            if (
                owner
                and is_own
                and not self.is_supposing
                and label not in self.argument.used | self.no_features
            ):
                self.argument.used.add(label)
                text = f"{owner.label or 'K'}(x, y) = <{label}(x), {label}(y)>"
                self.guarded(definition.line, text, partial(self._as_map, owner, name(label)))

    def _as_map(self, owner: Tree, map_: Tree) -> Mark | None:
        mark = features.mark_as_map(self.scope, owner, map_)
        if mark.status in (PROVED, PLAUSIBLE):
            self.argument.has_general_step = self.argument.has_form = True
            return mark
        others = features.other_kernels(self.scope, self.formulas)
        return None if any(features.is_map_of(self.scope, k, map_) for k in others) else mark
