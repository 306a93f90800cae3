"""Marks a conclusion: whether it is true, and whether it follows from the text."""

from functools import partial

import numpy as np

from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.scope import Scope, is_kernel_name
from symkern.worksheet.models.trials import (
    FAILS,
    HOLDS,
    Outcome,
    Trial,
    compared,
    example_in,
    value_of,
)
from symkern.worksheet.models.values import (
    MATRICES,
    PAIR,
    Mismatch,
    Undefined,
    Value,
    is_number,
    is_semidefinite,
    is_symmetric,
    number,
    shown,
)
from symkern.worksheet.models.world import World
from symkern.worksheet.prose import exact
from symkern.worksheet.prose.argument import LONE_ENTRY, NON_NEGATIVE, Argument
from symkern.worksheet.prose.conclusions import Conclusion
from symkern.worksheet.prose.declarations import on_domain
from symkern.worksheet.prose.matrices import fixed_matrix
from symkern.worksheet.prose.relations import reading_of
from symkern.worksheet.report import GAP, PLAUSIBLE, PROVED, UNKNOWN, WRONG, Mark, in_one_line

_POINTS, _WORLDS = 7, 14


def _subject_of(conclusion: Conclusion, scope: Scope) -> Tree | None:
    if conclusion.subject is not None:
        bare = conclusion.subject.bare
        return (
            bare.args[0]
            if bare.kind == "call"
            and len(bare.args) == 3
            and all(a.stem for a in bare.args[1:])
            and bare.args[1] != bare.args[2]
            else bare
        )
    label = scope.matrix if conclusion.is_of_matrix and scope.matrix else scope.kernel
    is_ingredient = (
        label == scope.kernel and (label, 2) not in scope.definitions and "_" in (label or "")
    )
    return name(label) if label and not is_ingredient else None


def _variables(subject: Tree, scope: Scope) -> list[str]:
    names = [p.text for p in subject.walk() if p.kind == "name" and scope.is_point(p.text)]
    pairs = ([a, b] for a, b in ("st", "uv", "mn") if {a, b} <= subject.names)
    is_of_kernels = any(map(is_kernel_name, subject.names))
    return list(dict.fromkeys(names))[:2] or (
        [] if is_of_kernels or subject.has("transpose") else next(pairs, [])
    )


def _value_at(world: World, subject: Tree, *pair: Value) -> Value:
    if (subject.label, 2) in world.scope.definitions:
        return world.names.called(subject.label or "", *pair)
    variables = _variables(subject, world.scope)
    return world(subject, {PAIR: pair, **dict(zip(variables, pair, strict=False))})


def _is_formula_of_kernel(subject: Tree, scope: Scope) -> bool:
    """Whether it is the kernel in hand, written out."""

    def test(world: World) -> tuple[bool, str]:
        pair = world.point("point 0"), world.point("point 1")
        own = world.names.called(scope.kernel or "", *pair)
        return compared(world, "=", _value_at(world, subject, *pair), own)

    is_candidate = not subject.label and (scope.kernel, 2) in scope.definitions
    return is_candidate and Trial(scope, test, 3).run().status == HOLDS


def _tried(subject: Tree, scope: Scope, conclusion: Conclusion) -> Outcome:
    variables, label = _variables(subject, scope), subject.label or ""
    is_written_out = (
        conclusion.is_of_matrix
        and label == scope.matrix
        and not (conclusion.is_denied and (label, 2) in scope.definitions)
    )
    is_written_out |= subject.kind == "times" and not variables and scope.is_entrywise is False

    def test(world: World) -> tuple[bool, str]:
        at = partial(_value_at, world, subject)
        points = [world.point(f"point {place}") for place in range(_POINTS)]
        matrix: Value = (
            world(subject, {})
            if is_written_out or subject.has("transpose") and not variables
            else at(*points[:2])
        )
        if is_number(matrix):
            matrix = np.array([[number(at(a, b)) for b in points] for a in points])
        elif np.ndim(matrix) == 2 and not variables:  # its K are matrices too, as in H K H
            matrix = world(subject, {MATRICES: True})
        if np.ndim(matrix) != 2:
            raise Mismatch("it is neither a function of two points nor a matrix")
        if not np.isfinite(matrix).all():
            raise Undefined
        holds = is_semidefinite(
            matrix, 1e-8 + 10 * world.slack + world.rounding * (world.rounding < 0.1)
        )
        if holds and conclusion.is_strict and is_written_out and not world.sampled:
            roots = np.sqrt(np.diag(matrix))  # each row is judged on its own scale
            is_regular = (
                roots.all() and np.linalg.eigvalsh(matrix / roots / roots[:, None])[0] > 1e-13
            )
            return bool(is_regular), "the matrix is singular"
        if holds or not is_symmetric(matrix):
            return (
                holds != conclusion.is_denied,
                "it is semidefinite" if holds else "it is not symmetric",
            )
        least = shown(np.linalg.eigvalsh(matrix)[0])
        return (
            conclusion.is_denied,
            f"the matrix has the eigenvalue {least}"
            if is_written_out
            else f"a Gram matrix has the eigenvalue {least}",
        )

    return Trial(scope, test, _WORLDS, conclusion.is_denied).run()


