"""Marks one link of a chain of relations: a definition, an assumption, a goal or a step."""

import re
from dataclasses import replace

from symkern.worksheet.documents.sentences import Clause, Link
from symkern.worksheet.documents.trees import INDEX_LETTERS, Tree, name
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import (
    MAPS,
    Definition,
    Scope,
    is_kernel_name,
)
from symkern.worksheet.models.trials import FAILS, HOLDS, Outcome
from symkern.worksheet.prose import doubts, leaps, namings, relations
from symkern.worksheet.prose.defining import as_defining, is_coordinates, shape_of
from symkern.worksheet.prose.definitions import as_definition, define, labels_in
from symkern.worksheet.prose.edges import doubt_at_the_edge
from symkern.worksheet.prose.intents import AS_A_GOAL, TAKEN_IN, Statement, as_no_claim, new_names
from symkern.worksheet.prose.moods import (
    ASSERTED,
    CHOSEN,
    CONDITION,
    GLOSS,
    GOAL,
    POSSIBLE,
)
from symkern.worksheet.prose.operators import Operator
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.prose.relations import ORDERS, Relation
from symkern.worksheet.prose.solved import as_solution
from symkern.worksheet.report import (
    ERROR,
    UNCHECKED,
    UNKNOWN,
    Mark,
)

_FOR_SOME = re.compile(r"§\d+ +for (some|negative|small|large|suitable|sufficiently)\b")


def mark_link(
    progress: Progress, left: Tree | None, link: Link, mood: str, is_head: bool, clause: Clause
) -> Mark | None:
    progress.settled = None if is_head else progress.settled
    if progress.settled is not None and link.sign == "=" and not link.side.has("unread"):
        past = Relation(progress.settled, "=", link.side, link.line)  # it skips what was unclear
        left = past.left if past.tried(progress.scope).status == HOLDS else left
    mark = _mark(progress, left, link, mood, is_head, clause)
    is_unclear = mark and mark.status in (UNKNOWN, ERROR) and link.sign == "="
    progress.settled = (progress.settled or left) if is_unclear else None
    if mark and mark.status in (UNKNOWN, ERROR):  # it may have said something of its names
        scope, names = progress.scope, link.side.names | (left.names if left else set())
        usual = {
            *POINTS,
            *MAPS,
            *INDEX_LETTERS,
            *scope.habits.weights,
            *scope.habits.counts,
            "e",
            "pi",
        }
        for label in names - usual - scope.habits.points:
            if not is_kernel_name(label) and not scope.is_defined(label):
                scope.lost.setdefault(label, link.line)
    return None if mark is TAKEN_IN else mark


def _mark(
    progress: Progress, left: Tree | None, link: Link, mood: str, is_head: bool, clause: Clause
) -> Mark | None:
    scope, right = progress.scope, link.side
    if left is None:
        return Mark(ERROR, ["It starts with a relation, but nothing stands above it."])
    if unread := next((side for side in (right, left) if side.kind == "unread"), None):
        shape = as_definition(left, name(""), 0) if is_head else None
        scope.lost |= dict.fromkeys(
            [shape[0][0]] if shape else labels_in(left) if mood != ASSERTED else [], link.line
        )
        if unread is left and not is_head:
            return Mark(UNKNOWN, ["It continues a formula that could not be read."])
        return Mark(
            ERROR,
            [
                f"It could not be read: {unread.text}. Write it with brackets, explicit "
                f"limits, and the usual functions."
            ],
        )
    if right.kind == "set" and left.stem:
        scope.lost[left.label or ""] = link.line
        return Mark(UNCHECKED, [f"It was read as a definition of the set {left.label}."])
    sign = "=" if link.sign in (":=", "=:") else link.sign
    if progress.operator:
        left, right = map(progress.operator.applied_in, (left, right))
    elif sign == "=" and (operator := Operator.of(left, right)):
        progress.operator = operator
        return Mark(UNCHECKED, [f"It was read as a definition of {operator.head.operator.label}."])
    relation = Relation(left, sign, right, link.line, bool(re.search("succ|⪰|≻", link.text)))
    shape = (
        shape_of(progress, relation, link.sign, is_head, mood)
        if sign == "=" or sign == "~" and left.stem
        else None
    )
    if shape and (mark := as_defining(progress, relation, shape, mood, link.sign == ":=", clause)):
        is_value = mark.status == UNCHECKED and not shape[0][1] and not right.names - {"pi"}
        return is_value and mood == ASSERTED and as_solution(progress, shape[0][0]) or mark
    if is_head and sign == "=" and (mark := _as_space(scope, relation)):
        return mark
    if is_head and sign == "=" and is_coordinates(progress, left, right):
        return None
    mood = CHOSEN if link.sign == ":=" else mood
    return _tested(Statement(progress, relation, mood, is_head, shape))


