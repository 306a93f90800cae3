"""Takes in one clause: as a declaration, or link by link as a chain of relations."""

import re
from functools import partial

from symkern.worksheet.documents.sentences import Clause
from symkern.worksheet.documents.trees import Tree, name
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import Definition, Scope, letter_of
from symkern.worksheet.prose import declarations
from symkern.worksheet.prose.features import is_of_two_points
from symkern.worksheet.prose.implied import as_gram_matrix
from symkern.worksheet.prose.links import mark_link
from symkern.worksheet.prose.matrices import UNNAMED, is_written_out, speaks_of_another
from symkern.worksheet.prose.moods import ASSERTED, CHOSEN, CONDITION, GLOSS, GOAL, POSSIBLE
from symkern.worksheet.prose.progress import Progress
from symkern.worksheet.prose.relations import ORDERS, Relation
from symkern.worksheet.report import UNCHECKED, Mark

_GRAM_MATRIX = re.compile(
    r"\b(gram|kernel) matrix\b(?: +(?:of|for) +§(?P<owner>\d+))?[^.]*§"
    r"|\b(points|get|gives?|obtain) (the )?matrix +(is +)?§"
    r"|(^\W*|\b(points?|at)\b[^§]*)we (get|obtain) +§0"
)
_REMEMBERED = 80  # formulas to which words may point back, so that cost stays linear
_COMPOUND = ("negative", "add", "power", "function", "fraction")
_OF_MEMBERSHIP = ("in", "subset", ":")


def take_clause(progress: Progress, clause: Clause, mood: str) -> None:
    progress.mentioned = [*progress.mentioned, *clause.trees][-_REMEMBERED:]
    heads = [t for t in clause.subjects[-1:] if is_of_two_points(t) and not t.has("call", "sub")]
    signs = [link.sign for link in clause.links[:1]]
    progress.topics += heads if signs == ["="] else []
    progress.topic = heads[0] if heads and signs in ([], ["="]) else progress.topic
    if not clause.links:
        return _note_formula(progress, clause)
    progress.seen += clause.trees
    if not _declares(clause, mood, progress.scope):
        _mark_chain(progress, clause, mood)


def _note_formula(progress: Progress, clause: Clause) -> None:
    progress.formulas += clause.subjects
    progress.has_other_topic |= any(
        tree.kind in ("negative", "add", "power", "function")
        and progress.scope.kernel in tree.names
        for tree in clause.subjects
    )
    if clause.subjects and clause.subjects[-1].args and not clause.is_remark:
        progress.above = clause.subjects[-1]
    if len(clause.subjects) == 1 and is_written_out(clause.subjects[0]):
        progress.guarded(clause.line, clause.text, partial(_take_matrix, progress, clause))


def _take_matrix(progress: Progress, clause: Clause) -> Mark | None:
    """One without a name. It is checked if the words call it the Gram matrix."""
    (table,) = clause.subjects
    shape = (UNNAMED, 0), Definition(table, clause.line)
    tables = [tree for tree in progress.mentioned if is_written_out(tree)]
    found = _GRAM_MATRIX.search(progress.sentence)
    is_its = found and (
        not found["owner"] or name(progress.scope.kernel or "") in progress.formulas[-2:]
    )
    others = progress.formulas[:-1][-progress.sentence.count("§") :]
    is_derived = any(t.kind in _COMPOUND and t.names - {"pi"} for t in others)
    is_derived = (
        is_derived or re.search("difference|reciprocal|quotient", progress.sentence) is not None
    )
    is_gram = is_its and len(tables) == 1 and not is_derived
    is_gram = is_gram and not speaks_of_another(progress.sentence)
    relation = Relation(name(UNNAMED), "=", table, clause.line)
    if is_gram and (mark := as_gram_matrix(progress, relation, shape)):
        return mark if mark.status != UNCHECKED else None
    progress.define(shape)
    progress.scope.matrix = UNNAMED
    return None


def _declares(clause: Clause, mood: str, scope: Scope) -> bool:
    """Whether it only says what its names are, which the scope then knows."""
    sign = clause.links[0].sign
    if sign in _OF_MEMBERSHIP or letter_of(clause.trees[0].text) == "calX":
        declarations.declare_membership(clause, scope)
        return True
    if sign == "other" and (mood != ASSERTED or re.search("perp|⊥", clause.text)):
        declarations.declare_otherwise(clause, scope)
        return True
    return (
        _is_counting(clause)
        or declarations.declare_list(clause, scope)
        or mood in (CHOSEN, CONDITION, GLOSS)
        and declarations.declare_alike(clause, scope)
        or sign in ORDERS
        and declarations.declare_bounds(clause, scope)
    )


def _is_counting(clause: Clause) -> bool:
    """As in i = 1, ..., n, with or without its commas."""
    first = clause.links[0]
    if clause.more and clause.subjects and first.sign == "=":
        return clause.subjects[-1].text in "ijklmn"
    is_run = first.side.kind == "times" and first.side.has("dots")
    return is_run and clause.trees[0].text in tuple("ijklmn")


def _mood_of_link(clause: Clause, at: int, mood: str) -> str:
    """The words before a chain speak of its first link. The rest is mostly worked out."""
    is_head = not at and bool(clause.subjects)
    if mood == GOAL:
        is_long = len(clause.links) > 2 or clause.links[at].sign == "=" and at
        is_calculation = clause.is_display and not is_head and is_long
        return ASSERTED if is_calculation and not clause.is_remark else GOAL
    is_range = all(link.sign in ORDERS for link in clause.links) and any(
        tree.stem for tree in clause.trees
    )
    is_covered = is_head and (len(clause.links) == 1 or mood != CONDITION)
    own = mood if is_covered or is_range or mood == POSSIBLE else ASSERTED
    return GOAL if clause.is_remark and own == ASSERTED and not _is_step(clause) else own


def _is_step(remark: Clause) -> bool:
    """Whether a remark beside a row works something out, or states a bound that it uses."""
    if len(remark.subjects) != 1 or remark.subjects[0].stem or not remark.subjects[0].names:
        return False
    first = remark.links[0]
    if first.side.kind == "number" and not remark.subjects[0].names.isdisjoint(POINTS):
        return False  # as in (|x| = 1), a condition on the row
    return (
        first.sign == "="
        or first.sign in ORDERS
        and remark.subjects[0].names >= first.side.names > set()
    )


def _goes_on_from(clause: Clause, at: int) -> bool:
    """As `form >= 0 = ...` does, where a new row rewrites the form and not the 0."""
    link, after = clause.links[at], clause.links[at + 1 : at + 2]
    return not at and any(a.sign == "=" and a.line > link.line and a.side.names for a in after)


def _mark_chain(progress: Progress, clause: Clause, mood: str) -> None:
    left: Tree | None = clause.subjects[-1] if clause.subjects else progress.above
    for at, link in enumerate(clause.links):
        if link.sign in (*_OF_MEMBERSHIP, "other"):
            break
        is_head = not at and bool(clause.subjects)
        own = _mood_of_link(clause, at, mood)
        mark = partial(mark_link, progress, left, link, own, is_head, clause)
        progress.guarded(link.line, link.text, mark)
        if link.sign in ORDERS and link.side.text == "0" and _goes_on_from(clause, at):
            progress.settled = left
        if link.side.kind != "unread" or link.sign != "=" or left is None or left.stem:
            left = link.side  # or else the next side is compared with the last that was read
    if not clause.is_remark:
        progress.above = left
