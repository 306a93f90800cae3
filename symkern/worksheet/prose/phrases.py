"""Writes as one clause what is spread over words and formulas, as "k -> 0 as t -> 1" is."""

import re
from dataclasses import replace

from symkern.worksheet.documents.sentences import Clause, Link, Sentence
from symkern.worksheet.documents.trees import NOTHING, Tree, name
from symkern.worksheet.models.habits import POINTS
from symkern.worksheet.models.scope import MAPS, letter_of

_MAP = re.compile(
    r"^[^§]*\b(?:the|our|its|a) feature (?:map|vector)(?: is| is given by| is therefore|:)? +§0"
)
_APPROACH = r"\bas +§(\d+)"


def write_out(sentences: list[Sentence]) -> None:
    """In place, for the sentences of one part."""
    trees = (tree for s in sentences for clause in s.clauses for tree in clause.trees)
    has_map = any(letter_of(label) in MAPS for tree in trees for label in tree.names)
    for sentence in sentences:
        _write_limits(sentence)
        if not has_map and _MAP.match(sentence.words):
            _name_the_map(sentence)


def _as_equation(clause: Clause, left: Tree, sign: str, right: Tree, text: str) -> Clause:
    return replace(clause, subjects=(left,), links=(Link(sign, right, clause.line, text),))


def _arrow(clause: Clause) -> Tree | None:
    is_alone = len(clause.subjects) == 1 and not clause.links
    return clause.subjects[0] if is_alone and clause.subjects[0].text == "->" else None


def _write_limits(sentence: Sentence) -> None:
    """Only where one approach is named, so that it is clear what each arrow depends on."""
    named = [sentence.clauses[int(at)] for at in re.findall(_APPROACH, sentence.words)]
    approaches = [clause for clause in named if _arrow(clause)]
    if len(approaches) != 1 or (below := approaches[0].subjects[0]).args[0].kind != "name":
        return
    for at, clause in enumerate(sentence.clauses):
        arrow = _arrow(clause)
        if arrow and arrow.args[0].args and not arrow.args[1].has("infinity"):
            limit = Tree("limit", "", (arrow.args[0], below, NOTHING))
            text = f"{clause.text} as {approaches[0].text}"
            sentence.clauses[at] = _as_equation(clause, limit, "=", arrow.args[1], text)


def _name_the_map(sentence: Sentence) -> None:
    clause = sentence.clauses[0]
    if clause.links or len(clause.subjects) != 1:
        return
    (features,) = clause.subjects
    points = features.names & set(POINTS)
    if features.has("list", "matrix") and len(points) == 1:
        call = Tree("call", "", (name("phi"), name(min(points))))
        sentence.clauses[0] = _as_equation(clause, call, ":=", features, clause.text)