def is_ready(conclusion: Conclusion, scope: Scope) -> bool:
    """Whether its subject has been defined yet."""
    subject = _subject_of(conclusion, scope)
    return subject is not None and (subject.label is None or scope.is_defined(subject.label))


def truth_of(conclusion: Conclusion, scope: Scope) -> Mark | None:
    """Whatever the argument. None if nothing says what its subject is."""
    subject = _subject_of(conclusion, scope)
    if subject is None or subject.label and not scope.is_defined(subject.label):
        return None
    if subject.has("unread"):
        return Mark(UNKNOWN, ["Its formula could not be read."])
    if conclusion.domain is not None:
        scope = on_domain(scope, conclusion.domain, conclusion.line)
    if conclusion.is_denied and "*" in scope.lost:
        return Mark(UNKNOWN, [f"It may need line {scope.lost['*']}, which was not taken in."])
    outcome = _tried(subject, scope, conclusion)
    world = outcome.world
    is_matrix = subject.label == scope.matrix and (subject.label, 2) not in scope.definitions
    is_positive = bool(world.reading.get("signs"))
    is_lost = not {*world.sampled, *world.used, "*"}.isdisjoint(scope.lost)
    verdict, is_sure = (
        (None, False)
        if is_matrix
        or scope.is_entrywise is False
        and not subject.label
        or set(world.reading) - {"signs"}
        else exact.verdict_on(scope, subject, _variables(subject, scope), is_positive)
    )
    if verdict is not None and verdict.status != "unknown":
        is_true = (verdict.status == "kernel") != conclusion.is_denied
        if is_true and outcome.status != FAILS or is_true and conclusion.is_denied and is_sure:
            return Mark(
                PROVED,
                [f"It is {'not ' * conclusion.is_denied}a kernel (exact).{reading_of(outcome)}"],
            )
        # "It" may be a special case of the kernel in hand, with other constants.
        is_vague = conclusion.subject is None and conclusion.is_denied
        is_vague = is_vague and not scope.ranges.keys().isdisjoint(world.sampled)
        if not is_true and is_sure and not is_lost and not is_vague:
            return Mark(
                WRONG,
                ["It is a kernel, with a checked proof."]
                if conclusion.is_denied
                else in_one_line(verdict),
            )
    if outcome.status == HOLDS:
        return Mark(
            PLAUSIBLE,
            [f"It was not proved, but it passed the tests (numerical).{reading_of(outcome)}"],
        )
    known = scope.universal | set(scope.qualities) | set(scope.ranges)
    is_in_doubt = outcome.is_strained or world.is_guess or is_lost or "i" in world.sampled
    is_in_doubt = is_in_doubt or any(
        n not in known and not is_kernel_name(n) and not flag
        for n, (_, flag) in world.sampled.items()
    )
    if (
        outcome.status != FAILS
        or is_in_doubt
        or conclusion.is_denied
        and not (is_matrix and not world.sampled)
    ):
        reason = outcome.detail if outcome.status != FAILS else "it was neither proved nor refuted"
        return Mark(UNKNOWN, [f"It could not be settled: {reason}."])
    return Mark(WRONG, [f"{example_in(world)}{outcome.detail} (numerical).{reading_of(outcome)}"])


def _do_entries_refute(scope: Scope, argument: Argument) -> bool:
    """Whether the values worked out show a negative diagonal, or a lack of symmetry."""

    def at(pair: tuple[Tree, ...]) -> Value:
        found = value_of(scope, Tree("call", "", (name(scope.kernel or ""), *pair)))
        return found if found is not None and is_number(found) else np.nan

    def refutes(first: Tree, second: Tree) -> bool:
        entry, ends = at((first, second)), [value_of(scope, point) for point in (first, second)]
        if first == second or ends[0] is not None and np.array_equal(*ends):
            return bool(entry < 0)
        known = [end for end in (first, second) if (end, end) in argument.entries]
        is_minor = len(known) == 2 or any(at((end, end)) == 0 for end in known)
        if is_minor and entry**2 > at((first, first)) * at((second, second)) * (1 + 1e-9):
            return True
        gap = abs(entry - at((second, first)))
        return (second, first) in argument.entries and bool(gap > 1e-9 * abs(entry))

    return argument.has_example and any(refutes(*p) for p in argument.entries if len(p) == 2)