def _as_space(scope: Scope, relation: Relation) -> Mark | None:
    """The definition of an inner product of functions, or a condition f(0) = 0 on them."""
    left, right = relation.left.bare, relation.right
    names = tuple(arg.text for arg in left.args)
    is_of_functions = left.kind == "inner" and len(set(names) & set("fgh")) == 2
    if is_of_functions and right.has("integral") and scope.inner is None:
        scope.inner, scope.has_derivatives = Definition(right, relation.line, (), names), True
        scope.habits = replace(scope.habits, has_sections=False)
        scope.zeros |= dict.fromkeys(names, next(iter(scope.zeros.values()))) if scope.zeros else {}
        for label in names:
            scope.declare(label, said.FUNCTION)
        return Mark(UNCHECKED, ["It was read as a definition of the inner product."])
    is_zero = (
        left.kind == "call"
        and names[0] in tuple("fgh")
        and names[1:] == ("0",)
        and right.text == "0"
    )
    if is_zero and not scope.is_defined(names[0]):
        scope.zeros[names[0]] = 0.0
        return Mark(UNCHECKED, [f"It was read as a condition on {names[0]}."])
    return None


def _tested(statement: Statement) -> Mark | None:
    progress, relation = statement.progress, statement.relation
    outcome = _best_outcome(progress, relation)
    if outcome.status != HOLDS and (mark := _by_inference(progress, relation, outcome)):
        return mark
    if outcome.status == FAILS and _offers_a_choice(statement, outcome):
        if (example := relation.tried(progress.scope, True)).status == HOLDS:
            return _holding(statement, example, True)
    if outcome.status == HOLDS:
        return _holding(statement, outcome, False)
    progress.argument.used |= outcome.world.used
    if relation.sign == "=" and outcome.status == FAILS and outcome.world.sampled:
        progress.unsolved.append(relation)
    mark = as_no_claim(statement, outcome)
    return mark or doubts.not_holding(progress.scope, relation, outcome, statement.is_head)


def _best_outcome(progress: Progress, relation: Relation) -> Outcome:
    """If it holds only once its new names are chosen to fit, the scope keeps that choice."""
    scope = progress.scope
    outcome, elsewhere = relation.tried(scope), progress.earlier | progress.later
    if outcome.status != HOLDS:
        for other in relations.other_scopes(scope, relation, outcome, elsewhere):
            if (again := relation.tried(other)).status == HOLDS:
                scope.definitions = other.definitions
                return again
    for other in relations.other_sizes(scope, relation, outcome):
        if (again := relation.tried(other)).status == HOLDS:
            return again
    return outcome


def _offers_a_choice(statement: Statement, outcome: Outcome) -> bool:
    """Whether one example is all that it claims."""
    relation = statement.relation
    if not outcome.world.sampled:
        return "+-" in repr(relation.right)
    is_negative = relation.sign in ("<", "<=") and relation.right.text == "0"
    is_limited = relation.sign in ORDERS and _FOR_SOME.search(statement.progress.sentence)
    return (
        statement.mood == POSSIBLE
        or bool(is_limited)
        or is_negative
        and statement.progress.is_denied
    )


def _holding(statement: Statement, outcome: Outcome, is_existential: bool) -> Mark:
    progress, relation, mood = statement.progress, statement.relation, statement.mood
    scope, world = progress.scope, outcome.world
    if mood in (CHOSEN, CONDITION, GLOSS) and relation.sign != "=":
        return TAKEN_IN
    relations.note_universal(scope, outcome)
    for key, definition in scope.definitions.items() if mood == ASSERTED else ():
        if definition.is_supposed and key[0] in world.used and key[1]:  # now it is in earnest
            scope.definitions[key] = replace(definition, is_supposed=False)
    progress.argument.used |= world.used
    if mood == GOAL and relation.sign != "=":
        return AS_A_GOAL
    has_weights = bool(world.sampled.keys() & scope.habits.weights)
    is_concrete = not world.sampled and bool(world.used or scope.matrix or scope.chosen)
    if leaps.is_circular(progress, outcome):
        progress.argument.fallacy = leaps.CIRCULAR
    else:
        progress.argument.note(
            scope, relation.sign, relation.left, relation.right, has_weights, is_concrete
        )
    if relations.leaves_the_domain(scope, relation):
        return Mark(UNKNOWN, ["It holds, but at a point outside the domain that was stated."])
    if has_weights and (leap := leaps.in_form(progress, relation, outcome)):
        return leap
    if not is_existential and (doubt := doubt_at_the_edge(relation, outcome)):
        return Mark(UNKNOWN, [doubt])
    return relations.holding(scope, relation, outcome, is_existential)


def _by_inference(progress: Progress, relation: Relation, outcome: Outcome) -> Mark | None:
    """Takes the kernel to be what a quadratic form says, where the problem is not restated."""
    scope = progress.scope
    stale = progress.stale if new_names(outcome) or progress.argument.has_form else set()
    found = namings.kernel_of_form(scope, relation.left, relation.right, relation.line, stale)
    if not found or relation.sign != "=":
        return None
    other = scope.copy()
    define(other, *found)
    if relation.tried(other).status != HOLDS:
        return None
    progress.define(found)
    progress.argument.has_general_step = True
    return Mark(
        UNCHECKED, [f"Nothing above says what {found[0][0]} is, so this was taken as given."]
    )