def _flaw_in_aside(conclusion: Conclusion, scope: Scope, argument: Argument) -> Mark | None:
    """Of a true claim on a matrix, or on a formula that has no name."""
    if conclusion.is_premise or conclusion.is_denied:
        return None
    table = scope.definitions.get((scope.matrix or "", 0)) if conclusion.is_of_matrix else None
    if table and table.body and table.body.args[2:] and argument.grounds == {"determinant"}:
        return Mark(GAP, ["A determinant alone does not decide it. The statement itself is true."])
    if table and argument.fallacy == NON_NEGATIVE and not argument.grounds:
        return Mark(GAP, [f"{NON_NEGATIVE} The statement itself is true."])
    is_only_topic = not scope.kernel and not scope.matrix and argument.gap() == NON_NEGATIVE
    is_unargued = is_only_topic and (not argument.has_reason or argument.is_fallacy_the_reason)
    return Mark(GAP, [f"{NON_NEGATIVE} The statement itself is true."]) if is_unargued else None


def with_argument(
    conclusion: Conclusion, truth: Mark | None, scope: Scope, argument: Argument
) -> Mark | None:
    """A true conclusion must also follow from the text. None if it only recalls what is given."""
    subject = _subject_of(conclusion, scope) or name("K")
    label = (scope.kernel if _is_formula_of_kernel(subject, scope) else subject.label) or ""
    is_main = label in (scope.kernel, "K", "k", "kappa") and not conclusion.is_premise
    is_main &= label != scope.matrix or (label, 2) in scope.definitions
    if truth is None:
        is_unnamed = conclusion.subject is None and argument.has_general_step and not argument.gap()
        if not is_main or scope.says(label, said.KERNEL) or is_unnamed:
            return None
        is_shown = (
            (argument.has_refutation or argument.is_indefinite) and argument.has_example
            if conclusion.is_denied
            else argument.has_form
        )
        if not is_shown and not argument.gap():
            return Mark(
                UNKNOWN,
                [f"Nothing says what {label} is: state it, or give the problem with `given`."],
            )
        truth = Mark(
            PLAUSIBLE, [f"It follows from the lines above, though they do not say what {label} is."]
        )
    if conclusion.is_strict and truth.status in (PROVED, PLAUSIBLE) and label != scope.matrix:
        return Mark(UNKNOWN, ["It is semidefinite, but strictness is not checked."])
    if truth.status not in (PROVED, PLAUSIBLE):
        return truth
    if not is_main:
        return _flaw_in_aside(conclusion, scope, argument) or truth
    if argument.fault is not None:
        return Mark(
            GAP, [f"It needs line {argument.fault}, which is wrong. The statement itself is true."]
        )
    if not conclusion.is_denied and (fallacy := argument.gap()):
        if argument.is_reason_last:
            return Mark(UNKNOWN, ["It is true, but no argument for it could be followed."])
        return Mark(GAP, [f"{fallacy} The statement itself is true."])
    is_lone = conclusion.is_denied and not scope.matrix and argument.has_only_lone_entries()
    if is_lone and not _do_entries_refute(scope, argument):
        return Mark(GAP, [f"{LONE_ENTRY} The statement itself is true."])
    if conclusion.is_denied and not argument.has_refutation:
        is_shown = (
            conclusion.is_of_matrix
            and not scope.chosen
            and fixed_matrix(scope, subject) is not None
        )
        is_evident = (argument.is_indefinite or is_shown) and not argument.has_idle_test
        argument.has_refutation = is_evident or _do_entries_refute(scope, argument)
    if conclusion.is_denied and argument.has_example and not argument.has_refutation:
        return Mark(GAP, ["Nothing above fails to be semidefinite. The statement itself is true."])
    is_argued = (
        argument.has_refutation
        if conclusion.is_denied
        else argument.has_general_step or argument.has_reason
    )
    return (
        truth
        if is_argued or not scope.definitions
        else Mark(UNKNOWN, ["It is true, but no argument for it could be followed."])
    )
